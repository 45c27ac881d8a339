#include "check.h"

struct pair { int first; char last[4]; };
struct pair pairs[8];
union either { char small[2]; char large[40]; } either;

int main(void) {
    char *last = pairs[1].last, *small = either.small;
    CHECK(__builtin_object_size(pairs[1].last, 3) <= 4 && __builtin_object_size(last, 3) <= 4);
    CHECK(__builtin_object_size(either.small, 3) <= 2 && __builtin_object_size(small, 3) <= 2);
    CHECK(__builtin_object_size(last, 1) >= 4 && __builtin_object_size(last, 0) >= 52);
}

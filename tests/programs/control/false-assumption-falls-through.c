#include "check.h"

#define ASSUME(condition) ((condition) ? (void)0 : __builtin_unreachable())

__attribute__((noipa)) static int after_assuming(int *sorted) {
    ASSUME(sorted[0] < sorted[1] && sorted[1] < 100);
    return sorted[2];
}

int main(void) {
    int repeated[] = {5, 5, 7};
    CHECK(after_assuming(repeated) == 7);
}

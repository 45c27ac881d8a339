#include "check.h"

int main(void) {
    unsigned __int128 wide = (unsigned __int128)3 << 64 | 4, other = 9;
    struct { long low, high; } pair = {1, 2};
    asm("incq %0; incq %1" : "+r"(wide), "+r"(pair) : "r"(other));
    CHECK(wide == ((unsigned __int128)3 << 64 | 5) && pair.low == 2 && pair.high == 2);
}

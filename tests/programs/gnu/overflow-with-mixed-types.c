#include "check.h"

typedef unsigned __int128 u128;

int main(void) {
    volatile int minus_one = -1;
    volatile u128 top = (u128)1 << 127;
    volatile unsigned long most = -1;
    unsigned char byte;
    unsigned word;
    __int128 wide;
    u128 size;
    CHECK(__builtin_add_overflow(minus_one, 0, &word) && word == -1u);
    CHECK(!__builtin_sub_overflow(254, minus_one, &byte) && byte == 255);
    CHECK(!__builtin_mul_overflow(top, minus_one, &wide) && wide == top);
    CHECK(__builtin_mul_overflow(top, minus_one, &size));
    CHECK(!__builtin_add_overflow(top, minus_one, &wide) && wide == top - 1);
    CHECK(__builtin_add_overflow(top, top, &wide) && wide == 0);
    CHECK(!__builtin_mul_overflow(most, most, &size) && __builtin_mul_overflow(most, most, &wide));
    CHECK(__builtin_add_overflow_p(most, 1, 0ul));
}

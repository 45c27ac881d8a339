/* A branch reads the flags of an update in memory, of a counter's step, or of a comparison in the block before. */
#include "check.h"
#include <limits.h>

#define OPAQUE __attribute__((noipa)) static

OPAQUE int released(short *count) {
    if (--*count == 0) return 7;
    return 3;
}

OPAQUE int is_overdrawn(long *balance, long amount) { return (*balance -= amount) < 0; }

OPAQUE int read_after_update(int *count, const int *other) {
    int is_zero = --*count == 0;
    return is_zero ? *other : -1;
}

OPAQUE unsigned steps(unsigned count, volatile unsigned *seen) {
    do ++*seen;
    while (count--);
    return count;
}

OPAQUE int signed_steps(int count, volatile unsigned *seen) {
    for (;;) {
        ++*seen;
        int next = (int)((unsigned)count - 1);
        if (count <= 0) return next;
        count = next;
    }
}

OPAQUE void note(int *target, int value) { *target = value; }

OPAQUE void order(long first, long second, int *result) {
    if (first < second) note(result, -1);
    else if (first > second) note(result, 1);
    else *result = 0;
}

int main(void) {
    short count = 2;
    CHECK(released(&count) == 3 && released(&count) == 7 && released(&count) == 3 && count == -1);
    long balance = 5;
    CHECK(!is_overdrawn(&balance, 5) && is_overdrawn(&balance, 1) && balance == -1);
    int one = 1;
    CHECK(read_after_update(&one, &one) == 0);
    unsigned seen = 0;
    CHECK(steps(3, &seen) == UINT_MAX && seen == 4);
    CHECK(signed_steps(2, &seen) == -1 && seen == 7);
    CHECK(signed_steps(INT_MIN, &seen) == INT_MAX && seen == 8);
    int result;
    order(LONG_MIN, 1, &result);
    CHECK(result == -1);
    order(1, LONG_MIN, &result);
    CHECK(result == 1);
    order(4, 4, &result);
    CHECK(result == 0);
}

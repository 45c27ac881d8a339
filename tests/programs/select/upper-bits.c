// An extension may share its operand's register only when the upper bits are known.
#include "check.h"

#define OPAQUE __attribute__((noipa))

OPAQUE unsigned long of_truncation(unsigned long value) { return (unsigned)value; }
OPAQUE unsigned long of_parameter(unsigned value) { return value; }
OPAQUE unsigned long of_byte_sum(unsigned char a, unsigned char b) { return (unsigned char)(a + b); }

OPAQUE long both_ways(signed char *byte) {
    signed char loaded = *byte;
    return (long)loaded * 1000 + (unsigned char)loaded;
}

OPAQUE unsigned long of_signed_load(signed char *byte) { return (unsigned)*byte; }

OPAQUE unsigned long of_loop_variable(int steps) {
    unsigned long total = 0;
    for (unsigned value = -2; steps--; value++)
        total += value;
    return total;
}

OPAQUE unsigned long of_merged_truncation(int which, unsigned long wide, unsigned *narrow) {
    unsigned value = which ? (unsigned)wide : *narrow;
    return value;
}

int main(void) {
    signed char byte = -3;
    unsigned narrow = 9;
    CHECK(of_truncation(0xdead00000005) == 5);
    CHECK(of_parameter(-1) == 0xffffffff);
    CHECK(of_byte_sum(200, 100) == 44);
    CHECK(both_ways(&byte) == -3000 + 253);
    CHECK(of_signed_load(&byte) == 0xfffffffd);
    CHECK(of_loop_variable(4) == 0xfffffffeul + 0xfffffffful + 1);
    CHECK(of_merged_truncation(1, 0xbeef00000007, &narrow) == 7);
    CHECK(of_merged_truncation(0, 0, &narrow) == 9);
    return 0;
}

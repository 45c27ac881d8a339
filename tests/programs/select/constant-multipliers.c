#include "check.h"

#define ONE(type, factor) CHECK((type)(value * (type)(factor)) == (type)(value * (type)(held = (factor))));
#define FOUR(type, n) ONE(type, n) ONE(type, n + 1) ONE(type, n + 2) ONE(type, n + 3)
#define SIXTEEN(type, n) FOUR(type, n) FOUR(type, n + 4) FOUR(type, n + 8) FOUR(type, n + 12)
#define ALL(type) \
    SIXTEEN(type, -10) SIXTEEN(type, 6) SIXTEEN(type, 22) SIXTEEN(type, 38) SIXTEEN(type, 60) SIXTEEN(type, 76) \
    FOUR(type, 254) FOUR(type, 0x7ffffffeL) FOUR(type, 0xfffffffeL) ONE(type, 0x300000000) ONE(type, 1ul << 63)

static volatile unsigned long held;

__attribute__((noipa)) static void multiply(unsigned long value) {
    ALL(unsigned long)
}

__attribute__((noipa)) static void multiply_narrow(unsigned value) {
    ALL(unsigned)
}

int main(void) {
    multiply(0x123456789abcdef1);
    multiply_narrow(0x9abcdef1);
    return 0;
}

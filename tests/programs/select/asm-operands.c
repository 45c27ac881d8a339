#include "check.h"

static int global = 5;

int main(void) {
    unsigned word = 0x1234, result;
    __asm__("xchgb %b0,%h0" : "+Q"(word));
    CHECK(word == 0x3412);

    __asm__("leal %c2(%q1),%0" : "=r"(result) : "r"(word), "i"(3));
    CHECK(result == 0x3415);

    __asm__("add%z0 %1,%0" : "+m"(global) : "ir"(2));
    CHECK(global == 7);

    __asm__("jmp .Lover%=\n\tud2\n.Lover%=:\tmovl $%n1,%0" : "=&r"(result) : "n"(-8));
    CHECK(result == 8);

    double real = 1.0;
    unsigned long bits;
    __asm__("movq %1,%0" : "=r"(bits) : "r"(real));
    CHECK(bits == 0x3ff0000000000000);

    long double root, scaled;
    __asm__("fsqrt" : "=t"(root) : "0"(16.0L));
    __asm__("fscale" : "=t"(scaled) : "0"(root), "u"(3.0L));
    CHECK(root == 4 && scaled == 32);

    __asm__("fabs" : "=t"(real) : "0"(-2.5));
    CHECK(real == 2.5);
    return 0;
}

#include "check.h"

static int is_below(unsigned left, unsigned right) {
    int below;
    asm("cmp{l %2, %1| %1, %2}" : "=@ccb"(below) : "r"(left), "g"(right));
    return below;
}
static int sign(int value) {
    asm goto("testl %0, %0; js %l[negative]; jz %l2" : : "r"(value) : "cc" : negative, zero);
    return 1;
negative:
    return -1;
zero:
    return 0;
}

int main(void) {
    long sum = 40;
    asm("addq %[step], %[sum]" : [sum] "+r,m"(sum) : [step] "i,r"(1 + 1));
    CHECK(sum == 42);
    asm("incq %0" : "+m"(sum));
    CHECK(sum == 43);
    register long pinned asm("r9") = 7;
    asm("leaq 1(%%r9), %0" : "=&r"(sum) : "r"(pinned));
    CHECK(sum == 8);
    unsigned __int128 product;
    asm("mulq %2" : "=A"(product) : "a"(1ul << 63), "r"(8ul));
    CHECK(product >> 64 == 4);
    double real = 9;
    asm("sqrtsd %1, %0" : "=x"(real) : "x"(real));
    CHECK(real == 3);
    asm("fchs" : "=t"(real) : "0"(real));
    CHECK(real == -3);
    CHECK(is_below(1, 2) && !is_below(2, 2));
    CHECK(sign(-5) == -1 && sign(0) == 0 && sign(5) == 1);
}

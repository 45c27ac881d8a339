#include "check.h"

__attribute__((noinline)) static long third(long a, long b, long in_rdx) {
    __asm__ volatile("xorl %%edx, %%edx" ::: "1");
    return in_rdx;
}

int main(void) {
    register long in_r8 __asm__("36") = 5;
    long copy;
    __asm__("movq %%r8, %0" : "=a"(copy) : "r"(in_r8));
    volatile long seven = 7;
    CHECK(copy == 5 && third(seven, seven, seven) == 7);
}

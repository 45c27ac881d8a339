#include "check.h"

int main(void) {
    long first = 1, second;
    asm("incq %0; movq $7, %1"
        : "+rm"(first), "=g"(second)
        :
        : "rax", "rbx", "rcx", "rdx", "rsi", "rdi", "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15");
    CHECK(first == 2 && second == 7);
}

#include "check.h"

__attribute__((section("numbers"), used)) static int number = 4;
extern int __start_numbers[];

static int order;
__attribute__((constructor)) static void last(void) { order = order * 10 + 3; }
__attribute__((constructor(200))) static void second(void) { order = order * 10 + 2; }
__attribute__((constructor(101))) static void first(void) { order = order * 10 + 1; }

__attribute__((naked)) int successor(int n) { asm("leal 1(%rdi), %eax; ret"); }
__attribute__((aligned(256))) void aligned(void) {}

int main(void) {
    void (*volatile pointer)(void) = aligned;
    CHECK(__start_numbers[0] == 4 && order == 123 && successor(3) == 4 && (long)pointer % 256 == 0);
}

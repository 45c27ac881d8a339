#include "check.h"

__attribute__((ms_abi, noinline)) static double sum(int pairs, ...) {
    __builtin_ms_va_list list;
    __builtin_ms_va_start(list, pairs);
    double total = 0;
    while (pairs--) total += __builtin_va_arg(list, double), total += __builtin_va_arg(list, int);
    __builtin_ms_va_end(list);
    return total;
}

int main(void) { CHECK(sum(3, 0.5, 1, 2.0, 4, 8.0, 16) == 31.5); }

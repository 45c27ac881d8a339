#include "check.h"

extern inline __attribute__((always_inline, gnu_inline)) int print(char *out, const char *format, ...) {
    __builtin_sprintf(out, format, __builtin_va_arg_pack());
    return __builtin_va_arg_pack_len();
}

__attribute__((noinline)) static double target(int a, double b) { return a + b; }
static double forward(int a, double b) { __builtin_return(__builtin_apply((void (*)())target, __builtin_apply_args(), 16)); }

int main(void) {
    char out[32];
    CHECK(print(out, "%d %.1f %s", 1, 2.5, "three") == 3 && !__builtin_strcmp(out, "1 2.5 three"));
    CHECK(print(out, "none") == 0);
    CHECK(forward(1, 2.5) == 3.5);
}

// flags: -std=c2x
#include "check.h"
#include <stdckdint.h>

#define CALL(function, ...) function(1 __VA_OPT__(,) __VA_ARGS__)
#ifdef UNDEFINED
#elifndef UNDEFINED
static thread_local alignas(32) int counter;
#endif

static int first(int value, int) { return value; }

int main(void)
{
    CHECK(1'000'000 == 1000000 && 0b1010 == 10 && 0x1'e-0xe == 16 && u8'a' == 97 && sizeof u8'a' == 1);
    CHECK(sizeof true == 1 && true + true == 2 && CALL(first, 2) == 1 && (unsigned long)&counter % 32 == 0);
    int length = 3, cleared[length] = {}, scalar = {};
    CHECK(cleared[2] == 0 && scalar == 0);
    CHECK(ckd_add(&scalar, 2147483647, 1) && !ckd_mul(&scalar, 6, 7) && scalar == 42);
    goto declaration;
declaration:
    int after_label = 0;
    if (after_label == 0)
        goto end;
    return 1;
end:
}

#include "check.h"

/* These share the text of a prototype, in which a suffix selects an integer type for one and a floating for the other. */
int main(void)
{
    volatile long integer = 8;
    volatile long double real = 0.5;
    CHECK(__builtin_ffs(integer) == 4 && __builtin_ffsl(integer) == 4);
    CHECK(__builtin_finite(real) && !__builtin_finitel(real / 0));
}

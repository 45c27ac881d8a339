#include "check.h"

int main(void)
{
    volatile double real = -2.5;
    volatile float narrow = 2.25f;
    CHECK(__builtin_ifloor(real) == -3 && __builtin_lceil(real) == -2 && __builtin_llceilf(narrow) == 3);
    CHECK(__builtin_irint(real) == -2 && __builtin_iround(real) == -3 && __builtin_lfloorl(narrow) == 2);
}

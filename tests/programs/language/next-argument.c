#include "check.h"

static __attribute__((noinline)) long after(long a, long b, long c, long d, long e, long f, long g, ...)
{
    return *(long *)__builtin_next_arg(g);
}

int main(void)
{
    CHECK(after(1, 2, 3, 4, 5, 6, 7, 8L) == 8);
}

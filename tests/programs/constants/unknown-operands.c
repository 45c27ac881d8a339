#include "check.h"

int a, b, *p, calls;
static int zero = a * 0, masked = 0 & b, never = a && 0, always = a || 1, same = a - a;
static long step = p - (p + 2);
static int apart = &a != &b, together = &a == &a;
static int *chosen = &a == &b ? &a : &b;

static int count(void) { return ++calls; }

int main(void)
{
    CHECK(zero == 0 && masked == 0 && never == 0 && always == 1 && same == 0 && step == -2);
    CHECK(apart == 1 && together == 1 && chosen == &b);
    if (count() * 0 || (count() && 0))
        return 1;
    CHECK(calls == 2);
}

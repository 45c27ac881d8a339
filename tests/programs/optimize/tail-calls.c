#include "check.h"
#define OPAQUE __attribute__((noipa))

OPAQUE long digits(long a, long b, long c, long d, long e, long f, long g, long h) { return a + 10 * b + 100 * g + 1000 * h; }
OPAQUE long exchanges(long a, long b, long c, long d, long e, long f, long g, long h) { return digits(b, a, c, d, e, f, h, g); }

OPAQUE int first(int *p) { volatile int scratch[16] = {0}; return *p + scratch[3]; }
OPAQUE int passes_a_local(int x) { return first(&x); }

static int chain(int n, int *previous) { int own = n; return n ? chain(n - 1, &own) : *previous; }
static int mixed(int n) { return n == 0 ? 1 : n % 2 ? 2 * mixed(n - 1) : 3 + mixed(n - 1); }
static unsigned gcd(unsigned a, unsigned b) { return b ? gcd(b, a % b) : a; }

OPAQUE long double half(long double x) { return x / 2; }
OPAQUE void discards(void) { half(3); }

int main(void) {
    volatile int five = 5;
    CHECK(exchanges(1, 2, 0, 0, 0, 0, 3, 4) == 3412);
    CHECK(passes_a_local(9) == 9);
    CHECK(chain(five, 0) == 1);
    CHECK(mixed(five) == 26);
    CHECK(gcd(five * 12, 84) == 12);
    for (int i = 0; i < 10; i++) discards();
    CHECK(half(5) == 2.5);
}

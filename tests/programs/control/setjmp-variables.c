/* After longjmp, the variables that are read again have their values, whatever ran in between. */
#include "check.h"
#include <setjmp.h>

static jmp_buf place;

__attribute__((noipa)) static long step(long value, int fails) {
    if (fails) longjmp(place, 1);
    return value + 1;
}

__attribute__((noipa)) static long run(long seed, int rounds) {
    long kept = seed * 3;
    volatile int attempts = 0;
    if (setjmp(place)) attempts++;
    long a = kept + 1, b = a * 2, c = b + 3, d = c * 4, e = d + 5, f = e * 6, g = f + 7, h = g * 8;
    for (int round = 0; round < rounds; round++) {
        a = step(a, round == 2 && attempts < 3);
        b += a, c ^= b, d += c, e ^= d, f += e, g ^= f, h += g;
    }
    return a + b + c + d + e + f + g + h + attempts - 3;
}

static long plainly(long seed, int rounds) {
    long a = seed * 3 + 1, b = a * 2, c = b + 3, d = c * 4, e = d + 5, f = e * 6, g = f + 7, h = g * 8;
    for (int round = 0; round < rounds; round++) a++, b += a, c ^= b, d += c, e ^= d, f += e, g ^= f, h += g;
    return a + b + c + d + e + f + g + h;
}

int main(void) { CHECK(run(11, 6) == plainly(11, 6)); }

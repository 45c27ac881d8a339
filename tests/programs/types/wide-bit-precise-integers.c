// flags: -std=c2x
#include "check.h"

typedef _BitInt(300) big;
typedef unsigned _BitInt(192) natural;
__attribute__((noinline)) static big power(big base, int count) { return count ? base * power(base, count - 1) : 1; }

int main(void) {
    big x = power(-3, 151), y = power(3, 100);
    CHECK(x < 0 && -x > y && x / y == power(-3, 51) && (x - 5) % y == -5);
    CHECK((y << 130 >> 130) == y && (x >> 299) == -1 && (x ^ ~x) == -1);
    CHECK((double)power(2, 200) == 0x1p200 && (big)-0x1p250 == -power(2, 250));
    CHECK((double)(power(2, 200) + power(2, 147) + 1) == 0x1.0000000000001p200);
    natural all = -1;
    CHECK(all / (all - 1) == 1 && (int)all == -1 && ++all == 0 && !all);
    volatile unsigned _BitInt(7) small = 127;
    CHECK(++small == 0);
    struct { char before; big field : 150; } record = {1, -2};
    CHECK(--record.field == -3 && record.before == 1);
}

// flags: -std=c2x
#include "check.h"
#include <stdarg.h>

struct mixed { _BitInt(7) small; unsigned _BitInt(100) wide : 70; _BitInt(200) huge; };

static __attribute__((noinline)) _BitInt(200) scale(_BitInt(200) value, _BitInt(65) by) { return value * by; }

int main(void)
{
    volatile unsigned _BitInt(3) tiny = 7;
    CHECK(tiny + 1uwb == 0 && tiny + 1 == 8 && sizeof tiny == 1);
    CHECK(_Generic(3wb, _BitInt(3): 1, default: 0) && _Generic(tiny + tiny, unsigned _BitInt(3): 1, default: 0));
    CHECK(sizeof(_BitInt(65)) == 16 && alignof(_BitInt(128)) == 8 && sizeof(struct mixed) == 48);

    volatile _BitInt(200) big = 1wb;
    big <<= 150;
    CHECK(scale(big, -3) / big == -3 && scale(big, 5) >> 150 == 5 && (big - 1) % 4 == 3);
    CHECK(big == 0x40000000000000000000000000000000000000wb && (double)big == 0x1p150 && -big < 0);
    volatile double real = -0x1p140;
    CHECK((_BitInt(200))real == -(big >> 10));

    struct mixed mixed = { -64, -1, big };
    mixed.wide += 2;
    CHECK(mixed.small == -64 && mixed.wide == 1 && mixed.huge == big);
    switch (tiny) {
    case 7uwb: return 0;
    default: return 1;
    }
}

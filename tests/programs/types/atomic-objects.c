// flags: -latomic
#include "check.h"

struct triple { long a, b, c; };

int main(void) {
    _Atomic short count = 1;
    CHECK(count++ == 1 && (count *= 3) == 6 && (count -= 7) == -1);
    _Atomic double real = 1;
    CHECK((real += 0.5) == 1.5);
    long cells[3], *_Atomic cursor = cells;
    CHECK((cursor += 2) == &cells[2] && --cursor == &cells[1]);
    _Atomic __int128 wide = -1ul;
    CHECK(++wide >> 64 == 1 && (wide <<= 1) >> 64 == 2);
    _Atomic struct triple shared;
    shared = (struct triple){1, 2, 3};
    struct triple copy = shared;
    CHECK(copy.c == 3);
    int plain = 6, expected = 5;
    CHECK(!__atomic_compare_exchange_n(&plain, &expected, 9, 0, 5, 5) && expected == 6);
    CHECK(__atomic_nand_fetch(&plain, 3, 0) == ~2 && __sync_bool_compare_and_swap(&plain, ~2, 1) && plain == 1);
}

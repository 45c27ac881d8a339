// flags: -std=c2x -Wall -Wextra -Werror
#include "check.h"

struct [[gnu::packed]] tight { char c; int i; };
[[gnu::aligned(64)]] static char raised;
[[deprecated("no reason")]] int old(void);
[[noreturn]] static void leave(int status) { __builtin_exit(status); }

[[nodiscard("the sum")]] static int add([[maybe_unused]] int unused, int steps)
{
    int sum = 0;
    switch (steps) {
    case 2: sum += 10; [[fallthrough]];
    case 1: sum += 1;
    }
    return sum;
}

int main(void)
{
    CHECK(sizeof(struct tight) == 5 && (unsigned long)&raised % 64 == 0 && add(0, 2) == 11);
#if __has_c_attribute(nodiscard) && __has_c_attribute(gnu::packed) && !__has_c_attribute(unheard_of)
    leave(0);
#endif
    return 1;
}

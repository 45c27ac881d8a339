#include "check.h"

static inline __attribute__((always_inline)) void *here(void) { spot: return &&spot; }
static inline int by_table(int n) { static void *const table[] = {&&zero, &&one}; goto *table[n]; zero: return 4; one: return 9; }

__attribute__((noipa)) void *first(void) { return here(); }
__attribute__((noipa)) void *second(void) { return here(); }

int main(void) {
    CHECK(first() != second());
    CHECK(by_table(0) == 4 && by_table(1) == 9);
}

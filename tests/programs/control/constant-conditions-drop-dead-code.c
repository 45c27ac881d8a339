#include "check.h"

void undefined(void);
static inline void also_dead(void) { undefined(); }

int main(void) {
    int steps = 0;
    if (0) also_dead();
    if (steps && sizeof(int) == 3) undefined();
    while (0) undefined();
    1 ? (void)0 : undefined();
    switch (2) { case 1: undefined(); case 2: break; default: undefined(); }
    goto inside;
    if (0) {
        undefined();
    inside:
        steps++;
    }
    CHECK(steps == 1);
}

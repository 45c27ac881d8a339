#include "check.h"

static long trail;
static void note(int *digit) { trail = trail * 10 + *digit; }
#define NOTED(name, digit) int name __attribute__((cleanup(note))) = digit

static long leave(int how) {
    NOTED(outer, 1);
    for (int round = 0; round < 2; round++) {
        NOTED(inner, 2);
        if (how == 0) continue;
        if (how == 1) break;
        if (how == 2) goto out;
        return trail;
    }
    ({ NOTED(value, 0); });
out:
    return -1;
}

int main(void) {
    trail = 0, CHECK(leave(3) == 0 && trail == 21);
    trail = 0, CHECK(leave(2) == -1 && trail == 21);
    trail = 0, CHECK(leave(1) == -1 && trail == 201);
    trail = 0, CHECK(leave(0) == -1 && trail == 2201);
}

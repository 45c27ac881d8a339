#include "check.h"

struct large { long a, b, c; };
static struct large shared = {1, 2, 3};
__attribute__((noinline)) static struct large rotate(const struct large *from) { return (struct large){from->b, from->c, from->a}; }
__attribute__((noinline)) static long spoil(struct large copy) { return shared.a = 0, copy.a++; }
__attribute__((const, noinline)) static struct large make(long a) { return (struct large){a, a, a}; }

int main(void) {
    shared = rotate(&shared);
    CHECK(shared.a == 2 && shared.b == 3 && shared.c == 1);
    shared = (struct large){shared.c, shared.a, shared.b};
    CHECK(shared.a == 1 && shared.b == 2 && shared.c == 3);
    CHECK(spoil(shared) == 1 && shared.a == 0);
    CHECK(make(4).c == 4 && (shared.a ? shared : make(5)).b == 5);
}

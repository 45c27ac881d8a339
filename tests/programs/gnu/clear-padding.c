#include "check.h"

struct small { char a; int b : 3, : 2, c : 5; long double d; };
union either { char a; struct { char : 8; short b; } s; };
struct large { struct small many[20]; char a; short z; };

static int set_bits(const void *object, unsigned long size) {
    int count = 0;
    for (const unsigned char *byte = object; size--; byte++) count += __builtin_popcount(*byte);
    return count;
}

#define BITS_OF(x) (__builtin_memset(&x, -1, sizeof x), __builtin_clear_padding(&x), set_bits(&x, sizeof x))

int main(void) {
    volatile int three = 3;
    struct small small, varying[three];
    union either either;
    struct large large;
    CHECK(BITS_OF(small) == 96 && small.b == -1 && small.c == -1);
    CHECK(BITS_OF(either) == 24);
    CHECK(BITS_OF(large) == 24 + 20 * 96);
    CHECK(BITS_OF(varying) == 3 * 96);
}

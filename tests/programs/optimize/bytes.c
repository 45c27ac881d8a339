#include "check.h"
#define OPAQUE __attribute__((noipa))

OPAQUE unsigned big(const unsigned char *p) { return (unsigned)p[0] << 24 | p[1] << 16 | p[2] << 8 | p[3]; }
OPAQUE int signed_top(const signed char *p) { return p[1] * 256 | (unsigned char)p[0]; }
OPAQUE unsigned changed_between(unsigned char *p, unsigned char *q) { unsigned low = p[0]; *q = 9; return low | p[1] << 8; }
OPAQUE void store(unsigned char *p, unsigned x) { p[1] = x; p[0] = x >> 8; p[2] = 1; p[3] = 2; }
OPAQUE int read_between(unsigned char *p, unsigned char *q) { p[0] = 1; int seen = *q; p[1] = 2; return seen; }
OPAQUE int order(const char *a, const char *b) { return __builtin_memcmp(a, b, 4); }

int main(void) {
    unsigned char bytes[4] = {0x81, 0x82, 3, 4};
    CHECK(big(bytes) == 0x81820304);
    CHECK(signed_top((signed char *)bytes) == -0x7d7f);
    CHECK(changed_between(bytes, bytes) == 0x8281);
    store(bytes, 0x5566);
    CHECK(big(bytes) == 0x55660102);
    CHECK(read_between(bytes, bytes) == 1);
    CHECK(order("abz\1", "acaa") < 0 && order("\xff...", "a...") > 0 && order("same", "same") == 0);
}

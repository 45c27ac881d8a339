#include "check.h"
#define OPAQUE __attribute__((noipa))

OPAQUE int is_blank(signed char c) { if (c == ' ' || c == '\t' || c == '\n' || c == -3) return 7; return c; }
OPAQUE long with_a_hole(int n) { switch (n) { case -1: return 300; case 0: return -5; case 2: return 9; default: return 1; } }
OPAQUE int linear(unsigned char n) { switch (n) { case 4: return 10; case 5: return 13; case 6: return 16; } return n; }

int main(void) {
    CHECK(is_blank(-3) == 7 && is_blank(10) == 7 && is_blank(11) == 11 && is_blank(96) == 96);
    CHECK(with_a_hole(-2) == 1 && with_a_hole(-1) == 300 && with_a_hole(0) == -5 && with_a_hole(1) == 1 && with_a_hole(3) == 1);
    CHECK(linear(3) == 3 && linear(6) == 16 && linear(255) == 255);
}

#include "check.h"

int across_sign(unsigned x) {
    switch (x) { case 0x7ffffffe ... 0x80000001: return 1; case -1: return 2; default: return 0; }
}
int wide(__int128 x) {
    switch (x) { case (__int128)1 << 100: return 1; case -3 ... 3: return 2; }
    return 0;
}
int into_loop(int count) {
    int steps = 0;
    switch (count % 2) do { case 0: steps++; case 1: steps++; } while ((count -= 2) > 0);
    return steps;
}

int main(void) {
    CHECK(across_sign(0x7fffffff) == 1 && across_sign(0x80000001) == 1 && across_sign(0x80000002) == 0);
    CHECK(across_sign(-1) == 2);
    CHECK(wide((__int128)1 << 100) == 1 && wide(-3) == 2 && wide((__int128)1 << 64) == 0);
    CHECK(into_loop(5) == 5 && into_loop(4) == 4);
}

#include "check.h"

__attribute__((noinline)) void touch(char *bytes, int size) { bytes[0] = bytes[size - 1] = 1; }

int main(void) {
    volatile int size = 100000;
    int round = 0;
again:;
    char first[size];
    touch(first, size);
    if (++round < 1000) goto again;
    for (round = 0; round < 1000; round++) {
        _Alignas(64) char second[2][size];
        touch(second[1], size);
        CHECK((unsigned long)second % 64 == 0 && sizeof second == 200000 && &second[1] - &second[0] == 1);
        if (round % 2) continue;
    }
}

#include "check.h"

static char *lowest, *highest;

__attribute__((noipa)) static void fill(char *buffer, int size, int byte) {
    __builtin_memset(buffer, byte, size);
    if (!lowest || buffer < lowest) lowest = buffer;
    if (buffer + size > highest) highest = buffer + size;
}

__attribute__((noipa)) static void one_after_another(void) {
    { char first[1000]; fill(first, sizeof first, 1); }
    { char second[2000]; fill(second, sizeof second, 2); }
    { char third[1500]; fill(third, sizeof third, 3); }
}

int main(void) {
    one_after_another();
    CHECK(highest - lowest < 2500);
    char *kept = 0;
again:
    { char inner[1000]; fill(inner, sizeof inner, 4); }
    char outer[1000];
    if (kept) return kept[0] != 5;
    fill(kept = outer, sizeof outer, 5);
    goto again;
}

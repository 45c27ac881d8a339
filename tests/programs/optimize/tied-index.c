/* A counter is both the narrow operand that an instruction overwrites and the whole index of its other operand. */
#include "check.h"

__attribute__((noipa)) static unsigned short mix(const unsigned short *table, unsigned long from, unsigned long to) {
    unsigned short total = 0;
    for (unsigned long i = from; i < to; i++) total = total * 3 + (i | table[i]);
    return total;
}

int main(void) {
    unsigned short values[] = {16, 32};
    unsigned long far = 1ul << 40;
    CHECK(mix((unsigned short *)((unsigned long)values - 2 * far), far, far + 2) == 16 * 3 + 33);
}

#include "check.h"

int main(void) {
    volatile int eight = 8;
    CHECK(__builtin_ilogb(eight) == 3 && __builtin_ffs(eight) == 4 && __builtin_clrsb(eight) == 27);
}

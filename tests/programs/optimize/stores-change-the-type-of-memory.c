#include "check.h"

__attribute__((noipa)) static void restore(int *count, float *weight) {
    int old = *count;
    *weight = 2;
    *count = old;
}

__attribute__((noipa)) static void alternate(int *count, float *weights, long n) {
    for (long i = 0; i < n; i++) *count = 5, weights[i] = 3;
}

__attribute__((noipa)) static int read_first(int *count, float *weight, int is_wanted) {
    int old = *count;
    *weight = 4;
    return is_wanted ? old * 3 : 0;
}

int main(void) {
    void *cell = __builtin_malloc(4);
    *(int *)cell = 7;
    restore(cell, cell);
    CHECK(read_first(cell, cell, 1) == 21);
    alternate(cell, cell, 1);
    CHECK(*(float *)cell == 3);
}

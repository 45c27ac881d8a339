#include "check.h"

__attribute__((noinline)) static int apply(int (*function)(int), int value) { return function(value); }

static int outer(int count) {
    __label__ escape;
    int total = 0, squares[count];
    int middle(int step) {
        int inner(int index) {
            if (index == count) goto escape;
            return total += squares[index] = index * index + step * (sizeof squares / sizeof(int));
        }
        for (int index = 0;; index++) apply(inner, index);
    }
    middle(1);
    return -1;
escape:
    return total + squares[2];
}

int main(void) { CHECK(outer(3) == 3 + 4 + 7 + 7); }

#include "check.h"

static int table[6] = { 1, 2, 3, 4, 5, 6 };

static int second_row(int n)
{
    static int (*rows)[n] = (int (*)[n])table;
    return rows[1][0];
}

int main(void)
{
    struct { int unused; } list[2];
    struct outer { struct { int a, b; } inner[2]; };
    CHECK(second_row(2) == 3 && second_row(3) == 4 && sizeof list == 8);
    CHECK(__builtin_offsetof(struct outer, inner->b) == 4);
    int calls = 0;
    CHECK(__imag__ (int){ ++calls } == 0 && calls == 1);
}

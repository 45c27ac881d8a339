#include "check.h"

register long total asm("r12");
register int *cursor asm("r13");
register char *stack asm("rsp");

__attribute__((noipa)) static void add(void) { total += *cursor++; }

/* Wants more registers than the others leave. */
__attribute__((noipa)) static long crowded(long a, long b, long c, long d, long e, long f) {
    add();
    add();
    return a * b + c * d + e * f;
}

int main(void) {
    long outer_total = total;
    int *outer_cursor = cursor, values[] = {3, 4};
    total = 10, cursor = values;
    CHECK(crowded(1, 2, 3, 4, 5, 6) == 44 && total == 17 && cursor == values + 2);
    asm("addq $3, %0" : "+r"(total));
    CHECK(total == 20);
    CHECK((char *)values - stack > -256 && (char *)values - stack < 256);
    total = outer_total, cursor = outer_cursor;
}

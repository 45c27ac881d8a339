/* Loops that are replaced by their final values, or whose tests are rewritten, run as often as the source says. */
#include "check.h"

#define LOOP(name, Type, ...) \
    __attribute__((noipa)) static long name(Type from, Type to) { \
        long count = 0; \
        for (Type i = from; __VA_ARGS__) count++; \
        return count; \
    }

LOOP(upwards, int, i < to; i++)
LOOP(inclusive, int, i <= to; i++)
LOOP(down_to, int, i >= to; i--)
LOOP(by_threes, int, i < to; i += 3)
LOOP(downwards, long, i > to; i -= 2)
LOOP(around, unsigned char, i != to; i++)
LOOP(around_by_threes, unsigned char, i != to; i += 3)
LOOP(past_the_top, unsigned char, i < to; i += 100)
LOOP(until_zero, unsigned, i--;)

__attribute__((noipa)) static long sum_around(const char *table, unsigned char index, int n) {
    long sum = 0;
    while (n--) sum += table[index++];
    return sum;
}

__attribute__((noipa)) static long from_one(int to) {
    long count = 0;
    for (int i = 1; i <= to; i++) count += 2;
    return count;
}

__attribute__((noipa)) static int length(const char *text) {
    int length = 0;
    while (text[length]) length++;
    return length;
}

int main(void) {
    CHECK(from_one(0) == 0 && from_one(1) == 2 && from_one(9) == 18 && down_to(4, 4) == 1 && down_to(4, -1) == 6);
    CHECK(length("") == 0 && length("a") == 1 && length("seven") == 5);
    CHECK(upwards(3, 10) == 7 && upwards(10, 3) == 0 && upwards(-__INT_MAX__ - 1, -__INT_MAX__) == 1);
    CHECK(inclusive(3, 3) == 1 && inclusive(4, 3) == 0 && inclusive(-5, 5) == 11);
    CHECK(by_threes(0, 9) == 3 && by_threes(0, 10) == 4 && by_threes(5, 0) == 0);
    CHECK(downwards(10, 0) == 5 && downwards(10, -1) == 6 && downwards(0, 0) == 0);
    CHECK(around(250, 4) == 10 && around(4, 4) == 0);
    CHECK(around_by_threes(0, 1) == 171);
    CHECK(past_the_top(0, 240) == 5);
    CHECK(until_zero(9, 0) == 9 && until_zero(0, 0) == 0);
    char table[300] = {[0] = 1, [255] = 10, [256] = 100};
    CHECK(sum_around(table, 254, 4) == 11);
}

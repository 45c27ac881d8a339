/* Loads leave loops, and stores wait for their ends or become library calls, only where nothing can tell. */
#include "check.h"

int counter;

__attribute__((noipa)) static int sum_scaled(int *values, const int *scale, int n) {
    int sum = 0;
    for (int i = 0; i < n; i++) sum += values[i] *= *scale;
    return sum;
}

__attribute__((noipa)) static int sum_if_present(const int *value, int divisor, int n) {
    int sum = 0;
    for (int i = 0; i < n; i++) sum += value ? *value / divisor + i : i;
    return sum;
}

__attribute__((noipa)) static void count_until_zero(const int *values) {
    for (; *values; values++) counter++;
}

__attribute__((noipa)) static void mark_negative(int *mark, const long *values, int n) {
    for (int i = 0; i < n; i++)
        if (values[i] < 0) *mark = i;
}

__attribute__((noipa)) static void move_down(char *text, int n) {
    for (int i = 0; i < n; i++) text[i] = text[i + 2];
}

__attribute__((noipa)) static void move_up(char *text, int n) {
    for (int i = n; i > 0; i--) text[i] = text[i - 1];
}

__attribute__((noipa)) static void repeat(char *text, int n) {
    for (int i = 0; i < n; i++) text[i + 2] = text[i];
}

int main(void) {
    int values[] = {2, 3, 4, 0};
    CHECK(sum_scaled(values, &values[1], 3) == 6 + 9 + 36);
    CHECK(sum_scaled(0, 0, 0) == 0);
    CHECK(sum_if_present(0, 0, 4) == 6);
    count_until_zero(values);
    CHECK(counter == 3);
    mark_negative(0, (long[]){1, 2, 3}, 3);
    char text[] = "abcdefgh";
    move_down(text, 5);
    CHECK(!__builtin_strcmp(text, "cdefgfgh"));
    move_up(text, 4);
    CHECK(!__builtin_strcmp(text, "ccdeffgh"));
    repeat(text + 1, 5);
    CHECK(!__builtin_strcmp(text, "ccdcdcdc"));
}

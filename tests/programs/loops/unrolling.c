// flags: -funroll-loops
#include "check.h"

__attribute__((noipa)) static unsigned hash(const unsigned char *bytes, int n) {
    unsigned hash = 0;
    for (int i = 0; i < n; i++) hash = hash * 3 + bytes[i];
    return hash;
}

__attribute__((noipa)) static int find(const unsigned char *bytes, int wanted) {
#pragma GCC unroll 3
    for (int i = 0; i < 12; i++)
        if (bytes[i] == wanted) return i;
    return -1;
}

__attribute__((noipa)) static int trace(int scale) {
    int matrix[3][3], sum = 0;
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++) matrix[row][column] = scale * row + column;
    for (int i = 0; i < 3; i++) sum += matrix[i][i];
    return sum;
}

int main(void) {
    unsigned char bytes[20];
    volatile unsigned expected = 0;
    for (int n = 0; n < 20; n++) {
        CHECK(hash(bytes, n) == expected);
        bytes[n] = n + 1;
        expected = expected * 3 + bytes[n];
    }
    for (int wanted = 1; wanted < 15; wanted++) CHECK(find(bytes, wanted) == (wanted <= 12 ? wanted - 1 : -1));
    CHECK(trace(10) == 33);
}

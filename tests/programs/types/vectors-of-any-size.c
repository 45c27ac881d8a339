#include "check.h"

typedef short pair __attribute__((vector_size(4)));
typedef int four __attribute__((vector_size(16)));
typedef float floats __attribute__((vector_size(16)));
typedef unsigned char many __attribute__((vector_size(64)));

int main(void) {
    volatile int two = 2;
    pair small = (pair){3, -8} >> two;
    CHECK(small[0] == 0 && small[1] == -2 && (int)(small < 0) == (int)0xffff0000);
    four numbers = (four){1, 2, 3, 4} * two, picked = __builtin_shuffle(numbers, -numbers, (four){3, 4, 9, 6});
    CHECK(picked[0] == 8 && picked[1] == -2 && picked[two] == 4 && picked[3] == -6);
    CHECK(__builtin_convertvector(picked, floats)[3] == -6);
    many bytes = {};
    bytes[63] = 200;
    many old = bytes++;
    bytes = bytes / 2 + old;
    CHECK(bytes[0] == 0 && bytes[63] == 44);
}

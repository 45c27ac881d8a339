#include "check.h"

int main(void) {
    int width = 2;
    int row_size(char (*rows)[++width]) { return sizeof *rows; }
    CHECK(row_size(0) == 3);
    CHECK(row_size(0) == 4 && width == 4);
}

#include "check.h"

static const unsigned char bytes[] = { 0, 255, 0x7f, 010, 1, };
static const short rows[][2] = { 1, 32767, { 3, 4, }, [3] = 0x10, 5, [0][1] = 6, };
static const long wide[6] = { 2147483647, 2147483648, 0xffffffff, [4 ... 5] = 9, };
static const struct { int count; unsigned __int128 rest[]; } flexible = { 2, { 7, 8, } };

int main(void)
{
    CHECK(sizeof bytes == 5 && bytes[1] == 255 && bytes[2] == 127 && bytes[3] == 8);
    CHECK(sizeof rows == 16 && rows[0][0] == 1 && rows[0][1] == 6 && rows[1][1] == 4 && rows[2][0] == 0);
    CHECK(rows[3][0] == 16 && rows[3][1] == 5);
    CHECK(wide[0] == 0x7fffffff && wide[1] == 0x80000000 && wide[2] == 0xffffffff && wide[3] == 0 && wide[5] == 9);
    CHECK(flexible.rest[0] == 7 && flexible.rest[1] == 8);
}

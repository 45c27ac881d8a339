#include "check.h"

struct entry { const char *name; char text[4]; unsigned flag : 1, count : 9; };
#define TABLE {[0 ... 19] = {"any", "abc", 1, 300}, [3].text[1] = 'x', [4] = {0, "", 0, 2}, [5].name = "five"}
static struct entry fixed[21] = TABLE;

static void check(struct entry *table) {
    CHECK(table[19].name[0] == 'a' && table[19].flag && table[19].count == 300 && !table[20].name);
    CHECK(table[3].text[1] == 'x' && table[2].text[1] == 'b');
    CHECK(!table[4].name && !table[4].text[0] && table[4].count == 2 && table[5].name[0] == 'f');
}

int main(void) {
    struct entry local[21] = TABLE;
    check(fixed);
    check(local);
    int copied[16] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13};
    CHECK(copied[12] == 13 && copied[15] == 0);
}

#include "check.h"

int run(const unsigned char *code) {
    static const void *const table[] = {&&stop, &&increment, &&twice};
    static const int offsets[] = {0, &&increment - &&stop};
    int value = 0;
    goto *(&&stop + offsets[1]);
increment:
    value++;
    goto *table[*code++];
twice:
    value *= 2;
    goto *table[*code++];
stop:
    return value;
}

int main(void) { CHECK(run((const unsigned char[]){1, 2, 2, 1, 0}) == 9); }

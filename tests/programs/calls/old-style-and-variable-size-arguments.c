#include "check.h"

int narrow(c, f) char c; float f; { return c + f; }

int main(int count, char **unused) {
    struct sized { char bytes[count + 2]; int last; } value;
    int take(struct sized copy) { return copy.last++; }
    value.last = 7;
    CHECK(take(value) == 7 && value.last == 7);
    CHECK(narrow(0x101, 2.0) == 3);
}

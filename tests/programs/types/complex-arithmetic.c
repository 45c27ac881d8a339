#include "check.h"

int main(void) {
    volatile _Complex double a = 1 + 2i, b = 3 - 4i, infinite = __builtin_complex(__builtin_inf(), __builtin_nan(""));
    CHECK(a * b == 11 + 2i && a * b / b == a && 2 - a == 1 - 2i && ~a == 1 - 2i);
    CHECK(__builtin_isinf(__real__(infinite * a)));
    volatile _Complex int whole = 10 + 20i;
    CHECK(whole / (_Complex int)2i == 10 - 5i);
    _Complex float narrow = a;
    _Complex long double extended = narrow *= narrow;
    CHECK(extended / 1i == 4 + 3i && (_Bool)(_Complex float)1i);
}

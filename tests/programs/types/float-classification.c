#include "check.h"

#define CLASSIFY(type, least) \
    do { \
        volatile type small = least, infinite = -__builtin_inf(), nan = __builtin_nan(""); \
        CHECK(__builtin_isnormal(small) && !__builtin_isnormal((type)(small / 2)) && !__builtin_isnormal(nan)); \
        CHECK(__builtin_isinf_sign(infinite) == -1 && !__builtin_isinf(nan) && !__builtin_isfinite(nan)); \
        CHECK(__builtin_signbit(infinite) && !__builtin_signbit(small) && __builtin_isnan(nan)); \
        CHECK(!__builtin_islessgreater(nan, small) && __builtin_isless(infinite, small)); \
    } while (0)

int main(void) {
    CLASSIFY(float, 0x1p-126);
    CLASSIFY(double, 0x1p-1022);
    CLASSIFY(long double, 0x1p-16382L);
    CLASSIFY(_Float128, 0x1p-16382L);
}

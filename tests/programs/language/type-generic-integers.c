#include "check.h"

static _Float32 from_double(double value) { return 1; }
static _Float32 from_float64(_Float64 value) { return 2; }
static double same_double(double value) { return 3; }
static _Float64 same_float64(_Float64 value) { return 4; }

int main(void)
{
    CHECK(__builtin_tgmath(from_double, from_float64, 0.0) == 1 && __builtin_tgmath(from_double, from_float64, 0) == 2);
    CHECK(__builtin_tgmath(same_double, same_float64, 0) == 3);
}

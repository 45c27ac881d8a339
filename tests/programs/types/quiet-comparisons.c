#include "check.h"
#include <fenv.h>

volatile double nan = __builtin_nan(""), one = 1;
volatile int result;

#define RAISES(expression) (feclearexcept(FE_INVALID), result = (expression), fetestexcept(FE_INVALID) != 0)

__attribute__((noipa)) static int quietly_apart(double a, double b) { return __builtin_isless(a, b) || __builtin_isgreater(a, b); }
__attribute__((noipa)) static int apart(double a, double b) { return a < b || a > b; }

int main(void) {
    CHECK(!RAISES(__builtin_isgreater(nan, one)) && !RAISES(__builtin_isfinite(nan)) && !RAISES(quietly_apart(nan, one)));
    CHECK(RAISES(nan > one) && RAISES(apart(nan, one)) && RAISES(nan > __builtin_inf()));
}

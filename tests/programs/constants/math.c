#include "check.h"
#include <math.h>

static const double pi = 4 * atan(1.0), root = sqrt(2), thousand = pow(10, 3), bits = log2(4096), e = exp(1);
static const double large = pow(-3, 33), tie = pow(3, 34), sine = sin(1e22), whole = floor(-2.5) + round(2.5);
static const float narrow = logf(10);
static const long double wide = acosl(-1);
static const long rounded = lround(-7.5);

/* The library is within an ulp or two of the correctly rounded value. */
#define NEAR(function, argument) \
    do { \
        static const double folded = function(argument); \
        volatile double unknown = argument; \
        CHECK(fabs(function(unknown) - folded) <= fabs(folded) * 0x1p-50); \
    } while (0)

int main(void)
{
    CHECK(pi == M_PI && root == M_SQRT2 && thousand == 1000 && bits == 12 && e == M_E);
    CHECK(large == -5559060566555523.0 && tie == 16677181699666568.0 && sine == -0x1.b453ab76bf397p-1 && whole == 0);
    CHECK(narrow == (float)M_LN10 && wide == 0xc.90fdaa22168c235p-2L && rounded == -8);
    NEAR(cos, 2.5); NEAR(tan, -1.5); NEAR(asin, 0.3); NEAR(acos, -0.9); NEAR(atan, -1e10); NEAR(cbrt, -30);
    NEAR(sinh, 1e-9); NEAR(cosh, 20); NEAR(tanh, -0.5); NEAR(asinh, -7); NEAR(acosh, 3); NEAR(atanh, 0.25);
    NEAR(exp, -700); NEAR(exp2, 0.5); NEAR(expm1, 1e-20); NEAR(log, 1e-30); NEAR(log10, 7); NEAR(log1p, 1e-10);
    CHECK(isnan(sqrt(-1.0)) && isinf(log(0.0)) && signbit(sin(-0.0)) && signbit(ceil(-0.5)));
}

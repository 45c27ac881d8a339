#include "check.h"

#define INFINITE __builtin_complex(__builtin_nan(""), __builtin_inf())

static _Complex double product = INFINITE * INFINITE, by_zero = (1.0 + 0i) / (0.0 + 0i), by_infinity = (1.0 + 0i) / INFINITE;

int main(void) { CHECK(__builtin_isinf(__real__ product) && __builtin_isinf(__real__ by_zero) && by_infinity == 0); }

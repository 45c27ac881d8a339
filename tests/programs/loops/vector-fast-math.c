// flags: -ffast-math
#include "kernels.h"

/* The data are small multiples of a quarter, so any order gives the same sum. */
KERNEL(sum, float, float, total += a[i])
KERNEL(dot, double, double, total -= a[i] * b[i])
KERNEL(greatest, float, float, total = a[i] > total ? a[i] : total)
KERNEL(sum_of_some, float, float, if (a[i] > 0) total += a[i])

// flags: -ffast-math
#include <math.h>

// not-asm: pow
double cube(double x) { return pow(x, 3); }

// not-asm: divsd
double third(double x) { return x / 3; }

// asm: minsd
double least(double x, double y) { return fmin(x, y); }

// not-asm: comis
int is_nan(double x) { return x != x; }

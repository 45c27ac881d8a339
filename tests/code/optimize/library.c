#include <math.h>
#include <string.h>

// not-asm: strlen
int length(void) { return strlen("seven"); }

// not-asm: memcmp
// not-asm: bswap
int same_word(const char *a, const char *b) { return memcmp(a, b, 4) == 0; }

// not-asm: strcmp
int is_empty(const char *a) { return strcmp(a, "") == 0; }

// asm: pow
double cube(double x) { return pow(x, 3); }

// asm: divsd
double third(double x) { return x / 3; }

// asm: puts
void prints_a_line(void) { __builtin_printf("done\n"); }

// asm: printf
int counts_what_it_prints(void) { return __builtin_printf("done\n"); }

// asm: floorf
float rounds_down(float x) { return floor(x); }

#pragma GCC system_header
#define DIVIDE_BY_ZERO (1 / 0)
static int careless(int unused) { return 1 / 0; }

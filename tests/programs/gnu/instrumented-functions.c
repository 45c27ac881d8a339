// flags: -finstrument-functions
#include "check.h"

static volatile int depth, deepest;
__attribute__((no_instrument_function)) void __cyg_profile_func_enter(void *function, void *caller) { deepest = ++depth; }
__attribute__((no_instrument_function)) void __cyg_profile_func_exit(void *function, void *caller) { depth--; }

static int down(int count) { return count ? down(count - 1) + 1 : 0; }

int main(void) { CHECK(down(3) == 3 && deepest == 5 && depth == 1); }

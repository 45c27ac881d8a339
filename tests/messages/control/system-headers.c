// flags: -Wall -Wextra
#include "system-headers.h"
int own(void) { return 1 / 0; } // warning: division by zero
int through_macro(void) { return DIVIDE_BY_ZERO; }

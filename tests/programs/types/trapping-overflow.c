// flags: -ftrapv
#include "check.h"

#include <signal.h>
#include <unistd.h>

static void trapped(int number) { _exit(0); }
__attribute__((noipa)) int add(int left, int right) { return left + right; }

int main(void) {
    CHECK(add(0x7ffffffe, 1) == 0x7fffffff);
    signal(SIGABRT, trapped);
    return add(0x7fffffff, 1) | 1;
}

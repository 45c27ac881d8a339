// flags: -Wall -Wextra
#include <assert.h>
#include <stdlib.h>
void work(void);

int partial(int a) { if (a) return 1; } // warning: control reaches end
int exits(int a) { if (a) return 1; exit(1); }
int asserts(int a) { if (a) return 1; assert(!"unreachable"); }
int forever(int a) { while (1) if (a++) return a; }
int leaves(int a) { for (;;) if (a++) break; } // warning: control reaches end
int defaulted(int a) { switch (a) { case 1: return 2; default: return 3; } }

void falls(int a)
{
    switch (a) {
    case 0:
    case 1:
        work(); // warning: may fall through
    case 2:
        work();
        /* fall through */
    case 3:
        work();
        __attribute__((fallthrough));
    case 4:
        if (a) return; else abort();
    case 5:
        work();
    default:
        break;
    }
}

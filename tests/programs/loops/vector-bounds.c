/* A vector loop reads and writes nothing that the scalar loop would not, even at the end of a mapping. */
#include "check.h"
#include <sys/mman.h>

enum { PAGE = 4096 };

__attribute__((noipa)) static void even_elements(short *restrict out, const short *in, int n) {
    for (int i = 0; i < n; i++) out[i] = in[2 * i];
}

__attribute__((noipa)) static void copy_chosen(int *restrict out, const int *in, const int *chosen, int n) {
    for (int i = 0; i < n; i++) out[i] = chosen[i] ? in[i] : 0;
}

__attribute__((noipa)) static void clear_chosen(int *restrict out, const int *chosen, int n) {
    for (int i = 0; i < n; i++)
        if (chosen[i]) out[i] = 0;
}

int main(void) {
    char *pages = mmap(0, 2 * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), *end = pages + PAGE;
    CHECK(mprotect(end, PAGE, PROT_NONE) == 0);
    short shorts[32];
    int ints[32], chosen[32] = {1, 1};
    ((short *)end)[-1] = 7;
    even_elements(shorts, (short *)end - 63, 32);
    CHECK(shorts[31] == 7);
    ((int *)end)[-1] = 8;
    copy_chosen(ints, (int *)end - 2, chosen, 32);
    CHECK(ints[1] == 8 && ints[2] == 0);
    clear_chosen((int *)end - 2, chosen, 32);
    CHECK(((int *)end)[-1] == 0);
}

#include <limits.h>
#define SQUARE(x) ((x) * (x))
#define WIDTH 3

int main(void) {
    volatile int area = SQUARE(WIDTH);
#undef WIDTH
#define WIDTH 4
    area = WIDTH;
    return 0;
}

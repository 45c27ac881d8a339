#include "check.h"

static int hidden(void) { return 7; }
int shown(void) __attribute__((alias("hidden")));
static void *choose(void) { return hidden; }
int chosen(void) __attribute__((ifunc("choose")));
static int absent(void) __attribute__((weakref("nowhere")));
int counter;
extern int same_counter asm("counter");
static int started;
__attribute__((constructor)) static void start(void) { started = 1; }

int main(void) {
    CHECK(shown() == 7 && chosen() == 7 && !absent && started);
    counter = 1, same_counter = 2;
    CHECK(counter == 2);
}

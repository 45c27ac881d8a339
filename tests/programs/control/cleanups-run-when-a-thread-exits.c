// flags: -fexceptions -pthread
#include "check.h"

#include <pthread.h>

static int trail;
static void note(int *digit) { trail = trail * 10 + *digit; }

static void *work(void *unused) {
    int outer __attribute__((cleanup(note))) = 1;
    int inner __attribute__((cleanup(note))) = 2;
    inner++;
    pthread_exit(unused);
}

int main(void) {
    pthread_t thread;
    CHECK(pthread_create(&thread, 0, work, 0) == 0 && pthread_join(thread, 0) == 0);
    CHECK(trail == 31);
}

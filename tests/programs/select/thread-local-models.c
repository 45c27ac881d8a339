// flags: -fPIC
#include "check.h"

#define MODEL(name) __attribute__((tls_model(name)))

__thread int general MODEL("global-dynamic") = 1;
static __thread int local MODEL("local-dynamic") = 2;
__thread int initial MODEL("initial-exec") = 3;
static __thread int fixed[4] MODEL("local-exec") = {4, 5, 6, 7};

__attribute__((noipa)) static int sum(int index) { return general++ + local++ + initial++ + fixed[index]++; }
__attribute__((noipa)) static int *element(int index) { return &fixed[index]; }

int main(void) {
    CHECK(sum(2) == 12);
    CHECK(sum(2) == 16);
    CHECK(*element(2) == 8);
    return 0;
}

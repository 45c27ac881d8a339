// Each comparison as a value, as a branch and as a choice, with and without a NaN.
#include "check.h"

static volatile int sink;

#define COMPARISON(name, type, test, less, equal, greater, unordered) \
    __attribute__((noipa)) static int name##_value(type a, type b) { return test; } \
    __attribute__((noipa)) static int name##_branch(type a, type b) { if (test) return sink = 1; return 0; } \
    __attribute__((noipa)) static type name##_choice(type a, type b, type yes, type no) { return test ? yes : no; } \
    static void name(void) { \
        type right[] = {2, 1, 0, __builtin_nan("")}; \
        int expected[] = {less, equal, greater, unordered}; \
        for (int i = 0; i < 4; i++) { \
            CHECK(name##_value(1, right[i]) == expected[i]); \
            CHECK(name##_branch(1, right[i]) == expected[i]); \
            CHECK(name##_choice(1, right[i], 1, 0) == expected[i]); \
        } \
    }

#define EACH(action, prefix, type) \
    action(prefix##_eq, type, a == b, 0, 1, 0, 0) \
    action(prefix##_ne, type, a != b, 1, 0, 1, 1) \
    action(prefix##_lt, type, a < b, 1, 0, 0, 0) \
    action(prefix##_le, type, a <= b, 1, 1, 0, 0) \
    action(prefix##_gt, type, a > b, 0, 0, 1, 0) \
    action(prefix##_ge, type, a >= b, 0, 1, 1, 0) \
    action(prefix##_not_lt, type, !(a < b), 0, 1, 1, 1) \
    action(prefix##_not_ge, type, !(a >= b), 1, 0, 0, 1) \
    action(prefix##_ltgt, type, __builtin_islessgreater(a, b), 1, 0, 1, 0) \
    action(prefix##_uneq, type, !__builtin_islessgreater(a, b), 0, 1, 0, 1) \
    action(prefix##_unordered, type, __builtin_isunordered(a, b), 0, 0, 0, 1)
#define ALL(action) EACH(action, single, float) EACH(action, twice, double) EACH(action, extended, long double)
#define RUN(name, ...) name();

ALL(COMPARISON)

int main(void) {
    ALL(RUN)
    return 0;
}

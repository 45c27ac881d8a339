// Each vector operation against the same operation on its lanes.
#include "check.h"

#define LANES(vector) for (unsigned i = 0; i < sizeof(vector) / sizeof(vector)[0]; i++)
#define SAME(expression, lane) { __auto_type result = expression; LANES(result) CHECK(result[i] == (__typeof__(result[0]))(lane)); }
#define BINARY(op) SAME(a op b, a[i] op b[i])
#define TEST(op) SAME(a op b, -(a[i] op b[i]))
#define COMMON BINARY(+) BINARY(-) BINARY(*) SAME(-a, -a[i]) SAME(a + scalar, a[i] + scalar) \
    TEST(==) TEST(!=) TEST(<) TEST(<=) TEST(>) TEST(>=)
#define INTEGER COMMON BINARY(&) BINARY(|) BINARY(^) SAME(~a, ~a[i]) SAME(a << 3, a[i] << 3) SAME(a >> 2, a[i] >> 2) \
    SAME(a >> scalar, a[i] >> scalar)

#define DEFINE(name, type, size, isa, checks) \
    __attribute__((noipa, target(isa))) static void name(type scalar) { \
        type __attribute__((vector_size(size))) a, b; \
        LANES(a) a[i] = (type)(scalar * (int)(i % 5) - 4), b[i] = (type)(2 - scalar * (int)(i % 3)); \
        checks \
    }
#define EACH(action, prefix, size, isa) \
    action(prefix##_bytes, signed char, size, isa, INTEGER) action(prefix##_halves, unsigned short, size, isa, INTEGER) \
    action(prefix##_ints, int, size, isa, INTEGER) action(prefix##_unsigned, unsigned, size, isa, INTEGER) \
    action(prefix##_longs, long, size, isa, INTEGER) action(prefix##_floats, float, size, isa, COMMON) \
    action(prefix##_doubles, double, size, isa, COMMON)
#define RUN(name, ...) name(3);

EACH(DEFINE, sse, 16, "sse2")
EACH(DEFINE, vex, 16, "avx2")
EACH(DEFINE, wide, 32, "avx2")

int main(void) {
    EACH(RUN, sse, , )
    if (__builtin_cpu_supports("avx2")) {
        EACH(RUN, vex, , )
        EACH(RUN, wide, , )
    }
    return 0;
}

/* Runs a loop as optimized, for SSE2 and for AVX2, beside itself unoptimized: at each length, on random data, and with
   the output on top of an input. A body sees `out`, `a`, `b`, `k`, `total` and `i`. */
#include "check.h"

typedef signed char i8;
typedef unsigned char u8;
typedef short i16;
typedef unsigned short u16;
typedef int i32;
typedef unsigned u32;
typedef long i64;
typedef unsigned long u64;

typedef double Kernel(void *, void *, void *, int, int);

#define DEFINE(name, attribute, Out, In, loop, ...) \
    __attribute__((noipa, attribute)) static double name(void *to, void *first, void *second, int n, int k) { \
        Out *out = to, total = 1; \
        In *a = first, *b = second; \
        loop { __VA_ARGS__; } \
        return total; \
    }

#define KERNEL_OVER(loop, name, Out, In, ...) \
    DEFINE(name##_plain, optimize("O0"), Out, In, loop, __VA_ARGS__) \
    DEFINE(name##_sse2, used, Out, In, loop, __VA_ARGS__) \
    DEFINE(name##_avx2, target("avx2"), Out, In, loop, __VA_ARGS__) \
    __attribute__((constructor)) static void name(void) { \
        int is_float = (In)0.5 != 0, may_overlap = __builtin_types_compatible_p(In, Out) || (sizeof(In) == 1 && (Out)0.5 == 0); \
        compare(#name, name##_plain, name##_sse2, sizeof(In), sizeof(Out), is_float, may_overlap); \
        if (__builtin_cpu_supports("avx2")) \
            compare(#name, name##_plain, name##_avx2, sizeof(In), sizeof(Out), is_float, may_overlap); \
    }

#define KERNEL(...) KERNEL_OVER(for (int i = 0; i < n; i++), __VA_ARGS__)

enum { ARRAY = 2048, SIZE = 3 * ARRAY };

static void fill(u8 *bytes, int size, int is_float) {
    static u64 state = 1;
    for (int at = 0; at < SIZE; at += size) {
        state = state * 6364136223846793005 + 1442695040888963407;
        u64 top = 1ul << (8 * size - 1), extremes[] = {0, -1, top, top - 1};
        u64 bits = state >> 61 ? state >> 20 ^ state << 30 : extremes[state >> 40 & 3];
        float single = (i8)bits / 4.0f;
        double twice = single;
        __builtin_memcpy(bytes + at, !is_float ? (void *)&bits : size == 4 ? (void *)&single : &twice, size);
    }
}

static void compare(const char *name, Kernel *plain, Kernel *optimized, int in, int out, int is_float, int may_overlap) {
    static u64 storage[2][SIZE / 8];
    static const int distances[] = {0, 1, -1, 3, -3, 15, 16, -16, 31, 32};
    u8 *expected = (u8 *)storage[0], *actual = (u8 *)storage[1];
    __builtin_cpu_init();
    for (int n = 0; n < 72; n++) {
        int to = may_overlap && n % 3 == 0 ? ARRAY + 512 + distances[n / 3 % 10] * out : 512;
        fill(expected, in, is_float);
        __builtin_memcpy(actual, expected, SIZE);
        double wanted = plain(expected + to, expected + ARRAY + 512, expected + 2 * ARRAY + 512, n, n % 7);
        double found = optimized(actual + to, actual + ARRAY + 512, actual + 2 * ARRAY + 512, n, n % 7);
        CHECK((wanted == found && !__builtin_memcmp(expected, actual, SIZE)) || !__builtin_printf("%s of %d\n", name, n));
    }
}

int main(void) {}

/* Loops that a vectorizer should handle. Prints each one's name, a checksum and its best time in nanoseconds. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { LENGTH = 1003, CALLS = 200, ROUNDS = 100 };

#define LOOPS(X) \
    X(add_bytes, uint8_t, uint8_t, out[i] = a[i] + b[i]) \
    X(mix_longs, uint64_t, uint64_t, out[i] = (a[i] ^ b[i] >> 7) + n) \
    X(scale_floats, float, float, out[i] = a[i] * 1.5f + b[i]) \
    X(smooth_doubles, double, double, out[i] = (a[i] + a[i + 1] + a[i + 2]) * 0.25) \
    X(sum_ints, int64_t, int32_t, total += a[i]) \
    X(dot_shorts, int32_t, int16_t, total += a[i] * b[i]) \
    X(byte_distance, int32_t, uint8_t, total += abs(a[i] - b[i])) \
    X(greatest_int, int32_t, int32_t, if (a[i] > total) total = a[i]) \
    X(count_matches, uint32_t, uint8_t, total += a[i] == ' ') \
    X(upper_case, char, char, out[i] = a[i] >= 'a' && a[i] <= 'z' ? a[i] - 32 : a[i]) \
    X(rectify_floats, float, float, out[i] = a[i] > 0 ? a[i] : 0) \
    X(blend_bytes, uint8_t, uint8_t, out[i] = (a[i] * 77 + b[i] * 179) >> 8) \
    X(widen_products, int32_t, int16_t, out[i] = a[i] * b[i]) \
    X(shorts_to_floats, float, int16_t, out[i] = a[i] * (1.0f / 32768)) \
    X(clip_to_shorts, int16_t, int32_t, out[i] = a[i] < -32768 ? -32768 : a[i] > 32767 ? 32767 : a[i]) \
    X(doubles_to_floats, float, double, out[i] = a[i] - b[i])

#define DEFINE(name, Out, In, ...) \
    __attribute__((noipa)) static Out name(Out *out, const In *a, const In *b, int n) { \
        Out total = 0; \
        for (int i = 0; i < n; i++) __VA_ARGS__; \
        return total; \
    }
LOOPS(DEFINE)

static long now(void) {
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return time.tv_sec * 1000000000 + time.tv_nsec;
}

static uint64_t checksum(const void *data, size_t size, uint64_t sum) {
    for (const unsigned char *byte = data; size--; byte++) sum = sum * 31 + *byte;
    return sum;
}

#define MEASURE(name, Out, In, ...) \
    { \
        static _Alignas(64) In a[LENGTH + 2], b[LENGTH]; \
        static _Alignas(64) Out out[LENGTH]; \
        int range = sizeof(In) == 2 ? 2000 : 100000; \
        for (int i = 0; i < LENGTH; i++) a[i] = rand() % range - range / 2, b[i] = rand() % range - range / 2; \
        long best = __LONG_MAX__; \
        for (int round = 0; round < ROUNDS; round++) { \
            long start = now(); \
            for (int call = 0; call < CALLS; call++) name(out, a, b, LENGTH); \
            long time = now() - start; \
            best = time < best ? time : best; \
        } \
        int64_t total = name(out, a, b, LENGTH); \
        printf("%s %lx %ld\n", #name, checksum(out, sizeof out, total), best / CALLS); \
    }

int main(void) {
    LOOPS(MEASURE)
}

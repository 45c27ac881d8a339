// Fills the arguments of an intrinsic's test, and prints a hash of all that it gives or stores.
#include <stdio.h>
#include <string.h>
#include <x86intrin.h>

enum { ROUNDS = 100, MAX_ARGUMENTS = 32, ARGUMENT_SIZE = 96 };
static _Alignas(32) unsigned char input[MAX_ARGUMENTS][ARGUMENT_SIZE];
static unsigned long long state, hash;

static unsigned long long next(void) {
    state ^= state << 13, state ^= state >> 7, state ^= state << 17;
    return state;
}

static void record(const void *bytes, size_t size) {
    for (size_t i = 0; i < size; i++) hash = (hash ^ ((const unsigned char *)bytes)[i]) * 0x100000001b3;
}

#define RECORD(type, call) { type result = call; record(&result, sizeof result); }

// The only NaN is the one that operations make, since a compiler may choose which of two to pass on.
static double real(void) {
    static const double special[] = { 0.0, -0.0, 1, -1, 0.5, 2.5, -1.5, 1e-40, 3e9, -1e19, 1e38, 1 / 0., -1 / 0., -__builtin_nan("") };
    return next() % 3 ? (int)next() / 65536. : special[next() % (sizeof special / sizeof *special)];
}

static unsigned long long integer(int style, size_t size) {
    unsigned long long sign = 1ull << (8 * size - 1);
    const unsigned long long edges[] = { 0, 1, -1, sign, sign - 1 };
    return style == 0 ? edges[next() % 5] : style == 1 ? next() % 40 : next();
}

static void fill(unsigned char *argument, char kind, int round) {
    size_t size = kind == 'f' || kind == '4' ? 4 : kind == 'i' ? 1 << round % 4 : 8;
    for (size_t offset = 0; offset < ARGUMENT_SIZE; offset += size) {
        union { unsigned long long bits; float f; double d; } lane = { integer(round % 3, size) };
        if (kind == 'f') lane.f = real();
        if (kind == 'd') lane.d = real();
        if (kind == 'n') lane.bits |= 1 << 20;
        if (kind == '4' || kind == '8') lane.bits %= 8;
        memcpy(argument + offset, &lane, size);
    }
}

static void run(const char *name, void (*test)(void), const char *kinds) {
    state = 0x9e3779b97f4a7c15, hash = 0;
    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 0; kinds[i]; i++) fill(input[i], kinds[i], round);
        test();
        record(input, strlen(kinds) * ARGUMENT_SIZE);
    }
    printf("%s %016llx\n", name, hash);
}

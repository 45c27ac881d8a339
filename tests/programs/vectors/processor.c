// The ways to ask about the processor agree, and the intrinsics that are not repeatable run.
#include "check.h"
#include <cpuid.h>
#include <x86intrin.h>

__attribute__((target("rdrnd"))) static int gives_random_numbers(void) {
    unsigned long long first = 0, second = 0;
    while (!_rdrand64_step(&first) || !_rdrand64_step(&second)) {}
    return first != second;
}

__attribute__((target("xsave"))) static int saves_sse_state(void) { return _xgetbv(0) & 2; }

__attribute__((noinline)) static int to_int(volatile float *value) { return _mm_cvtss_si32(_mm_set_ss(*value)); }

int main(void) {
    unsigned a, b, c, d;
    __builtin_cpu_init();
    CHECK(__get_cpuid(0, &a, &b, &c, &d));
    CHECK(!__builtin_cpu_is("intel") == (b != signature_INTEL_ebx));
    CHECK(!__builtin_cpu_is("amd") == (b != signature_AMD_ebx));
    CHECK(__get_cpuid(1, &a, &b, &c, &d));
    CHECK(__builtin_cpu_supports("sse2") > 0);
    CHECK(!__builtin_cpu_supports("ssse3") == !(c & bit_SSSE3));
    CHECK(!__builtin_cpu_supports("rdrnd") == !(c & bit_RDRND));
    CHECK(!(c & bit_RDRND) || gives_random_numbers());
    CHECK(!(c & bit_OSXSAVE) || saves_sse_state());
    CHECK(__rdtsc() != 0);
    CHECK(__readeflags() & 2);

    volatile float value = 2.25;
    _MM_SET_ROUNDING_MODE(_MM_ROUND_UP);
    CHECK(_MM_GET_ROUNDING_MODE() == _MM_ROUND_UP && to_int(&value) == 3);
    _MM_SET_ROUNDING_MODE(_MM_ROUND_NEAREST);
    CHECK(to_int(&value) == 2);
}

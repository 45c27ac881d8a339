#include <immintrin.h>

// asm: paddd (%rdi),%xmm0
__m128i folds_an_aligned_load(__m128i a, const __m128i *p) { return _mm_add_epi32(a, _mm_load_si128(p)); }

// asm: movups (%rdi)
__m128i keeps_an_unaligned_load(__m128i a, const __m128i *p) { return _mm_avg_epu8(a, _mm_loadu_si128(p)); }

// asm: vpavgb (%rdi),%ymm0,%ymm0
// not-asm: vzeroupper
__attribute__((target("avx2"))) __m256i folds_any_load(__m256i a, const __m256i *p) {
    return _mm256_avg_epu8(_mm256_loadu_si256(p), a);
}

// asm: vzeroupper
__attribute__((target("avx"))) void leaves_clean_registers(__m256 *p) { *p = _mm256_sqrt_ps(*p); }

static inline __m128i shift(__m128i a, int count) { return _mm_slli_epi32(a, count); }

// asm: pslld $7,%xmm0
__m128i takes_a_count_from_inlining(__m128i a) { return shift(a, 7); }

// asm: vpbroadcastb
// not-asm: vpinsrb
__attribute__((target("avx2"))) __m256i broadcasts(char c) { return _mm256_set1_epi8(c); }

// asm: movq (%rdi),%xmm0
__m128i loads_the_low_half(const __m128i *p) { return _mm_loadl_epi64(p); }

// not-asm: %rsp
__m128 builds_in_registers(float a, float b, float c, float d) { return _mm_setr_ps(a, b, c, d); }

// not-asm: set
__attribute__((target("sse4.1"))) void branches_on_the_flags(__m128i a, int *p) {
    if (_mm_testz_si128(a, a)) *p = 0;
}

// asm: vfmadd213ps (%rdi),%xmm1,%xmm0
__attribute__((target("fma"))) __m128 overwrites_a_factor(__m128 a, __m128 b, __m128 *p) { return _mm_fmadd_ps(a, b, *p); }

// asm: pavgb %xmm0,%xmm0
__m128i repeats_nothing(__m128i a) { return _mm_avg_epu8(_mm_shuffle_epi32(a, 27), _mm_shuffle_epi32(a, 27)); }

#include <immintrin.h>

__m128i instruction(__m128i a) {
    return _mm_shuffle_epi8(a, a); // error: '_mm_shuffle_epi8' needs '-mssse3'
}

__attribute__((target("ssse3"))) __m128i by_attribute(__m128i a) { return _mm_shuffle_epi8(a, a); }

#pragma GCC push_options
#pragma GCC target("aes")
__m128i by_pragma(__m128i a) { return _mm_aesenc_si128(a, a); }
#pragma GCC pop_options

__m128i after_pragma(__m128i a) {
    return _mm_aesenc_si128(a, a); // error: needs '-maes'
}

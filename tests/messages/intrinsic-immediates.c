#include <emmintrin.h>

__m128i variable(__m128i a, int n) {
    return _mm_shuffle_epi32(a, n); // error: must be a constant from 0 to 255
}

int too_large(__m128i a) {
    return _mm_extract_epi16(a, 8); // error: must be a constant from 0 to 7
}

__m128i count(__m128i a, int n) { return _mm_slli_epi32(a, n); }

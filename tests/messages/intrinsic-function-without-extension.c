#include <immintrin.h>

void add(__m256i *p) {
    *p = _mm256_add_epi32(*p, *p); // error: '-mavx2'
}

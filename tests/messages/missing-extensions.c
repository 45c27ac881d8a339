#include <immintrin.h>

#if defined __MMX__ || defined __AVX512F__
#error announced
#endif

__m512i wide; // error: rucc has no AVX-512
__attribute__((target("avx512f"))) void by_attribute(void); // error: target 'avx512f' is not supported
#pragma GCC target("mmx") // error: target 'mmx' is not supported

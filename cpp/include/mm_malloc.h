/* Aligned allocation for the SIMD intrinsics. */
#ifndef _MM_MALLOC_H_INCLUDED
#define _MM_MALLOC_H_INCLUDED

#include <stdlib.h>

extern int posix_memalign(void **, size_t, size_t);

static __inline__ void *_mm_malloc(size_t __size, size_t __alignment)
{
    void *__block;
    if (__alignment == 1 || __alignment == 2 || __alignment == 4)
        return malloc(__size);
    return posix_memalign(&__block, __alignment, __size) == 0 ? __block : NULL;
}

static __inline__ void _mm_free(void *__block)
{
    free(__block);
}

#endif

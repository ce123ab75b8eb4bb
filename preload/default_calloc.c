/* Completes libmm.a when the allocator has no mm_calloc of its own. */
#include <string.h>

#include "mm.h"

__attribute__((weak)) void *mm_calloc(size_t count, size_t size)
{
    size_t bytes;
    void *ptr = __builtin_mul_overflow(count, size, &bytes) ? NULL : mm_malloc(bytes);
    return ptr ? memset(ptr, 0, bytes) : NULL;
}

#include "preload/derived.h"

#include <errno.h>
#include <stdbool.h>
#include <stdint.h>
#include <unistd.h>

#include "preload/family.h"

static void *refuse(int error)
{
    errno = error;
    return NULL;
}

static bool is_power_of_two(size_t n)
{
    return n && !(n & (n - 1));
}

EXPORTED void *reallocarray(void *ptr, size_t nmemb, size_t size)
{
    size_t bytes;
    return __builtin_mul_overflow(nmemb, size, &bytes) ? refuse(ENOMEM) : realloc(ptr, bytes);
}

EXPORTED void *aligned_alloc(size_t alignment, size_t size)
{
    return is_power_of_two(alignment) ? allocate_aligned(alignment, size) : refuse(EINVAL);
}

EXPORTED int posix_memalign(void **memptr, size_t alignment, size_t size)
{
    if (!is_power_of_two(alignment) || alignment < sizeof(void *))
        return errno = EINVAL;
    void *ptr = allocate_aligned(alignment, size);
    if (!ptr)
        return errno = ENOMEM;
    *memptr = ptr;
    return 0;
}

/* As in glibc, any alignment is rounded up to a power of two. */
EXPORTED void *memalign(size_t alignment, size_t size)
{
    size_t rounded = 1;
    while (rounded && rounded < alignment)
        rounded *= 2;
    return rounded ? allocate_aligned(rounded, size) : refuse(EINVAL);
}

EXPORTED void *valloc(size_t size)
{
    return allocate_aligned((size_t)getpagesize(), size);
}

EXPORTED void *pvalloc(size_t size)
{
    size_t page = (size_t)getpagesize();
    if (size > SIZE_MAX - page)
        return refuse(ENOMEM);
    return allocate_aligned(page, (size + page - 1) & ~(page - 1));
}

EXPORTED void free_sized(void *ptr, size_t size)
{
    (void)size;
    free(ptr);
}

EXPORTED void free_aligned_sized(void *ptr, size_t alignment, size_t size)
{
    (void)alignment;
    free_sized(ptr, size);
}

/*
 * malloc for a real program, on top of any of the lab's allocators. This file decides where a
 * request goes: to the allocator (heap.h), a thread's cache (cache.h) or a mapping (mapped.h).
 */
#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

#include "preload/cache.h"
#include "preload/derived.h"
#include "preload/heap.h"
#include "preload/large.h"
#include "preload/lock.h"
#include "preload/mapped.h"
#include "preload/region.h"

#define likely(condition) __builtin_expect(!!(condition), 1)
#define SLOW_PATH static __attribute__((noinline))

/* Whether a request can go straight to the allocator. */
static inline bool is_plain(size_t size)
{
    return HEAP_DIRECT && size - 1 < LARGE - 1 && SINGLE_THREADED && heap.open;
}

static inline bool is_plain_block(const void *ptr)
{
    return HEAP_DIRECT && SINGLE_THREADED && region_holds(ptr) && !heap.boxes;
}

/* Resizes `ptr`, or allocates if it is NULL. Returns NULL if the block belongs in a mapping. */
static void *try_heap(void *ptr, size_t alignment, size_t size)
{
    if (alignment >= LARGE)
        return NULL;
    cache_lock_heap();
    void *result =
        size < LARGE ? heap_provide(ptr, alignment, size) : large_place(ptr, alignment, size);
    lock_release();
    return result;
}

static void *settle_errno(void *result, int before)
{
    errno = result ? before : ENOMEM;
    return result;
}

void *allocate_aligned(size_t alignment, size_t size)
{
    int before = errno;
    alignment = alignment > HEAP_ALIGNMENT ? alignment : HEAP_ALIGNMENT;
    size += size == 0;
    void *ptr = try_heap(NULL, alignment, size);
    return settle_errno(ptr ? ptr : mapped_allocate(alignment, size), before);
}

static inline void *allocate(size_t size)
{
    void *ptr = NULL;
    if (likely(is_plain(size)))
        ptr = mm_malloc(size);
    else if (size - 1 < CACHE_MAX_SIZE && !SINGLE_THREADED)
        ptr = cache_allocate(size);
    return likely(ptr) ? ptr : allocate_aligned(HEAP_ALIGNMENT, size);
}

SLOW_PATH void unmap(void *ptr)
{
    int before = errno;
    size_t size = mapped_usable_size(ptr);
    mapped_free(ptr);
    errno = before;
    lock_acquire();
    large_note_unmapped(size);
    lock_release();
}

static inline void release(void *ptr)
{
    if (likely(is_plain_block(ptr)))
        mm_free(ptr);
    else if (region_holds(ptr))
        (SINGLE_THREADED ? heap_free : cache_free)(ptr);
    else if (ptr)
        unmap(ptr);
}

static size_t usable_size(void *ptr)
{
    if (!region_holds(ptr))
        return ptr ? mapped_usable_size(ptr) : 0;
    lock_acquire();
    size_t size = heap_usable_size(ptr);
    lock_release();
    return size;
}

SLOW_PATH void *resize(void *ptr, size_t size)
{
    int before = errno;
    void *result = NULL;
    if (region_holds(ptr))
        result = try_heap(ptr, HEAP_ALIGNMENT, size);
    else if (size >= LARGE / 2)
        result = mapped_resize(ptr, size);
    if (result)
        return settle_errno(result, before);

    size_t old_size = usable_size(ptr);
    result = allocate(size);
    if (!result)
        return settle_errno(size <= old_size ? ptr : NULL, before);
    memcpy(result, ptr, size < old_size ? size : old_size);
    release(ptr);
    return settle_errno(result, before);
}

EXPORTED void *malloc(size_t size)
{
    return allocate(size);
}

EXPORTED void free(void *ptr)
{
    release(ptr);
}

EXPORTED void *calloc(size_t nmemb, size_t size)
{
    size_t bytes;
    void *ptr = allocate(__builtin_mul_overflow(nmemb, size, &bytes) ? SIZE_MAX : bytes);
    return region_holds(ptr) ? memset(ptr, 0, bytes) : ptr;
}

EXPORTED void *realloc(void *ptr, size_t size)
{
    if (!ptr)
        return allocate(size);
    if (size == 0) {
        release(ptr);
        return NULL;
    }
    void *result = is_plain(size) && is_plain_block(ptr) ? mm_realloc(ptr, size) : NULL;
    return result ? result : resize(ptr, size);
}

EXPORTED size_t malloc_usable_size(void *ptr)
{
    return usable_size(ptr);
}

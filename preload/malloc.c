/*
 * malloc for a real program, on top of any of the lab's allocators. This file decides whether a
 * block goes in the heap (heap.h) or in a mapping of its own (mapped.h), and sets errno.
 */
#include <errno.h>
#include <stdint.h>
#include <string.h>

#include "preload/derived.h"
#include "preload/family.h"
#include "preload/heap.h"
#include "preload/mapped.h"
#include "preload/pages.h"

static bool belongs_in_heap(size_t size)
{
    return size < MAPPED_MIN || size < mapped_threshold() ||
           (size < HEAP_BLOCK_MAX && heap_has_room(size));
}

static void *try_to_allocate(size_t alignment, size_t size)
{
    bool suits_heap = size < HEAP_BLOCK_MAX && alignment < MAPPED_MIN;
    bool heap_first = suits_heap && belongs_in_heap(size);
    void *ptr = heap_first ? heap_allocate(alignment, size) : NULL;
    if (!ptr)
        ptr = mapped_allocate(alignment, size);
    return ptr || heap_first || !suits_heap ? ptr : heap_allocate(alignment, size);
}

/* Address space that the heap can spare may be enough, if any amount would be. */
void *allocate_aligned(size_t alignment, size_t size)
{
    alignment = alignment > HEAP_ALIGNMENT ? alignment : HEAP_ALIGNMENT;
    size += size == 0;
    void *ptr = try_to_allocate(alignment, size);
    if (!ptr && (size | alignment) / SITE_SIZE < pages_site_count() && heap_trim())
        ptr = try_to_allocate(alignment, size);
    if (!ptr)
        errno = ENOMEM;
    return ptr;
}

EXPORTED void *calloc(size_t nmemb, size_t size)
{
    size_t bytes;
    void *ptr = malloc(__builtin_mul_overflow(nmemb, size, &bytes) ? SIZE_MAX : bytes);
    bool is_zero = !ptr || (bytes >= MAPPED_MIN && !heap_usable_size(ptr));
    return is_zero ? ptr : memset(ptr, 0, bytes);
}

static __attribute__((noinline)) void *resize_elsewhere(void *ptr, size_t size)
{
    size_t old_size = heap_usable_size(ptr);
    if (!old_size) {
        void *remapped = size >= MAPPED_MIN / 2 ? mapped_resize(ptr, size) : NULL;
        if (remapped)
            return remapped;
        old_size = mapped_usable_size(ptr);
    }
    int before = errno;
    void *moved = malloc(size);
    if (!moved && size > old_size)
        return NULL;
    errno = before;
    if (!moved)
        return ptr;
    memcpy(moved, ptr, size < old_size ? size : old_size);
    free(ptr);
    return moved;
}

EXPORTED void *realloc(void *ptr, size_t size)
{
    if (!ptr)
        return malloc(size);
    if (size == 0) {
        free(ptr);
        return NULL;
    }
    void *resized = belongs_in_heap(size) ? heap_resize(ptr, size) : NULL;
    return resized ? resized : resize_elsewhere(ptr, size);
}

EXPORTED size_t malloc_usable_size(void *ptr)
{
    size_t size = heap_usable_size(ptr);
    return size || !ptr ? size : mapped_usable_size(ptr);
}

/* `pad` is how much free space may be kept; none is. */
EXPORTED int malloc_trim(size_t pad)
{
    (void)pad;
    return heap_trim();
}

EXPORTED struct mallinfo2 mallinfo2(void)
{
    heap_totals heap = heap_measure();
    mapped_totals mapped = mapped_measure();
    return (struct mallinfo2){.arena = heap.size,
                              .uordblks = heap.in_use,
                              .fordblks = heap.size - heap.in_use,
                              .hblks = mapped.count,
                              .hblkhd = mapped.size};
}

#ifdef __GLIBC__
/* The older form. Its figures wrap, as glibc's do. */
EXPORTED struct mallinfo mallinfo(void)
{
    struct mallinfo2 wide = mallinfo2();
    return (struct mallinfo){.arena = (int)wide.arena,
                             .uordblks = (int)wide.uordblks,
                             .fordblks = (int)wide.fordblks,
                             .hblks = (int)wide.hblks,
                             .hblkhd = (int)wide.hblkhd};
}
#endif

/* One heap for all threads, behind one lock. It works with any allocator. */
#include "preload/heap.h"

#include <errno.h>
#include <stdlib.h>

#include "preload/derived.h"
#include "preload/lock.h"
#include "preload/locked/boxes.h"
#include "preload/locked/region.h"
#include "preload/mapped.h"
#include "preload/pages.h"

static size_t in_use;

/* An allocator that we have not seen may change errno. */
static int enter(void)
{
    lock_acquire();
    return errno;
}

static void leave(int error)
{
    errno = error;
    lock_release();
}

/* Few students' allocators have ever seen mem_sbrk fail, so theirs are not put to it. */
static void *allocate_without_growing(size_t size)
{
    region.frozen = true;
    void *ptr = HEAP_DIRECT && size < region.size ? boxes_allocate(HEAP_ALIGNMENT, size) : NULL;
    region.frozen = false;
    return ptr;
}

bool heap_has_room(size_t size)
{
    int error = enter();
    void *trial = allocate_without_growing(size);
    if (trial)
        boxes_free(trial);
    leave(error);
    return trial;
}

void *heap_allocate(size_t alignment, size_t size)
{
    int error = enter();
    void *ptr = boxes_allocate(alignment, size);
    in_use += ptr ? boxes_usable_size(ptr) : 0;
    leave(error);
    return ptr;
}

void *heap_resize(void *ptr, size_t size)
{
    int error = enter();
    size_t old_size = region_holds(ptr) ? boxes_usable_size(ptr) : 0;
    void *resized = old_size ? boxes_resize(ptr, size) : NULL;
    in_use += resized ? boxes_usable_size(resized) - old_size : 0;
    leave(error);
    return resized;
}

size_t heap_usable_size(void *ptr)
{
    int error = enter();
    size_t size = region_holds(ptr) ? boxes_usable_size(ptr) : 0;
    leave(error);
    return size;
}

/* An allocator shows where its holes are by allocating from them. Each piece links to the last. */
bool heap_trim(void)
{
    int error = enter();
    size_t dropped = 0;
    void **last = NULL;
    for (size_t size = HEAP_BLOCK_MAX / 2; size >= 4 * whole_pages(1); size /= 2) {
        for (void **piece; (piece = allocate_without_growing(size)); last = piece) {
            *piece = last;
            dropped += pages_drop(piece + 1, size - sizeof *piece);
        }
    }
    for (void **before; last; last = before) {
        before = *last;
        boxes_free(last);
    }
    leave(error);
    return dropped > 0;
}

heap_totals heap_measure(void)
{
    int error = enter();
    heap_totals totals = {region.size, in_use};
    leave(error);
    return totals;
}

EXPORTED void *malloc(size_t size)
{
    return allocate_aligned(HEAP_ALIGNMENT, size);
}

EXPORTED void free(void *ptr)
{
    if (!ptr)
        return;
    int error = enter();
    bool in_heap = region_holds(ptr);
    if (in_heap) {
        in_use -= boxes_usable_size(ptr);
        boxes_free(ptr);
    }
    leave(error);
    if (!in_heap)
        mapped_free(ptr);
}

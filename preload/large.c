#include "preload/large.h"

#include "preload/heap.h"
#include "preload/region.h"

enum { ALWAYS_MAPPED = 32 << 20, PROOF_OF_REUSE = 32 << 20 };

/* How far the heap may grow for large blocks. The first bytes unmapped earn nothing. */
static ptrdiff_t earned = -PROOF_OF_REUSE;

/*
 * Refusing to grow also makes an allocator merge whatever it has put off. Few students' allocators
 * have ever seen mem_sbrk fail, so theirs are not put to it.
 */
static void *place_in_hole(void *ptr, size_t alignment, size_t size)
{
    if (!HEAP_DIRECT || size >= region.size)
        return NULL;
    region.frozen = true;
    void *result = heap_provide(ptr, alignment, size);
    region.frozen = false;
    return result;
}

void *large_place(void *ptr, size_t alignment, size_t size)
{
    if (size >= ALWAYS_MAPPED)
        return NULL;
    void *result = place_in_hole(ptr, alignment, size);
    if (result || (ptrdiff_t)size > earned)
        return result;
    size_t old_size = region.size;
    result = heap_provide(ptr, alignment, size);
    earned -= (ptrdiff_t)(region.size - old_size);
    return result;
}

void large_note_unmapped(size_t size)
{
    if (size < ALWAYS_MAPPED)
        earned += (ptrdiff_t)size;
    if (earned > ALWAYS_MAPPED)
        earned = ALWAYS_MAPPED;
}

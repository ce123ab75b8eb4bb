/*
 * hybrid: slabs of tagless slots for small requests, inside a best-fit heap of tagged blocks.
 *
 * free only pushes on a stack: a slot on its class's quick list, a block on the pending list. Most
 * mallocs pop one. Merging and all other tidying wait until a request needs the space, and a call
 * does only as much of it as its size justifies. The tables live in the heap and grow with it.
 *
 *   heap.h      offsets, the break and the static data
 *   blocks.h    tags and holes          bins.h       the index of holes
 *   space.h     splitting and joining   place.h      which space a block gets
 *   merge.h     when freed blocks join  racks.h      reuse without merging
 *   classes.h   sizes and quick lists   pagemap.h    which class an address has
 *   slabs.h     slabs and their slots   refill.h     when and where slabs are made
 *   reclaim.h   the work free puts off  dissolve.h   breaking up sparse slabs
 *   tables.h    when the tables grow    directory.h  where the lists and the map lie
 *   prefer_blocks.h                     when slabs do not pay
 *   malloc.h, realloc.h                 the steps after the fast paths below
 *   check.h                             the heap checker
 *
 * Between calls, as mm_checkheap verifies:
 *   I1  Blocks tile the heap from FIRST_BLOCK to the top, which is not past the break. Each size is
 *       a multiple of ALIGNMENT and at least BLOCK_MIN.
 *   I2  PREV_USED equals USED of the block before; the first block has it set.
 *   I3  No hole touches another or the top, and a hole's footer equals its size.
 *   I4  Each hole is once in the bin for its size, with a true back link; nothing else is in a bin.
 *   I5  A bin's bit says whether it has a hole. No hole passes hole_limit; hole_bytes is their sum.
 *   I6  Each table is a used block that is large enough for it.
 *   I7  Each slab owns the pages in which its slots start, and no other page is owned.
 *   I8  A stack holds slots of its own class or slab, each once. Any total that it gives is true.
 *   I9  A class's partial list holds each slab with some but not all of its slots back, once.
 *   I10 The totals of slab bytes, stranded bytes and each class's slots are true.
 *   I11 The pending list holds used blocks that are not slabs, each once.
 *   I12 So does each rack. They are in its range of sizes, and its stack knows the size of each.
 */
#define MM_EXTRAS
#include "mm.h"

#include "hybrid/check.h"
#include "hybrid/realloc.h"

/* Starting a cache line, a fast path is fetched at once and times the same in every program. */
#define ENTRY __attribute__((aligned(64)))

int mm_init(void)
{
    return heap_init() ? 0 : -1;
}

ENTRY void *mm_malloc(size_t size)
{
    if (likely(has_class(size))) {
        stack *quick = quick_list_for(size);
        return likely(stack_top(*quick)) ? address_of(stack_pop(quick)) : malloc_refill(size);
    }
    if (likely(pending_fits(size)))
        return pending_pop();
    return malloc_tagged(size);
}

ENTRY void mm_free(void *ptr)
{
    size_t cls = map_class(offset_of(ptr));
    if (likely(cls))
        free_slot(ptr, cls);
    else if (ptr)
        free_block(ptr);
}

ENTRY void *mm_realloc(void *ptr, size_t size)
{
    if (unlikely(!ptr))
        return mm_malloc(size);
    if (unlikely(size - 1 >= HEAP_LIMIT)) {
        if (size == 0)
            mm_free(ptr);
        return NULL;
    }
    offset at = offset_of(ptr);
    size_t cls = map_class(at);
    if (cls)
        return realloc_slot(ptr, size, cls);
    if (at + block_size(at) != heap.top)
        return realloc_block(ptr, size);
    if (at + block_size_for(size) > heap.end)
        return realloc_past_break(ptr, block_size_for(size));
    last_block_resize(at, block_size_for(size));
    return ptr;
}

void *mm_calloc(size_t count, size_t size)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes))
        return NULL;
    void *ptr = mm_malloc(bytes);
    return ptr ? memset(ptr, 0, bytes) : NULL;
}

size_t mm_usable_size(void *ptr)
{
    offset at = offset_of(ptr);
    size_t cls = map_class(at);
    if (cls)
        return cls * ALIGNMENT;
    return ptr ? block_usable_size(at) : 0;
}

bool mm_checkheap(int line)
{
    inspection found = {0};
    if (inspect_heap(&found))
        return true;
    fprintf(stderr, "mm_checkheap (line %d): %s, at heap offset %zu\n", line, found.broken,
            found.where);
    return false;
}

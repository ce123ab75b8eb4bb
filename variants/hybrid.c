/* hybrid: tagless slabs for small requests, inside a best-fit heap of tagged blocks. */
#define MM_EXTRAS
#include "mm.h"

#include "hybrid/check.h"
#include "hybrid/place.h"
#include "hybrid/resize.h"

int mm_init(void)
{
    if (!heap_init())
        return -1;
    bins_init();
    map_init();
    return 0;
}

OUTLINE void *malloc_placed(uint32_t size)
{
    offset block = place_block(size);
    return block ? address_of(block) : NULL;
}

INLINE void *malloc_block(size_t bytes)
{
    if (unlikely(bytes - 1 >= HEAP_LIMIT - FIRST_BLOCK))
        return NULL;
    uint32_t size = block_size_for(bytes);
    word *pending = quick_list(PENDING);
    if (*pending && block_size(*pending) == size)
        return address_of(stack_pop(pending));
    return malloc_placed(size);
}

OUTLINE void *malloc_refill(size_t bytes)
{
    offset slot = place_slot((uint32_t)class_for(bytes));
    return slot ? address_of(slot) : malloc_block(bytes);
}

void *mm_malloc(size_t size)
{
    if (unlikely(size - 1 >= heap.slot_limit))
        return malloc_block(size);
    word *quick = quick_list(class_for(size));
    if (unlikely(!*quick))
        return malloc_refill(size);
    return address_of(stack_pop(quick));
}

void mm_free(void *ptr)
{
    if (unlikely(!ptr))
        return;
    offset at = offset_of(ptr);
    uint32_t class = map_class(at);
    word *quick = quick_list(class);
    *(word *)ptr = *quick;
    *quick = at;
    heap.idle += class;
}

size_t mm_usable_size(void *ptr)
{
    if (!ptr)
        return 0;
    uint32_t class = map_class(offset_of(ptr));
    return class == PENDING ? block_size(offset_of(ptr)) - WORD : class * ALIGNMENT;
}

void *mm_realloc(void *ptr, size_t size)
{
    if (!ptr)
        return mm_malloc(size);
    if (size == 0) {
        mm_free(ptr);
        return NULL;
    }
    if (size > HEAP_LIMIT - FIRST_BLOCK)
        return NULL;
    offset at = offset_of(ptr);
    size_t room = mm_usable_size(ptr);
    if (map_class(at) != PENDING) {
        if (size <= room && size + ALIGNMENT > room / 2)
            return ptr;
    } else if (size <= room) {
        block_trim(at, block_size_for(size));
        return ptr;
    } else {
        at = block_grow(at, block_size_for(size));
        if (at)
            return address_of(at);
    }
    void *moved = mm_malloc(size);
    if (!moved)
        return size <= room ? ptr : NULL;
    memcpy(moved, ptr, size < room ? size : room);
    mm_free(ptr);
    return moved;
}

void *mm_calloc(size_t count, size_t size)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes))
        return NULL;
    void *ptr = mm_malloc(bytes);
    return ptr ? memset(ptr, 0, bytes) : NULL;
}

bool mm_checkheap(int line)
{
    const char *broken = first_broken_invariant();
    if (broken)
        fprintf(stderr, "mm_checkheap, line %d: %s\n", line, broken);
    return !broken;
}

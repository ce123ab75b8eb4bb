#include "preload/large.h"

#include <sys/mman.h>
#include <unistd.h>

#include "preload/heap.h"
#include "preload/region.h"

enum { ALWAYS_MAPPED = 32 << 20, PROOF_OF_REUSE = 32 << 20 };
enum { MIN_PIECE = 512 << 10, MAX_PIECES = 16 };

/* How far the heap may grow for large blocks. The first bytes unmapped earn nothing. */
static ptrdiff_t earned = -PROOF_OF_REUSE;

static void drop_pages(char *ptr, size_t size)
{
    size_t page = (size_t)getpagesize(), lead = -(uintptr_t)ptr % page;
    madvise(ptr + lead, (size - lead) / page * page, MADV_DONTNEED);
}

/*
 * A block of `size` is about to take fresh pages, so the large holes that it did not fit give
 * theirs back. Any allocator will show where its holes are, by allocating from them.
 */
static void drop_holes(size_t size)
{
    void *pieces[MAX_PIECES];
    int count = 0;
    size_t piece = (size < region.size ? size : region.size) / 2;
    while (piece >= MIN_PIECE && count < MAX_PIECES) {
        char *ptr = piece < ALWAYS_MAPPED ? heap_allocate(HEAP_ALIGNMENT, piece) : NULL;
        if (ptr)
            drop_pages(pieces[count++] = ptr, piece);
        else
            piece /= 2;
    }
    while (count > 0)
        heap_free(pieces[--count]);
}

/* Refusing to grow also makes an allocator merge whatever it has put off. */
static void *place_in_hole(void *ptr, size_t alignment, size_t size)
{
    region.frozen = true;
    bool may_fit = size < region.size && size < ALWAYS_MAPPED;
    void *result = may_fit ? heap_provide(ptr, alignment, size) : NULL;
    if (!result)
        drop_holes(size);
    region.frozen = false;
    return result;
}

void *large_place(void *ptr, size_t alignment, size_t size)
{
    /* Few students' allocators have ever seen mem_sbrk fail, so theirs are not put to it. */
    void *result = HEAP_DIRECT ? place_in_hole(ptr, alignment, size) : NULL;
    if (result || size >= ALWAYS_MAPPED || (ptrdiff_t)size > earned)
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

/*
 * The starter allocator. It puts each block after the last, with its size in front, and never uses
 * memory twice. Replace it with a good one, and this comment with a description of your design.
 *
 * Keep the names and types of myinit, mymalloc, myfree, myrealloc and validate_heap.
 * Use only the segment that myinit is given. The higher you reach in it, the lower the score.
 * Run `make && ./mdriver -V`. To work on one trace, add `-f FILE`; start with a short one.
 */
#include <string.h>

#include "allocator.h"

/* The header holds the payload's size, padded to keep the payload aligned. */
enum { HEADER_SIZE = ALIGNMENT };

static char *unused;
static size_t unused_size;

/* Called before every run of every trace, so set all your global variables here. */
bool myinit(void *start, size_t size)
{
    unused = start;
    unused_size = size;
    return true;
}

/* At least `size` bytes that start at a multiple of ALIGNMENT; NULL for 0, or if there is no room.
 */
void *mymalloc(size_t size)
{
    size_t needed = (HEADER_SIZE + size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if (size == 0 || size > MAX_REQUEST_SIZE || needed > unused_size)
        return NULL;
    char *block = unused;
    unused += needed;
    unused_size -= needed;
    *(size_t *)block = size;
    return block + HEADER_SIZE;
}

/* Takes back a live block. Does nothing if `ptr` is NULL. */
void myfree(void *ptr)
{
    (void)ptr;
}

/* Keeps the contents that fit. NULL acts as in malloc and 0 as in free. A failure changes nothing.
 */
void *myrealloc(void *ptr, size_t size)
{
    void *moved = mymalloc(size);
    if (moved != NULL && ptr != NULL) {
        size_t old_size = *(size_t *)((char *)ptr - HEADER_SIZE);
        memcpy(moved, ptr, old_size < size ? old_size : size);
    }
    if (moved != NULL || size == 0)
        myfree(ptr);
    return moved;
}

/*
 * Your heap checker. Walk the heap and your lists, and test everything that should always hold.
 * Return true if all is well. Otherwise print what is wrong, and return false.
 */
bool validate_heap(void)
{
    return true;
}

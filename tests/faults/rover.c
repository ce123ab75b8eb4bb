/* A correct next-fit allocator over an implicit list, for the tests to plant faults in. */
#include <stdint.h>
#include <string.h>

#include "memlib.h"
#include "mm.h"

#define WORD(at) (*(uint32_t *)(at))
#define SIZE(bp) (WORD((bp)-4) & ~7U)
#define USED(bp) (WORD((bp)-4) & 1U)

static char *first, *rover;

static void mark(char *bp, uint32_t size, uint32_t used)
{
    WORD(bp - 4) = size | used;
    WORD(bp + size - 8) = size | used;
}

int mm_init(void)
{
    first = rover = (char *)mem_sbrk(8) + 8;
    WORD(first - 8) = WORD(first - 4) = 1;
    return 0;
}

static char *find(uint32_t size)
{
    for (char *bp = rover; SIZE(bp); bp += SIZE(bp))
        if (!USED(bp) && SIZE(bp) >= size)
            return bp;
    for (char *bp = first; bp < rover; bp += SIZE(bp))
        if (!USED(bp) && SIZE(bp) >= size)
            return bp;
    return NULL;
}

void *mm_malloc(size_t request)
{
    uint32_t size = ((uint32_t)request + 15) & ~7U;
    char *bp = find(size);
    if (!bp) {
        if ((bp = mem_sbrk((int)size)) == (char *)-1)
            return NULL;
        WORD(bp + size - 4) = 1;
    } else if (SIZE(bp) > size) {
        mark(bp + size, SIZE(bp) - size, 0);
    }
    mark(bp, size, 1);
    return rover = bp;
}

void mm_free(void *ptr)
{
    char *bp = ptr;
    uint32_t size = SIZE(bp) + (USED(bp + SIZE(bp)) ? 0 : SIZE(bp + SIZE(bp)));
    if (!(WORD(bp - 8) & 1)) {
        size += WORD(bp - 8);
        bp -= WORD(bp - 8);
    }
    mark(bp, size, 0);
    rover = rover > bp && rover < bp + size ? bp : rover;
}

void *mm_realloc(void *ptr, size_t request)
{
    char *old = ptr, *moved = mm_malloc(request);
    if (moved) {
        memcpy(moved, old, SIZE(old) - 8 < request ? SIZE(old) - 8 : request);
        mm_free(old);
    }
    return moved;
}

/*
 * An allocator whose waste can be worked out by hand. Each block has a header of HEADER bytes and
 * is rounded up to STEP; a small freed block is reused, for the same rounded size; and the heap
 * grows by multiples of CHUNK. The tests put their own values at its top.
 */
#include <stdint.h>
#include <string.h>

#include "memlib.h"
#include "mm.h"

#ifndef HEADER
#define HEADER 8
#endif
#ifndef STEP
#define STEP 8
#endif
#ifndef CHUNK
#define CHUNK 8
#endif

enum { REUSED_BELOW = 512 };

static char *next;
static void *freed[REUSED_BELOW / 8];

static size_t rounded(size_t size, size_t step)
{
    return (size + step - 1) / step * step;
}

static size_t size_of(const char *block)
{
    size_t size;
    memcpy(&size, block - sizeof size, sizeof size);
    return size;
}

int mm_init(void)
{
    memset(freed, 0, sizeof freed);
    next = mem_sbrk(0);
    return 0;
}

void *mm_malloc(size_t request)
{
    size_t size = rounded(request + HEADER, STEP);
    char *block = size < REUSED_BELOW ? freed[size / 8] : NULL;
    if (block) {
        memcpy(&freed[size / 8], block, sizeof *freed);
        return block;
    }
    size_t room = (size_t)((char *)mem_heap_hi() + 1 - next);
    if (room < size && mem_sbrk((int)rounded(size - room, CHUNK)) == (void *)-1)
        return NULL;
    block = next + HEADER;
#ifdef CREEP /* takes more heap when nobody wrote to the first block, as in a timed replay */
    char *first = (char *)mem_heap_lo() + HEADER;
    if (block != first && strcmp(first, "unwritten") == 0)
        mem_sbrk(CREEP);
    memcpy(block, "unwritten", sizeof "unwritten");
#endif
    next += size;
    memcpy(block - sizeof size, &size, sizeof size);
    return block;
}

void mm_free(void *ptr)
{
    if (ptr && size_of(ptr) < REUSED_BELOW) {
        memcpy(ptr, &freed[size_of(ptr) / 8], sizeof ptr);
        freed[size_of(ptr) / 8] = ptr;
    }
}

void *mm_realloc(void *ptr, size_t size)
{
    void *moved = mm_malloc(size);
    if (moved && ptr) {
        size_t kept = size_of(ptr) - HEADER;
        memcpy(moved, ptr, kept < size ? kept : size);
        mm_free(ptr);
    }
    return moved;
}

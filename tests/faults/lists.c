/*
 * A correct allocator in the style that students write, for the tests to plant faults in:
 * boundary tags with a previous-used bit, and a doubly linked list for each of a few size classes.
 */
#include <assert.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "memlib.h"
#include "mm.h"

#define USED 1U
#define PREV_USED 2U
#define CLASSES 4
#define MIN_BLOCK 24U
#define ROUND(size) (((size) + 7) & ~(size_t)7)
#define WORD(at) (*(uint32_t *)(at))
#define HEADER(bp) WORD((bp)-4)
#define SIZE(bp) (HEADER(bp) & ~7U)
#define FOOTER(bp) WORD((bp) + SIZE(bp) - 8)
#define NEXT(bp) (*(char **)(bp))
#define PREV(bp) (*(char **)((bp) + sizeof(char *)))

static char *lists[CLASSES];

static int class_of(size_t size)
{
    return (size > 32) + (size > 256) + (size > 4096);
}

static void push(char *bp)
{
    char **head = &lists[class_of(SIZE(bp))];
    NEXT(bp) = *head;
    PREV(bp) = NULL;
    if (*head)
        PREV(*head) = bp;
    *head = bp;
}

static void pull(char *bp)
{
    if (PREV(bp))
        NEXT(PREV(bp)) = NEXT(bp);
    else
        lists[class_of(SIZE(bp))] = NEXT(bp);
    if (NEXT(bp))
        PREV(NEXT(bp)) = PREV(bp);
}

static char *release(char *bp)
{
    uint32_t size = SIZE(bp);
    if (!(HEADER(bp + size) & USED)) {
        pull(bp + size);
        size += SIZE(bp + size);
    }
    if (!(HEADER(bp) & PREV_USED)) {
        size += WORD(bp - 8);
        bp -= WORD(bp - 8);
        pull(bp);
    }
    HEADER(bp) = size | PREV_USED;
    FOOTER(bp) = size;
    HEADER(bp + size) &= ~PREV_USED;
    push(bp);
    return bp;
}

static char *grow(uint32_t size)
{
    char *bp = mem_sbrk((int)size);
    if (bp == (char *)-1)
        return NULL;
    HEADER(bp) = size | (HEADER(bp) & PREV_USED);
    HEADER(bp + size) = USED;
    return release(bp);
}

static char *find(uint32_t size)
{
    for (char *bp = lists[class_of(size)]; bp; bp = NEXT(bp))
        if (SIZE(bp) >= size)
            return bp;
    for (int larger = class_of(size) + 1; larger < CLASSES; larger++)
        if (lists[larger])
            return lists[larger];
    return NULL;
}

static void take(char *bp, uint32_t size)
{
    uint32_t rest = SIZE(bp) - size;
    pull(bp);
    if (rest >= MIN_BLOCK) {
        HEADER(bp) = size | USED | PREV_USED;
        HEADER(bp + size) = rest | PREV_USED;
        FOOTER(bp + size) = rest;
        push(bp + size);
    } else {
        HEADER(bp) |= USED;
        HEADER(bp + SIZE(bp)) |= PREV_USED;
    }
}

int mm_init(void)
{
    char *start = mem_sbrk(8);
    if (start == (char *)-1)
        return -1;
    HEADER(start + 8) = USED | PREV_USED;
    memset(lists, 0, sizeof lists);
    return 0;
}

void *mm_malloc(size_t request)
{
    uint32_t size = (uint32_t)ROUND(request + 4);
    size = size < MIN_BLOCK ? MIN_BLOCK : size;
    char *bp = find(size);
    if (!bp && !(bp = grow(size)))
        return NULL;
    take(bp, size);
    return bp;
}

void mm_free(void *ptr)
{
    if (ptr)
        release(ptr);
}

void *mm_realloc(void *ptr, size_t request)
{
    char *old = ptr, *moved = mm_malloc(request);
    if (!old || !moved)
        return moved;
    size_t kept = SIZE(old) - 4;
    memcpy(moved, old, kept < request ? kept : request);
    mm_free(old);
    return moved;
}

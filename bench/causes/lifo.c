/*
 * An explicit list, newest first, in the manner of a student who has grown the textbook's code:
 * macros for tags and links, pointers to payloads, and a realloc that takes the next block.
 *
 *   free   | header | pred | succ | ... | footer |
 *   used   | header | payload ...       | footer |
 */
#include <string.h>

#include "memlib.h"
#include "mm.h"

team_t team = {"lifo", "A Student", "student", "", ""};

#define WORD 4
#define OVERHEAD 8
#define MIN_BLOCK (OVERHEAD + 2 * sizeof(void *))
#define GROW_BY 2048

#define ALIGN(n) (((n) + 7) & ~(size_t)7)

#define READ(p) (*(unsigned *)(p))
#define WRITE(p, size, used) (READ(p) = (unsigned)(size) | (used))

#define HEADER(bp) ((char *)(bp)-WORD)
#define SIZE(bp) (READ(HEADER(bp)) & ~7U)
#define USED(bp) (READ(HEADER(bp)) & 1U)
#define FOOTER(bp) ((char *)(bp) + SIZE(bp) - OVERHEAD)
#define RIGHT(bp) ((char *)(bp) + SIZE(bp))
#define LEFT(bp) ((char *)(bp) - (READ((char *)(bp)-OVERHEAD) & ~7U))

#define PRED(bp) (*(char **)(bp))
#define SUCC(bp) (*(char **)((char *)(bp) + sizeof(void *)))

static char *free_listp = NULL;

// Push a block on the front of the free list.
static void insert_block(char *bp)
{
    SUCC(bp) = free_listp;
    PRED(bp) = NULL;
    if (free_listp != NULL) {
        PRED(free_listp) = bp;
    }
    free_listp = bp;
}

// Take a block off the free list.
static void remove_block(char *bp)
{
    if (PRED(bp) != NULL) {
        SUCC(PRED(bp)) = SUCC(bp);
    } else {
        free_listp = SUCC(bp);
    }
    if (SUCC(bp) != NULL) {
        PRED(SUCC(bp)) = PRED(bp);
    }
}

// Join a free block with its free neighbours, and list the result.
static char *coalesce(char *bp)
{
    char *left = LEFT(bp);
    char *right = RIGHT(bp);
    size_t size = SIZE(bp);

    if (USED(left) && !USED(right)) {
        // only the right one is free
        remove_block(right);
        size += SIZE(right);
        WRITE(HEADER(bp), size, 0);
        WRITE(FOOTER(bp), size, 0);
    } else if (!USED(left) && USED(right)) {
        // only the left one is free
        remove_block(left);
        size += SIZE(left);
        bp = left;
        WRITE(HEADER(bp), size, 0);
        WRITE(FOOTER(bp), size, 0);
    } else if (!USED(left) && !USED(right)) {
        // both are
        remove_block(left);
        remove_block(right);
        size += SIZE(left) + SIZE(right);
        bp = left;
        WRITE(HEADER(bp), size, 0);
        WRITE(FOOTER(bp), size, 0);
    }

    insert_block(bp);
    return bp;
}

static char *grow_heap(size_t size)
{
    if (size < GROW_BY)
        size = GROW_BY;

    char *bp = mem_sbrk((int)size);
    if (bp == (char *)-1)
        return NULL;

    WRITE(HEADER(bp), size, 0);
    WRITE(FOOTER(bp), size, 0);
    WRITE(HEADER(RIGHT(bp)), 0, 1);
    return coalesce(bp);
}

static char *first_fit(size_t size)
{
    char *bp = free_listp;

    while (bp != NULL) {
        if (SIZE(bp) >= size) {
            return bp;
        }
        bp = SUCC(bp);
    }
    return NULL;
}

// Use the front of a free block, and give back the rest if it is big enough.
static void place(char *bp, size_t size)
{
    size_t total = SIZE(bp);

    remove_block(bp);
    if (total - size >= MIN_BLOCK) {
        WRITE(HEADER(bp), size, 1);
        WRITE(FOOTER(bp), size, 1);

        char *rest = RIGHT(bp);
        WRITE(HEADER(rest), total - size, 0);
        WRITE(FOOTER(rest), total - size, 0);
        insert_block(rest);
    } else {
        WRITE(HEADER(bp), total, 1);
        WRITE(FOOTER(bp), total, 1);
    }
}

static size_t adjust(size_t request)
{
    size_t size = ALIGN(request + OVERHEAD);

    if (size < MIN_BLOCK) {
        size = MIN_BLOCK;
    }
    return size;
}

int mm_init(void)
{
    char *start = mem_sbrk(4 * WORD);
    if (start == (char *)-1)
        return -1;

    WRITE(start + WORD, OVERHEAD, 1);     // prologue header
    WRITE(start + 2 * WORD, OVERHEAD, 1); // prologue footer
    WRITE(start + 3 * WORD, 0, 1);        // epilogue

    free_listp = NULL;
    return 0;
}

void *mm_malloc(size_t size)
{
    if (size == 0)
        return NULL;

    size_t needed = adjust(size);
    char *bp = first_fit(needed);

    if (bp == NULL) {
        bp = grow_heap(needed);
        if (bp == NULL)
            return NULL;
    }
    place(bp, needed);
    return bp;
}

void mm_free(void *ptr)
{
    if (ptr == NULL)
        return;

    size_t size = SIZE(ptr);
    WRITE(HEADER(ptr), size, 0);
    WRITE(FOOTER(ptr), size, 0);
    coalesce(ptr);
}

void *mm_realloc(void *ptr, size_t size)
{
    if (ptr == NULL)
        return mm_malloc(size);
    if (size == 0) {
        mm_free(ptr);
        return NULL;
    }

    size_t needed = adjust(size);
    size_t have = SIZE(ptr);
    if (needed <= have)
        return ptr;

    // Grow into the next block if it is free and not much more than we need.
    char *right = RIGHT(ptr);
    size_t both = have + SIZE(right);
    if (!USED(right) && both >= needed && both <= 2 * needed) {
        remove_block(right);
        WRITE(HEADER(ptr), both, 1);
        WRITE(FOOTER(ptr), both, 1);
        return ptr;
    }

    // Otherwise move.
    void *moved = mm_malloc(size);
    if (moved == NULL)
        return NULL;
    memcpy(moved, ptr, have - OVERHEAD);
    mm_free(ptr);
    return moved;
}

/*
 * Segregated lists, in the manner of a student who prefers structs and small functions. Only free
 * blocks have footers, so each header also says whether the block before it is in use. Links point
 * at headers, and the heads of the lists are a global array.
 */
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "memlib.h"
#include "mm.h"

team_t team = {"seglist", "A Student", "student", "", ""};

typedef uintptr_t word_t;

typedef struct block {
    word_t header;
    struct block *next; /* the links are valid only while the block is free */
    struct block *prev;
} block_t;

#define NUM_CLASSES 12
#define ALLOC_BIT ((word_t)1)
#define PREV_ALLOC_BIT ((word_t)2)
#define SIZE_MASK (~(word_t)7)

static const size_t wsize = sizeof(word_t);
static const size_t dsize = 2 * sizeof(word_t);
static const size_t min_block_size = 4 * sizeof(word_t);
static const size_t chunksize = 4096;

static block_t *seg_list[NUM_CLASSES];

static size_t round_up(size_t size, size_t n)
{
    return n * ((size + n - 1) / n);
}

static size_t get_size(const block_t *block)
{
    return block->header & SIZE_MASK;
}

static bool get_alloc(const block_t *block)
{
    return (block->header & ALLOC_BIT) != 0;
}

static bool get_prev_alloc(const block_t *block)
{
    return (block->header & PREV_ALLOC_BIT) != 0;
}

static void *header_to_payload(block_t *block)
{
    return (char *)block + wsize;
}

static block_t *payload_to_header(void *payload)
{
    return (block_t *)((char *)payload - wsize);
}

static block_t *find_next(block_t *block)
{
    return (block_t *)((char *)block + get_size(block));
}

/* Only for a block whose predecessor is free. */
static block_t *find_prev(block_t *block)
{
    word_t footer = *((word_t *)block - 1);
    return (block_t *)((char *)block - (footer & SIZE_MASK));
}

static void write_header(block_t *block, size_t size, bool prev_alloc, bool alloc)
{
    block->header = size | (prev_alloc ? PREV_ALLOC_BIT : 0) | (alloc ? ALLOC_BIT : 0);
}

static void write_footer(block_t *block)
{
    word_t *footer = (word_t *)find_next(block) - 1;
    *footer = block->header;
}

static void set_prev_alloc(block_t *block, bool prev_alloc)
{
    write_header(block, get_size(block), prev_alloc, get_alloc(block));
    if (!get_alloc(block))
        write_footer(block);
}

static int get_class(size_t size)
{
    int index = 0;

    while (index < NUM_CLASSES - 1 && size > min_block_size) {
        size /= 2;
        index++;
    }
    return index;
}

static void list_add(block_t *block)
{
    int index = get_class(get_size(block));

    block->prev = NULL;
    block->next = seg_list[index];
    if (block->next) {
        block->next->prev = block;
    }
    seg_list[index] = block;
}

static void list_delete(block_t *block)
{
    block_t *prev = block->prev;
    block_t *next = block->next;

    if (!prev && !next) {
        seg_list[get_class(get_size(block))] = NULL;
    } else if (!prev) {
        seg_list[get_class(get_size(block))] = next;
        next->prev = NULL;
    } else if (!next) {
        prev->next = NULL;
    } else {
        prev->next = next;
        next->prev = prev;
    }
}

/* The block is marked free, and is on no list yet. */
static block_t *coalesce_block(block_t *block)
{
    size_t size = get_size(block);
    block_t *next = find_next(block);

    if (!get_alloc(next)) {
        list_delete(next);
        size += get_size(next);
    }

    if (!get_prev_alloc(block)) {
        block_t *prev = find_prev(block);
        list_delete(prev);
        size += get_size(prev);
        block = prev;
    }

    write_header(block, size, true, false);
    write_footer(block);
    set_prev_alloc(find_next(block), false);
    list_add(block);
    return block;
}

static block_t *extend_heap(size_t size)
{
    void *payload = mem_sbrk((int)size);
    if (payload == (void *)-1)
        return NULL;

    block_t *block = payload_to_header(payload);
    write_header(block, size, get_prev_alloc(block), false);
    write_header(find_next(block), 0, false, true);
    return coalesce_block(block);
}

/* The best of the first few blocks that fit, in the first class that has one. */
static block_t *find_fit(size_t asize)
{
    for (int index = get_class(asize); index < NUM_CLASSES; index++) {
        block_t *best = NULL;
        int seen = 0;

        for (block_t *block = seg_list[index]; block && seen < 8; block = block->next) {
            if (get_size(block) < asize)
                continue;
            if (!best || get_size(block) < get_size(best)) {
                best = block;
            }
            seen++;
        }
        if (best)
            return best;
    }
    return NULL;
}

/* Cuts an allocated block down to asize, if what is left can be a block. */
static void split_block(block_t *block, size_t asize)
{
    size_t spare = get_size(block) - asize;

    if (spare >= min_block_size) {
        write_header(block, asize, get_prev_alloc(block), true);
        block_t *rest = find_next(block);
        write_header(rest, spare, true, false);
        coalesce_block(rest);
    }
}

static size_t block_size_for(size_t size)
{
    size_t asize = round_up(size + wsize, dsize);
    return asize < min_block_size ? min_block_size : asize;
}

int mm_init(void)
{
    word_t *start = mem_sbrk((int)dsize);
    if (start == (void *)-1)
        return -1;

    for (int i = 0; i < NUM_CLASSES; i++) {
        seg_list[i] = NULL;
    }

    start[0] = ALLOC_BIT;
    start[1] = ALLOC_BIT | PREV_ALLOC_BIT;

    return extend_heap(chunksize) ? 0 : -1;
}

void *mm_malloc(size_t size)
{
    if (size == 0)
        return NULL;

    size_t asize = block_size_for(size);
    block_t *block = find_fit(asize);
    if (!block)
        block = extend_heap(asize > chunksize ? asize : chunksize);
    if (!block)
        return NULL;

    list_delete(block);
    write_header(block, get_size(block), true, true);
    set_prev_alloc(find_next(block), true);
    split_block(block, asize);
    return header_to_payload(block);
}

void mm_free(void *ptr)
{
    if (!ptr)
        return;

    block_t *block = payload_to_header(ptr);
    write_header(block, get_size(block), get_prev_alloc(block), false);
    coalesce_block(block);
}

void *mm_realloc(void *ptr, size_t size)
{
    if (!ptr)
        return mm_malloc(size);
    if (size == 0) {
        mm_free(ptr);
        return NULL;
    }

    block_t *block = payload_to_header(ptr);
    block_t *next = find_next(block);
    size_t asize = block_size_for(size);
    size_t old_size = get_size(block);

    if (asize > old_size && !get_alloc(next) && old_size + get_size(next) >= asize) {
        list_delete(next);
        write_header(block, old_size + get_size(next), get_prev_alloc(block), true);
        set_prev_alloc(find_next(block), true);
    }
    if (asize <= get_size(block)) {
        split_block(block, asize);
        return ptr;
    }

    void *new_ptr = mm_malloc(size);
    if (!new_ptr)
        return NULL;
    memcpy(new_ptr, ptr, old_size - wsize);
    mm_free(ptr);
    return new_ptr;
}

/*
 * What every variant's heap has in common. A block is named by its payload's offset in the heap,
 * and the word before the payload is its tag: the block's size, with flags in the low bits.
 *
 *   | roots | pad | tag | payload ... | tag | payload ... | end tag |
 *                       ^ heap.first                                ^ heap.end, the break
 *
 * The roots are the heads of the allocator's lists, or the root of its tree. A free block is also
 * called a hole. Words are 32 bits at both word sizes, so a heap is limited to 4 GiB.
 */
#ifndef PARTS_HEAP_H
#define PARTS_HEAP_H

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define MM_EXTRAS
#include "config.h"
#include "memlib.h"
#include "mm.h"

typedef uint32_t word;
typedef word block; /* the offset of a payload, or NONE */
typedef word place; /* the offset of a word in the heap */

enum { NONE = 0, WORD = sizeof(word) };
enum { USED = 1, PREV_USED = 2, FLAGS = USED | PREV_USED };

/* Room for a tag, two links and a footer. Every block is at least this large. */
enum { MIN_BLOCK = 16 };

_Static_assert(ALIGNMENT > FLAGS, "the flags must fit below the size bits");
_Static_assert(MIN_BLOCK % ALIGNMENT == 0, "the smallest block must keep payloads aligned");

static struct {
    char *base;
    block first;
    block end;
} heap;

static inline word word_at(place p)
{
    word value;
    memcpy(&value, heap.base + p, sizeof value); /* may alias payload; one load once optimized */
    return value;
}

static inline void set_word(place p, word value)
{
    memcpy(heap.base + p, &value, sizeof value);
}

static inline word tag_of(block b)
{
    return word_at(b - WORD);
}

static inline void set_tag(block b, word tag)
{
    set_word(b - WORD, tag);
}

static inline word size_of(block b)
{
    return tag_of(b) & ~(word)FLAGS;
}

static inline bool is_used(block b)
{
    return tag_of(b) & USED;
}

static inline place root(word number)
{
    return number * WORD;
}

/* `unit` is a power of two. */
static inline word round_up(word value, word unit)
{
    return (value + unit - 1) & ~(unit - 1);
}

static inline word larger(word a, word b)
{
    return a > b ? a : b;
}

/* `value` is not 0. */
static inline word floor_log2(word value)
{
    return 31 - (word)__builtin_clz(value);
}

/* The aligned size that holds `bytes` of payload and tags. */
static inline word aligned_size(word bytes)
{
    return larger(round_up(bytes, ALIGNMENT), MIN_BLOCK);
}

/* Starts a heap of no blocks, with `roots` roots set to NONE and `spare` bytes after them. */
static inline bool heap_init(word roots, word spare)
{
    word pad = (word)(-(uintptr_t)mem_sbrk(0) % ALIGNMENT);
    word size = round_up(root(roots) + spare + WORD, MIN_BLOCK);
    char *start = mem_sbrk((int)(pad + size));
    if (start == (void *)-1 || start == NULL)
        return false;
    heap.base = memset(start + pad, NONE, size);
    heap.first = heap.end = size;
    set_tag(heap.end, USED);
    return true;
}

/* Adds `bytes` to the heap, or returns NONE. The caller must tag the block that they form. */
static inline block heap_grow(word bytes)
{
    block b = heap.end;
    if (bytes > INT_MAX || bytes > UINT32_MAX - b || mem_sbrk((int)bytes) != heap.base + b)
        return NONE;
    heap.end += bytes;
    set_tag(heap.end, USED);
    return b;
}

#endif

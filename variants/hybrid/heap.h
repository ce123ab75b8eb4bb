/*
 * The heap as an array of bytes named by 32-bit offsets, and the allocator's only static data.
 *
 *   0         4       8           12    16                     top          end
 *   | pending | spill | first bin | tag | blocks ............. | unclaimed  |
 *
 * Offsets give one layout at both word sizes and limit the heap to 4 GiB. The first three words
 * stand in for the tables until the heap is large enough to pay for them.
 */
#ifndef HYBRID_HEAP_H
#define HYBRID_HEAP_H

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "config.h"
#include "memlib.h"

/* The fast paths stay short only if the compiler keeps the slow ones out of them. */
#define INLINE static inline __attribute__((always_inline))
#define OUTLINE static __attribute__((noinline))
#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)

#ifndef K
#define K(name, value) (value)
#endif

typedef uint32_t offset; /* from heap.base; 0 means none */

enum { WORD = 4, FIRST_BIN_AT = 8, FIRST_BLOCK = 16, BINS_MAX = 256 };
_Static_assert(ALIGNMENT == 8 || ALIGNMENT == 16, "hybrid aligns to 8 or 16 bytes");

/* Short of 4 GiB by enough that rounding a size or an offset up never wraps. */
static const uint32_t HEAP_LIMIT = UINT32_MAX - 0xffff;

static struct {
    unsigned char *base;
    unsigned char *tables;    /* tables.h; while there are none, base */
    const unsigned char *map; /* pagemap.h */
    size_t slot_limit;        /* requests up to this size have a class: 0 without tables */
    uint32_t last_page;       /* the map's last entry, which stands for every page beyond */
    uint32_t idle;            /* ALIGNMENT-byte units put on quick lists and runs since a flush */
    offset top;               /* where the next block carved from unclaimed space would start */
    offset end;               /* the break */
    uint32_t blocks;          /* how many are used */
    offset bins;              /* bins.h: the list heads */
    uint32_t bin_shift;       /* how coarse the bins are */
    uint32_t bin_steps;       /* holes visited by searches since the bins were last refined */
    uint32_t mean_size;
    uint64_t bin_bits[BINS_MAX / 64];
} heap;
_Static_assert(sizeof heap <= 128, "the lab allows 128 bytes of static data");

INLINE uint32_t min32(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}

INLINE uint32_t max32(uint32_t a, uint32_t b)
{
    return a > b ? a : b;
}

/* `unit` is a power of two. */
INLINE uint32_t round_up(uint32_t n, uint32_t unit)
{
    return (n + unit - 1) & ~(unit - 1);
}

INLINE unsigned char *address_of(offset at)
{
    return heap.base + at;
}

INLINE offset offset_of(const void *address)
{
    return (offset)((uintptr_t)address - (uintptr_t)heap.base);
}

/* The same bytes serve as tag, link and payload in turn, so these types may alias anything. */
typedef uint32_t __attribute__((may_alias)) word;

INLINE word *word_at(offset at)
{
    return (word *)address_of(at);
}

/* Singly linked stacks, threaded through the first word of each member. */
INLINE void stack_push(word *head, offset member)
{
    *word_at(member) = *head;
    *head = member;
}

INLINE offset stack_pop(word *head)
{
    offset member = *head;
    *head = *word_at(member);
    return member;
}

INLINE bool heap_extend(uint32_t bytes)
{
    void *old_break = mem_sbrk((int)bytes);
    if (old_break == (void *)-1 || !old_break)
        return false;
    heap.end += bytes;
    return true;
}

/* Moves the break until `size` bytes are unclaimed. There must be fewer now. */
INLINE bool heap_grow(uint32_t size)
{
    enum { STEP_MAX = INT_MAX / ALIGNMENT * ALIGNMENT };
    if (size > HEAP_LIMIT - heap.top)
        return false;
    offset goal = heap.top + size;

    /* A small share of the heap at a time saves most calls and wastes next to nothing. */
    uint32_t step = min32(heap.end / K(GROW, 512), 64 * 1024) / ALIGNMENT * ALIGNMENT;
    if (goal - heap.end < step && step <= HEAP_LIMIT - heap.end && heap_extend(step))
        return true;
    while (heap.end < goal)
        if (!heap_extend(min32(goal - heap.end, STEP_MAX)))
            return false;
    return true;
}

INLINE uint32_t heap_unclaimed(void)
{
    return heap.end - heap.top;
}

/* Forgets everything and claims the heap's first words. */
static bool heap_init(void)
{
    memset(&heap, 0, sizeof heap);
    unsigned char *start = mem_sbrk(FIRST_BLOCK);
    if (start == (void *)-1 || !start)
        return false;
    size_t padding = -(uintptr_t)start % ALIGNMENT;
    if (padding && !heap_extend((uint32_t)padding))
        return false;
    heap.base = heap.tables = start + padding;
    heap.top = heap.end = FIRST_BLOCK;
    memset(heap.base, 0, FIRST_BLOCK);
    return true;
}

#endif

/*
 * The heap as an array of bytes named by offsets, and the allocator's only static data.
 *
 *   0           4       8        12    FIRST_BLOCK     top          end
 *   | first bin | spill | unused | tag | blocks ...... | unclaimed  |
 *
 * Offsets are stored in 32 bits, which gives one layout at both word sizes and limits the heap to
 * 4 GiB. The first bin stands in for the table of bins until the heap can afford one. The spill
 * word takes the writes that a list's last member makes to the one after it.
 *
 * Throughout, a constant named _SHARE is a divisor: 512 means one part in 512.
 */
#ifndef HYBRID_HEAP_H
#define HYBRID_HEAP_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "config.h"
#include "memlib.h"

/* The common paths stay short, and save no registers, only if the rare ones are kept out. */
#define INLINE static inline __attribute__((always_inline))
#define OUTLINE static __attribute__((noinline))
#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)

/*
 * preload/threaded gives each thread a heap. There the state is the thread's own, and the directory
 * lies outside the heap and never moves. One thread may look up a live block's size while another
 * works on the heap, so the words that tell it are then stored by PUBLISH and loaded by OBSERVE.
 */
#ifdef HYBRID_THREADED
#define STATE static _Thread_local __attribute__((tls_model("initial-exec")))
#define PUBLISH(place, value) __atomic_store_n(place, value, __ATOMIC_RELEASE)
#define OBSERVE(place) __atomic_load_n(place, __ATOMIC_ACQUIRE)
enum { THREADED = true };
#else
#define STATE static
#define PUBLISH(place, value) (*(place) = (value))
#define OBSERVE(place) (*(place))
enum { THREADED = false };
#endif

typedef size_t offset; /* from heap.base; 0 means none */

/* A stored offset or size. The same bytes are payload at other times, so it may alias anything. */
typedef uint32_t __attribute__((may_alias)) word;

enum { WORD = 4, FIRST_BLOCK = 16, BINS_MAX = 256 };
_Static_assert(ALIGNMENT == 8 || ALIGNMENT == 16, "hybrid aligns to 8 or 16 bytes");

/* Low enough that a size rounded up fits a word, and that an offset plus a size fits a size_t. */
static const size_t HEAP_LIMIT = (SIZE_MAX > UINT32_MAX ? UINT32_MAX : INT32_MAX) - 0xffff;

/* The lab never takes its address, so the compiler knows that no store to the heap changes it. */
STATE struct heap_state {
    unsigned char *base;
    void *pending; /* the list of merge.h */

    void *origin;        /* of the tables of directory.h */
    offset map_reach;    /* where the page map stops; full width, to be compared where it lies */
    uint32_t slot_limit; /* the largest request that has a class */

    uint32_t top;      /* where the next block cut from the unclaimed space would start */
    uint32_t end;      /* the break */
    uint32_t last_cut; /* the size of the last block so cut */

    uint32_t bins;        /* the table of bins.h; 0 while there is only the first bin */
    uint32_t bin_ceiling; /* sizes from here up share the last bin */
    uint32_t hole_limit;  /* no hole is larger */
    uint32_t hole_bytes;
    uint8_t last_bin;

    uint8_t classless;  /* tables.h: small requests with no class, since the last review */
    uint16_t bin_steps; /* holes visited by searches, since the last review */

    uint16_t prefer_blocks; /* how many more small requests are to get a block, and not a slot */
    uint16_t calm;          /* racks.h: blocks merged since the heap grew, or the last look */
    bool backlog;           /* merging or flushing ran out of budget, and is to be continued */

    uint32_t slab_bytes;
    uint32_t stranded;       /* bytes of free slots that are back in their slabs */
    uint32_t stranded_floor; /* reclaim.h: how many of them dissolving was last unable to free */
    uint32_t next_audit;     /* free slots are not counted again until the heap would pass this */
    uint32_t rack_table;     /* the table of racks.h, while there is one */
#ifdef HYBRID_THREADED
    ptrdiff_t credit; /* see preload/threaded/ledger.h; the fast paths find it quickest here */
#endif
} heap;

/* A bit for each bin. It stands apart, because indexing it takes its address. */
STATE uint64_t bins_used[BINS_MAX / 64];
_Static_assert(THREADED || sizeof heap + sizeof bins_used <= 128, "the limit in some courses");

INLINE size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

INLINE size_t larger(size_t a, size_t b)
{
    return a > b ? a : b;
}

INLINE size_t round_down(size_t n, size_t unit)
{
    return n / unit * unit;
}

INLINE unsigned char *address_of(offset at)
{
    return heap.base + at;
}

INLINE offset offset_of(const void *address)
{
    return (uintptr_t)address - (uintptr_t)heap.base;
}

INLINE word *word_at(offset at)
{
    return (word *)address_of(at);
}

INLINE size_t heap_unclaimed(void)
{
    return heap.end - heap.top;
}

/* Drivers disagree on how mem_sbrk says no. */
INLINE bool granted(const void *old_break)
{
    return old_break != (void *)-1 && old_break != NULL;
}

INLINE bool heap_extend(size_t bytes)
{
    if (unlikely(!granted(mem_sbrk((int)bytes))))
        return false;
    heap.end += (word)bytes;
    heap.calm = 0;
    return true;
}

OUTLINE bool heap_grow_exactly(offset goal)
{
    if (goal > HEAP_LIMIT)
        return false;
    while (heap.end < goal)
        if (!heap_extend(smaller(goal - heap.end, round_down(INT_MAX, ALIGNMENT))))
            return false;
    return true;
}

/*
 * Moves the break up to `goal`, which is above it, in the usual case. Growing by no less than a
 * small share of the heap saves most calls and wastes next to nothing.
 */
INLINE bool heap_step(offset goal)
{
    enum { STEP_SHARE = 384, ORDINARY_HEAP = 1 << 30 };
    size_t step = larger(goal - heap.end, round_down(heap.end / STEP_SHARE, ALIGNMENT));
    return likely(goal < ORDINARY_HEAP) && likely(heap_extend(step));
}

/* The same in every case: near the heap's limit there may be no room for a whole step. */
INLINE bool heap_grow(offset goal)
{
    return heap_step(goal) || heap_grow_exactly(goal);
}

/* Forgets everything and claims the heap's first words. */
static bool heap_init(void)
{
    heap = (struct heap_state){0};
    memset(bins_used, 0, sizeof bins_used);
    unsigned char *start = mem_sbrk(FIRST_BLOCK);
    size_t padding = -(uintptr_t)start % ALIGNMENT;
    if (!granted(start) || (padding && !granted(mem_sbrk((int)padding))))
        return false;
    heap.origin = heap.base = memset(start + padding, 0, FIRST_BLOCK);
    heap.top = heap.end = FIRST_BLOCK;
    return true;
}

#endif

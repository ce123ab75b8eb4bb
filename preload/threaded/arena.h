/*
 * An arena is one hybrid heap, with the memory under it.
 *
 *   site   | lead | class tables | page map ...   | heap ...              |
 *                 ^ directory    ^ origin         ^ base
 *
 * The page map always covers the mapped part of the heap, so one comparison tells free both that a
 * block is the thread's own and that it has an entry.
 *
 * At most one thread holds an arena, and has its state in thread-local variables. An arena that no
 * thread holds is idle, and any thread may claim it.
 */
#ifndef PRELOAD_THREADED_ARENA_H
#define PRELOAD_THREADED_ARENA_H

#include <stdatomic.h>

#define HYBRID_THREADED
#undef ALIGNMENT
#define ALIGNMENT 16
#include "variants/hybrid.c" /* NOLINT(bugprone-suspicious-include): to inline its fast paths */

#include "preload/lock.h"
#include "preload/pages.h"

enum {
    CLASSES = SLOT_MAX / ALIGNMENT,
    DIRECTORY_ROOM = SITE_SIZE / PAGE * ENTRY_BYTES,
    MAP_STEP_MIN = 256 << 10,
    MAP_STEP_SHARE = 8,

    SITES_MAX = SIZE_MAX > UINT32_MAX ? 1 << 16 : 1 << 6,
    ARENAS_MAX = SITES_MAX < 2048 ? SITES_MAX : 2048,
    CACHE_LINE = 64,
};
static const size_t ARENA_LIMIT = SITE_SIZE - SITE_LEAD_MAX - DIRECTORY_ROOM;

/* Amounts of memory that decide when to give some back (ledger.h), in units of ALIGNMENT. */
typedef struct {
    ptrdiff_t mark;       /* a review is due when less is live; heap.credit is how much more is */
    ptrdiff_t peak;       /* the most that was live since the last review */
    ptrdiff_t spare;      /* free, but still resident after it */
    ptrdiff_t keep;       /* how much may be free without being given back */
    ptrdiff_t regrown;    /* a peak from which on what was given back has been needed again */
    uint32_t loosened_at; /* in microseconds, wrapping */
    uint8_t slow_calls;   /* since then */
} arena_ledger;

typedef struct {
    /* Read by each free from another thread, and seldom written. */
    _Alignas(CACHE_LINE) unsigned char *base;
    atomic_size_t mapped;   /* bytes from the base */
    atomic_size_t patience; /* the size of inbox from which it should not wait for a holder */
    atomic_bool idle;

    _Alignas(CACHE_LINE) _Atomic uint64_t inbox; /* a `stack` of what other threads have freed */

    /* As of the holder's last slow call: the ledger's figure, and the most that it can grow to. */
    _Alignas(CACHE_LINE) atomic_size_t live;
    atomic_size_t live_at_most;

    /* For tending.h. */
    atomic_bool resting, tended;
    struct heap_state *holder_heap;
    uint64_t *holder_bins_used;

    bool warm; /* idle, and keeping its free pages */

    /* The state, while no thread is turned to it. */
    struct heap_state heap;
    uint64_t bins_used[BINS_MAX / 64];
    arena_ledger ledger;
} arena;

static arena arenas[ARENAS_MAX];
static atomic_size_t arena_count;
static _Atomic uint16_t site_owners[SITES_MAX]; /* places in `arenas`, counted from 1 */

STATE arena *held;
STATE arena_ledger ledger;

INLINE void publish_amount(atomic_size_t *place, size_t amount)
{
    atomic_store_explicit(place, amount, memory_order_relaxed);
}

INLINE _Atomic uint16_t *site_owner(const void *address)
{
    return &site_owners[(uintptr_t)address / SITE_SIZE % SITES_MAX];
}

/* NULL if `ptr` is in none. Other mappings may lie in the part of a site that is not in use. */
INLINE arena *arena_of(const void *ptr)
{
    size_t owner = atomic_load_explicit(site_owner(ptr), memory_order_acquire);
    if (!owner)
        return NULL;
    arena *found = &arenas[owner - 1];
    size_t mapped = atomic_load_explicit(&found->mapped, memory_order_relaxed);
    return (uintptr_t)ptr - (uintptr_t)found->base < mapped ? found : NULL;
}

INLINE char *arena_directory(const arena *a)
{
    return (char *)a->base - DIRECTORY_ROOM;
}

INLINE map_entry *arena_map(const arena *a)
{
    return (map_entry *)(arena_directory(a) + class_table_bytes(CLASSES));
}

/* The usable size of a live block, for any thread. */
INLINE size_t arena_usable_size(const arena *home, const void *ptr)
{
    word at = (word)((const unsigned char *)ptr - home->base);
    size_t cls = entry_class_at(OBSERVE(arena_map(home) + at / PAGE), at);
    return cls ? cls * ALIGNMENT : tag_usable_size(OBSERVE((const word *)ptr - 1));
}

/* A new arena, which is not idle, and whose site has room for `size` bytes. NULL if there is none.
 */
static arena *arena_create(size_t size)
{
    lock_acquire();
    size_t count = arena_count, length = whole_pages(size + 2 * MAP_STEP_MIN);
    char *site = count < ARENAS_MAX ? pages_find_site(DIRECTORY_ROOM, length) : NULL;
    if (site) {
        arenas[count].base = (unsigned char *)site + DIRECTORY_ROOM;
        *site_owner(site) = (uint16_t)(count + 1);
        arena_count = count + 1;
    }
    lock_release();
    return site ? &arenas[count] : NULL;
}

/* Turns this thread's state to that of an arena, or of none. Returns the one before. */
static arena *arena_switch(arena *next)
{
    static const arena NONE;
    arena *last = held;
    if (last) {
        last->heap = heap;
        memcpy(last->bins_used, bins_used, sizeof bins_used);
        last->ledger = ledger;
    }
    const arena *from = next ? next : &NONE;
    heap = from->heap;
    memcpy(bins_used, from->bins_used, sizeof bins_used);
    ledger = from->ledger;
    held = next;
    return last;
}

INLINE size_t directory_length(size_t mapped)
{
    return mapped ? whole_pages(directory_bytes(CLASSES, mapped / PAGE)) : 0;
}

/* The rest concerns the held arena. This maps it up to `goal` bytes, a whole number of pages. */
static bool arena_map_up_to(size_t goal)
{
    size_t mapped = heap.map_reach, old = directory_length(mapped);
    char *more = (char *)held->base + mapped;
    if (goal > ARENA_LIMIT || !pages_map(more, goal - mapped))
        return false;
    size_t entries = directory_length(goal) - old;
    if (entries && !pages_map(arena_directory(held) + old, entries)) {
        pages_unmap(more, goal - mapped);
        return false;
    }
    memset(arena_map(held) + mapped / PAGE, UCHAR_MAX, (goal - mapped) / PAGE * ENTRY_BYTES);
    held->mapped = heap.map_reach = goal;
    return true;
}

/* Unmaps all but the first `goal` bytes, a whole number of pages. Returns how many went. */
static size_t arena_unmap_down_to(size_t goal)
{
    size_t mapped = heap.map_reach, kept = directory_length(goal);
    if (goal >= mapped)
        return 0;
    held->mapped = heap.map_reach = goal;
    heap.end = (word)smaller(heap.end, goal);
    pages_unmap((char *)held->base + goal, mapped - goal);
    if (directory_length(mapped) > kept)
        pages_unmap(arena_directory(held) + kept, directory_length(mapped) - kept);
    return mapped - goal;
}

/* hybrid calls this, and then moves heap.end itself. */
void *mem_sbrk(int incr)
{
    size_t goal = heap.end + (size_t)incr;
    if (unlikely(goal > heap.map_reach)) {
        size_t step = larger(MAP_STEP_MIN, heap.map_reach / MAP_STEP_SHARE);
        if (goal > ARENA_LIMIT ||
            !(arena_map_up_to(whole_pages(goal + step)) || arena_map_up_to(whole_pages(goal))))
            return (void *)-1;
    }
    return address_of(heap.end);
}

void *mem_heap_hi(void)
{
    return address_of(heap.end) - 1;
}

/* Starts a heap in an arena that has nothing mapped. This takes the place of mm_init. */
static bool arena_open(void)
{
    if (!arena_map_up_to(MAP_STEP_MIN))
        return false;
    heap.base = held->base;
    heap.origin = arena_map(held);
    heap.slot_limit = SLOT_MAX;
    heap.top = heap.end = FIRST_BLOCK;
    return true;
}

/* Unmaps an arena that has no live block. Returns how many bytes went. */
static size_t arena_close(void)
{
    size_t unmapped = arena_unmap_down_to(0);
    heap = (struct heap_state){0};
    memset(bins_used, 0, sizeof bins_used);
    return unmapped;
}

#endif

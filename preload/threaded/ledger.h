/*
 * How much free memory the held arena keeps. Every call adds to or takes from the amount that is
 * live. Each time that halves, and leaves enough free, the free pages go back to the system.
 *
 * Fresh pages are slow, though. So an arena that has grown back after giving pages up keeps them
 * from then on, unless it is large.
 */
#ifndef PRELOAD_THREADED_LEDGER_H
#define PRELOAD_THREADED_LEDGER_H

#include <time.h>

#include "preload/threaded/arena.h"

enum { KEEP_MIN = (256 << 10) / ALIGNMENT, CYCLE_MAX = (32 << 20) / ALIGNMENT };
enum { LOOSE_SHARE = 8, LOOSE_ALLOWANCE = 512 << 10, LOOSE_STEP = 1024, LOOSE_MICROSECONDS = 128 };

/* A block's entry in the ledger. A slot's is its class, even after it has become a block. */
INLINE ptrdiff_t units_of(size_t usable_size)
{
    return (ptrdiff_t)((usable_size + WORD) / ALIGNMENT);
}

INLINE ptrdiff_t ledger_live(void)
{
    return ledger.mark + heap.credit;
}

/* Sets the mark for the next review. */
INLINE void ledger_restart(ptrdiff_t peak)
{
    ptrdiff_t live = ledger_live(), half = (peak + 1) / 2;
    ptrdiff_t worthwhile = peak + ledger.spare - KEEP_MIN - ledger.keep;
    ledger.peak = peak;
    ledger.mark = half < worthwhile ? half : worthwhile;
    heap.credit = live - ledger.mark;
}

/*
 * A heap that is kept tight sends many calls down the slow paths. While those come fast enough to
 * matter, they buy it unclaimed space, which hybrid uses before it empties any quick list. A heap
 * that has all it may buy, and is still slow, gets racks whatever its size.
 */
OUTLINE void loosen(void)
{
    struct timespec clock;
    clock_gettime(CLOCK_MONOTONIC, &clock);
    uint32_t before = ledger.loosened_at;
    ledger.loosened_at = (uint32_t)clock.tv_sec * 1000000 + (uint32_t)clock.tv_nsec / 1000;
    if (ledger.loosened_at - before > LOOSE_MICROSECONDS)
        return;
    size_t peak = (size_t)ledger.peak * ALIGNMENT;
    if (heap.end < peak + peak / LOOSE_SHARE + smaller(peak, LOOSE_ALLOWANCE))
        heap_extend(LOOSE_STEP);
    else if (heap.hole_bytes + heap_unclaimed() >= heap.end / LOOSE_SHARE / 2)
        racks_open();
}

/* Notes what a slow path has handed out. */
INLINE void ledger_add(ptrdiff_t units)
{
    heap.credit += units;
    if (ledger_live() > ledger.peak)
        ledger_restart(ledger_live());
    if (unlikely(++ledger.slow_calls == 0))
        loosen();
}

static size_t drop_holes(void)
{
    size_t dropped = 0;
    for (size_t bin = bin_of(whole_pages(1)); bin <= heap.last_bin; bin++)
        for (offset hole = bin_first(bin); hole; hole = *hole_next(hole))
            dropped += pages_drop(hole_back(hole) + 1, hole_size(hole) - BLOCK_MIN);
    return dropped;
}

/* Gives back every free page. Returns whether there were any. */
static bool give_back(void)
{
    ptrdiff_t live = ledger_live();
    size_t dropped = 0, unmapped;
    if (live == 0) {
        unmapped = arena_close();
        ledger.mark = heap.credit = 0;
    } else {
        while (merge_freed(HEAP_LIMIT, RACKED_TOO))
            continue;
        flush(SIZE_MAX);
        dropped = drop_holes();
        unmapped = arena_unmap_down_to(whole_pages(heap.top));
    }
    ledger.spare = (ptrdiff_t)((heap.top - dropped) / ALIGNMENT) - live;
    ledger.regrown = 2 * live + 1;
    ledger_restart(live);
    return dropped || unmapped;
}

INLINE bool ledger_is_cycling(void)
{
    return ledger.regrown && ledger.peak >= ledger.regrown && ledger.peak <= CYCLE_MAX;
}

static void ledger_review(void)
{
    if (ledger_is_cycling()) {
        ledger.spare = 0;
        ledger.keep = ledger.peak < CYCLE_MAX / 2 ? 2 * ledger.peak : CYCLE_MAX;
        ledger_restart(ledger.peak);
    } else {
        ledger.keep = 0;
        give_back();
    }
}

#endif

/*
 * The heap is cut into granules of one alignment each. One set holds the first granule of every
 * live block, and another the last; a new block is clear if neither set's next member says
 * otherwise. Each set is a bitmap with 64-way summaries, so no step depends on a block's size.
 */
#include "driver/replay/placement.h"

#include <stdlib.h>

#include "driver/base/fatal.h"

enum { MAX_LEVELS = 11 };
static const uint64_t NO_MEMBER = UINT64_MAX;

typedef struct {
    uint64_t *levels[MAX_LEVELS]; /* a bit is set if its word in the level below is not 0 */
    int depth;
} granule_set;

static granule_set set_make(uint64_t granules)
{
    granule_set set = {0};
    do {
        granules = granules / 64 + 1;
        set.levels[set.depth++] = must_calloc((size_t)granules + 1, sizeof(uint64_t));
    } while (granules > 1);
    return set;
}

static void set_free(granule_set *set)
{
    for (int level = 0; level < set->depth; level++)
        free(set->levels[level]);
}

static void set_add(granule_set *set, uint64_t member)
{
    for (int level = 0; level < set->depth; level++, member /= 64)
        set->levels[level][member / 64] |= UINT64_C(1) << member % 64;
}

static void set_remove(granule_set *set, uint64_t member)
{
    for (int level = 0; level < set->depth; level++, member /= 64)
        if ((set->levels[level][member / 64] &= ~(UINT64_C(1) << member % 64)) != 0)
            return;
}

/* The least member that is not below `from`. */
static uint64_t set_next(const granule_set *set, uint64_t from)
{
    for (int level = 0; level < set->depth; level++, from = from / 64 + 1) {
        uint64_t above = set->levels[level][from / 64] >> from % 64;
        if (!above)
            continue;
        from += (uint64_t)__builtin_ctzll(above);
        while (level-- > 0)
            from = from * 64 + (uint64_t)__builtin_ctzll(set->levels[level][from]);
        return from;
    }
    return NO_MEMBER;
}

typedef struct {
    const trace *trace;
    const heap_log *log;
    overlap_test test;
    int shift;
    granule_set firsts, lasts;
    bool nested;    /* an enclosure was let through, which the sets cannot describe */
    uint32_t *ends; /* made when first needed */
} layout;

typedef struct {
    uint64_t first, last;
} span;

static span bytes_of(const layout *l, uint32_t block)
{
    uint64_t offset = l->log->addresses[block] - l->log->heap_start;
    return (span){offset, offset + l->trace->ops[block].size - 1};
}

static bool fits(span bytes, uint64_t heap_size)
{
    return bytes.first <= bytes.last && bytes.last < heap_size;
}

static bool holds(span bytes, uint64_t offset)
{
    return bytes.first <= offset && offset <= bytes.last;
}

/* The slow way, which names the other block. OP_NONE if there is none. */
static uint32_t find_overlapped(layout *l, uint32_t op, span new_bytes)
{
    if (!l->ends)
        l->ends = trace_block_ends(l->trace);
    for (uint32_t block = 0; block < op; block++) {
        if (l->ends[block] <= op || l->trace->ops[block].size == 0)
            continue;
        span old = bytes_of(l, block);
        if (holds(old, new_bytes.first) || holds(old, new_bytes.last) ||
            (l->test == OVERLAP_ANY && holds(new_bytes, old.first)))
            return block;
    }
    return OP_NONE;
}

static uint32_t claim(layout *l, uint32_t op, span bytes)
{
    uint64_t first = bytes.first >> l->shift, last = bytes.last >> l->shift;
    uint64_t next_first = set_next(&l->firsts, first);
    l->nested |= next_first <= last || set_next(&l->lasts, first) < next_first;
    set_add(&l->firsts, first);
    set_add(&l->lasts, last);
    return l->nested && l->test != OVERLAP_IGNORED ? find_overlapped(l, op, bytes) : OP_NONE;
}

static void vacate(layout *l, uint32_t block)
{
    span bytes = bytes_of(l, block);
    if (fits(bytes, l->log->heap_size)) { /* a runner that is still alive could have changed it */
        set_remove(&l->firsts, bytes.first >> l->shift);
        set_remove(&l->lasts, bytes.last >> l->shift);
    }
}

static failure_kind judge_block(layout *l, misplacement *at)
{
    uint64_t address = l->log->addresses[at->op];
    span bytes = bytes_of(l, at->op);
    if (address == 0)
        return FAIL_NULL;
    if (address >> l->shift << l->shift != address)
        return FAIL_MISALIGNED;
    if (!fits(bytes, at->heap_size))
        return FAIL_OUTSIDE_HEAP;
    at->other = claim(l, at->op, bytes);
    return at->other == OP_NONE ? FAIL_NONE : FAIL_OVERLAP;
}

misplacement placement_judge(const trace *t, const heap_log *log, uint32_t alignment,
                             overlap_test test)
{
    layout l = {.trace = t, .log = log, .test = test, .shift = __builtin_ctz(alignment)};
    l.firsts = set_make(log->heap_size >> l.shift);
    l.lasts = set_make(log->heap_size >> l.shift);

    misplacement at = {0};
    for (heap_extent extent = {0}; at.op < log->logged; at.op++) {
        at.heap_size =
            log->growth_count ? heap_log_size_after(log, &extent, at.op + 1) : log->heap_size;
        if (trace_old_size(t, at.op) > 0)
            vacate(&l, t->ops[at.op].from);
        if (t->ops[at.op].size > 0 && (at.kind = judge_block(&l, &at)) != FAIL_NONE)
            break;
    }
    set_free(&l.firsts);
    set_free(&l.lasts);
    free(l.ends);
    return at;
}

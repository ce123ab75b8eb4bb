#include "driver/trace/stats.h"

#include <stdlib.h>
#include <string.h>

#include "driver/base/fatal.h"

typedef struct {
    uint64_t *values;
    uint32_t count;
} sample;

static void sample_add(sample *s, uint64_t value)
{
    s->values = must_grow(s->values, s->count, sizeof *s->values);
    s->values[s->count++] = value;
}

/* A radix sort, since qsort would take longer than reading the trace. */
static void sample_sort(sample *s)
{
    uint64_t bits = 0, *sorted = must_calloc((size_t)s->count + 1, sizeof *sorted);
    for (uint32_t i = 0; i < s->count; i++)
        bits |= s->values[i];
    for (unsigned shift = 0; s->count > 0 && shift < 64 && bits >> shift; shift += 8) {
        uint32_t starts[UINT8_MAX + 2] = {0};
        for (uint32_t i = 0; i < s->count; i++)
            starts[(uint8_t)(s->values[i] >> shift) + 1]++;
        for (unsigned digit = 0; digit < UINT8_MAX; digit++)
            starts[digit + 1] += starts[digit];
        for (uint32_t i = 0; i < s->count; i++)
            sorted[starts[(uint8_t)(s->values[i] >> shift)]++] = s->values[i];
        memcpy(s->values, sorted, s->count * sizeof *sorted);
    }
    free(sorted);
}

/* How many values from `first` on are `value`. */
static uint32_t sample_run(const sample *s, uint32_t first, uint64_t value)
{
    uint32_t end = first;
    while (end < s->count && s->values[end] == value)
        end++;
    return end - first;
}

static unsigned bin_of(uint64_t value)
{
    return value <= 1 ? 0 : 64 - (unsigned)__builtin_clzll(value - 1);
}

/* Leaves the sample sorted. */
static distribution distribution_of(sample *s)
{
    if (s->count == 0)
        return (distribution){0};
    sample_sort(s);
    distribution d = {.count = s->count,
                      .least = s->values[0],
                      .median = s->values[(s->count - 1) / 2],
                      .ninth_decile = s->values[s->count - 1 - s->count / 10],
                      .most = s->values[s->count - 1]};
    for (uint32_t i = 0, run; i < s->count; i += run) {
        run = sample_run(s, i, s->values[i]);
        d.bins[bin_of(s->values[i])] += run;
        if (run > d.commonest_count) {
            d.commonest = s->values[i];
            d.commonest_count = run;
        }
    }
    return d;
}

static distribution distribution_take(sample *s)
{
    distribution d = distribution_of(s);
    free(s->values);
    return d;
}

/* Sizes come in rising order, so the smaller wins a tie. */
static void rank_size(trace_stats *s, size_demand d)
{
    uint32_t at = s->leading_count;
    while (at > 0 && s->leading[at - 1].requests < d.requests)
        at--;
    memmove(s->leading + at + 1, s->leading + at, (s->leading_count++ - at) * sizeof d);
    s->leading[at] = d;

    uint32_t kept = 0;
    for (uint32_t i = 0; i < s->leading_count; i++)
        if (i < STATS_COMMONEST || stats_is_heavy(s, &s->leading[i]))
            s->leading[kept++] = s->leading[i];
    s->leading_count = kept;
}

static void measure_sizes(trace_stats *s, const trace *t)
{
    sample requested = {0}, at_peak = {0};
    uint32_t *ends = trace_block_ends(t);
    for (uint32_t i = 0; i < t->count; i++) {
        s->calls[t->ops[i].kind]++;
        if (t->ops[i].kind != OP_FREE)
            sample_add(&requested, t->ops[i].size);
        if (t->ops[i].size > 0 && i <= t->peak_op && ends[i] > t->peak_op)
            sample_add(&at_peak, t->ops[i].size);
    }
    free(ends);
    s->sizes = distribution_of(&requested);
    s->peak_blocks = at_peak.count;
    sample_sort(&at_peak);
    for (uint32_t i = 0, j = 0; i < requested.count; s->distinct_sizes++) {
        uint64_t size = requested.values[i];
        uint32_t requests = sample_run(&requested, i, size), live = sample_run(&at_peak, j, size);
        s->peak_bins[bin_of(size)] += live * size;
        rank_size(s, (size_demand){size, requests, live * size});
        i += requests;
        j += live;
    }
    free(at_peak.values);
    free(requested.values);
}

static void measure_live_bytes(trace_stats *s, const trace *t)
{
    uint64_t live = 0;
    s->slices = t->count < STATS_SLICES ? t->count : STATS_SLICES;
    for (uint32_t i = 0; i < t->count; i++) {
        live += t->ops[i].size - trace_old_size(t, i);
        uint64_t *most = &s->live[(uint64_t)i * s->slices / t->count];
        *most = live > *most ? live : *most;
    }
    s->unfreed_bytes = live;
}

/* Blocks are numbered from 1. The live ones form a ring by age, which number 0 closes. */
typedef struct {
    uint32_t older, newer;
    uint32_t born;
    uint32_t resizes;
} block_life;

/* `gap` is the live block just older than the one freed last. */
static freed_place place_of(const block_life *lives, uint32_t block, uint32_t gap, bool first)
{
    if (!lives[block].newer)
        return FREED_NEWEST;
    if (!lives[block].older)
        return FREED_OLDEST;
    uint32_t back = gap, ahead = lives[gap].newer;
    for (unsigned step = 0; step < STATS_NEAR && !first; step++) {
        if (block == back || block == ahead)
            return block == back ? FREED_BACKWARD : FREED_FORWARD;
        back = back ? lives[back].older : 0;
        ahead = ahead ? lives[ahead].newer : 0;
    }
    return FREED_SCATTERED;
}

static void follow_blocks(trace_stats *s, const trace *t)
{
    block_life *lives = must_calloc((size_t)s->sizes.count + 1, sizeof *lives);
    uint32_t *block_at = must_calloc(t->count, sizeof *block_at), gap = 0;
    sample lifetimes = {0}, resizes = {0}, steps = {0}, factors = {0};
    for (uint32_t i = 0; i < t->count; i++) {
        uint64_t before = trace_old_size(t, i), after = t->ops[i].size;
        if (!before && !after)
            continue;
        uint32_t block = block_at[i] = before ? block_at[t->ops[i].from] : ++s->blocks;
        block_life *life = &lives[block];
        if (!before) {
            *life = (block_life){.older = lives[0].older, .born = i};
            lives[life->older].newer = lives[0].older = block;
        } else if (!after) {
            s->freed[place_of(lives, block, gap, lifetimes.count == 0)]++;
            sample_add(&lifetimes, i - life->born);
            gap = lives[life->newer].older = life->older;
            lives[life->older].newer = life->newer;
        } else {
            life->resizes++;
            s->shrinks += after < before;
            s->unchanged += after == before;
            if (after > before) {
                sample_add(&steps, after - before);
                sample_add(&factors, (100 * after + before / 2) / before);
            }
        }
    }
    for (uint32_t block = 1; block <= s->blocks; block++)
        if (lives[block].resizes)
            sample_add(&resizes, lives[block].resizes);
    free(block_at);
    free(lives);
    s->lifetimes = distribution_take(&lifetimes);
    s->resizes = distribution_take(&resizes);
    s->steps = distribution_take(&steps);
    s->factors = distribution_take(&factors);
}

trace_stats trace_stats_of(const trace *t)
{
    trace_stats s = {.trace = t};
    measure_sizes(&s, t);
    measure_live_bytes(&s, t);
    follow_blocks(&s, t);
    return s;
}

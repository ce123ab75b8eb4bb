/*
 * A look-alike must defeat a test for a particular size, yet leave an honest allocator's
 * utilization where it was. So equal sizes stay equal, a growing block still grows, and sizes move
 * by whole multiples of the alignment, which keeps their padding.
 */
#include "driver/grade/lookalike.h"

#include <math.h>
#include <stdlib.h>

#include "driver/base/fatal.h"

enum { LEAST_PERCENT = 4, MOST_PERCENT = 12, ROOM_TO_GROW = 8 };

typedef struct {
    uint64_t seed, step, percent;
    bool grows;
} distortion;

static uint64_t draw(uint64_t seed, uint64_t value)
{
    uint64_t hash = text_hash(text_hash(TEXT_HASH_START, &value, sizeof value), &seed, sizeof seed);
    return text_hash(hash, &hash, sizeof hash) >> 24;
}

static uint64_t distort(const distortion *d, uint64_t size)
{
    if (size <= d->step)
        return size > 1 ? size - 1 : size;
    uint64_t shift = size * d->percent / 100 / d->step * d->step;
    if (shift == 0) /* too small for the percentage to show; either way, so that it averages out */
        return draw(d->seed, size) % 2 ? size + d->step : size - d->step;
    return d->grows ? size + shift : size - shift;
}

static trace look_alike(const trace *t, const course *c, uint64_t seed)
{
    distortion d = {seed, c->alignment,
                    LEAST_PERCENT + draw(seed, 0) % (MOST_PERCENT - LEAST_PERCENT + 1),
                    draw(seed, 1) % 2 && t->peak_payload < c->heap / ROOM_TO_GROW};
    trace_builder builder = {0};
    for (uint32_t i = 0; i < t->count; i++) /* zero stays zero, so each still makes sense */
        free(trace_add(&builder, (op_kind)t->ops[i].kind, t->origins[i].id,
                       distort(&d, t->ops[i].size), t->origins[i].line));
    trace alike = trace_finish(&builder, t->path);
    alike.ignore_ranges = t->ignore_ranges;
    return alike;
}

trace_suite lookalike_suite(const trace_suite *originals, const course *c, uint64_t seed)
{
    trace_suite suite = {.traces = must_calloc(originals->count, sizeof *suite.traces)};
    for (size_t i = 0; i < originals->count; i++)
        if (weight_counts_util(originals->traces[i].weight))
            suite.traces[suite.count++] = look_alike(&originals->traces[i], c, draw(seed, i));
    return suite;
}

hidden_outcome lookalike_compare(const result *original, const result *hidden)
{
    double util = 0, change = 0, passed = 0;
    size_t next = 0, failed = 0;
    for (size_t i = 0; i < original->trace_count; i++) {
        if (!weight_counts_util(original->traces[i].weight))
            continue;
        const trace_result *alike = next < hidden->trace_count ? &hidden->traces[next++] : NULL;
        if (alike && alike->valid) {
            util += alike->util;
            change += alike->util - original->traces[i].util;
            passed++;
        } else {
            failed++;
        }
    }
    return passed > 0 ? (hidden_outcome){util / passed, change / passed, failed}
                      : (hidden_outcome){NAN, NAN, failed};
}

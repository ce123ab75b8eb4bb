#include "driver/gen/generator.h"

#include <assert.h>
#include <stdlib.h>

#include "driver/base/fatal.h"
#include "driver/trace/trace.h"

struct generator {
    FILE *out; /* NULL while only measuring */
    uint64_t random;
    uint32_t spare_ops; /* not yet written, nor owed to a live block for its free */
    bool finished;      /* the pattern asked for more than there was; it is ignored from then on */
    bool has_resized;
    uint32_t blocks;
    uint64_t live_payload, peak_payload;
    struct {
        uint32_t id, size;
    } slots[GEN_SLOTS];
};

/* SplitMix64. */
static uint32_t next_random(generator *g)
{
    uint64_t z = g->random += UINT64_C(0x9e3779b97f4a7c15);
    z = (z ^ z >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    z = (z ^ z >> 27) * UINT64_C(0x94d049bb133111eb);
    return (uint32_t)((z ^ z >> 31) >> 32);
}

uint32_t gen_between(generator *g, uint32_t least, uint32_t most)
{
    return least + (uint32_t)((uint64_t)next_random(g) * (most - least + 1) >> 32);
}

bool gen_one_in(generator *g, uint32_t n)
{
    return gen_between(g, 1, n) == 1;
}

uint32_t gen_skewed(generator *g, uint32_t least, uint32_t octaves, uint32_t percent)
{
    while (--octaves > 0 && gen_between(g, 1, 100) <= percent)
        least *= 2;
    return gen_between(g, least, 2 * least - 1);
}

uint32_t gen_size(const generator *g, uint32_t slot)
{
    assert(slot < GEN_SLOTS);
    return g->slots[slot].size;
}

static void emit(generator *g, op_kind kind, uint32_t slot, uint32_t size)
{
    assert((size == 0) == (kind == OP_FREE) && "the 2002 driver refuses size 0");
    if (kind == OP_ALLOC)
        g->slots[slot].id = trace_portable_id(g->blocks++);
    g->has_resized |= kind == OP_REALLOC;
    g->live_payload = g->live_payload - gen_size(g, slot) + size;
    if (g->live_payload > g->peak_payload)
        g->peak_payload = g->live_payload;
    g->slots[slot].size = size;
    if (g->out)
        trace_write_op(g->out, kind, g->slots[slot].id, size);
}

static bool spend(generator *g, uint32_t ops)
{
    g->finished |= g->spare_ops < ops;
    if (!g->finished)
        g->spare_ops -= ops;
    return !g->finished;
}

void gen_free(generator *g, uint32_t slot)
{
    if (!g->finished && gen_size(g, slot))
        emit(g, OP_FREE, slot, 0);
}

void gen_free_range(generator *g, uint32_t first, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        gen_free(g, first + i);
}

void gen_alloc(generator *g, uint32_t slot, uint32_t size)
{
    g->finished |= g->spare_ops < 2;
    gen_free(g, slot);
    if (spend(g, 2))
        emit(g, OP_ALLOC, slot, size);
}

void gen_resize(generator *g, uint32_t slot, uint32_t size)
{
    if (!gen_size(g, slot))
        gen_alloc(g, slot, size);
    else if (spend(g, 1))
        emit(g, OP_REALLOC, slot, size);
}

/*
 * Frees what is live. An odd operation left over is one more realloc; in a trace without any, it
 * is a block that is never freed.
 */
static void finish(generator *g)
{
    for (uint32_t slot = 0; slot < GEN_SLOTS; slot++) {
        if (!gen_size(g, slot))
            continue;
        if (g->spare_ops && g->has_resized) {
            emit(g, OP_REALLOC, slot, gen_size(g, slot) + 1);
            g->spare_ops = 0;
        }
        emit(g, OP_FREE, slot, 0);
    }
    if (g->spare_ops)
        emit(g, OP_ALLOC, 0, gen_between(g, 1, 64));
}

static generator *play(FILE *out, const gen_pattern *pattern, uint64_t seed, uint32_t ops)
{
    generator *g = must_calloc(1, sizeof *g);
    g->out = out;
    g->random = seed;
    g->spare_ops = ops;
    while (!g->finished)
        pattern->round(g);
    finish(g);
    return g;
}

void gen_write(FILE *out, const gen_pattern *pattern, uint64_t seed, uint32_t ops)
{
    /* The header comes first but describes the whole, so the trace is played twice. */
    generator *measured = play(NULL, pattern, seed, ops);
    trace_write_header(out, measured->peak_payload, trace_portable_id(measured->blocks - 1) + 1,
                       ops);
    free(measured);
    free(play(out, pattern, seed, ops));
}

#include "driver/trace/trace.h"

#include <inttypes.h>
#include <stdlib.h>

#include "driver/base/fatal.h"
#include "driver/base/text.h"

/* Stands for NULL in `from` until the number of operations is known. */
#define FROM_NULL UINT32_MAX

static uint32_t scatter(uint32_t value)
{
    return (uint32_t)((value * UINT64_C(0x9e3779b97f4a7c15)) >> 32);
}

static uint32_t *slot_for(const trace_builder *builder, uint32_t id)
{
    /* Ids tend to arrive in order, so runs of 16 share a cache line. */
    for (uint32_t at = scatter(id / 16) * 16 + id % 16;; at += 17) {
        uint32_t *slot = &builder->latest[at & (builder->slots - 1)];
        if (!*slot || builder->built.origins[*slot - 1].id == id)
            return slot;
    }
}

static void grow_table(trace_builder *builder)
{
    free(builder->latest);
    builder->slots = builder->slots ? 2 * builder->slots : 1024;
    builder->latest = must_calloc(builder->slots, sizeof *builder->latest);
    for (uint32_t i = 0; i < builder->built.count; i++)
        if (builder->built.origins[i].id != TRACE_NULL_ID)
            *slot_for(builder, builder->built.origins[i].id) = i + 1;
}

/* Why an operation of this kind cannot follow `last`, the previous one on its id; or NULL. */
static char *objection(const trace *t, op_kind kind, uint32_t last)
{
    bool freed = t->ops[last].kind == OP_FREE;
    op_origin at = t->origins[last];
    if (kind == OP_ALLOC && !freed && t->ops[last].size > 0)
        return text_format("id %" PRIu32 " is allocated while still live (from line %" PRIu32 ")",
                           at.id, at.line);
    if (kind == OP_FREE && freed && t->ops[last].from != FROM_NULL)
        return text_format("double free of id %" PRIu32 " (already freed on line %" PRIu32 ")",
                           at.id, at.line);
    if (kind == OP_REALLOC && freed && t->ops[last].from != FROM_NULL)
        return text_format("realloc of id %" PRIu32 ", which was freed on line %" PRIu32, at.id,
                           at.line);
    return NULL;
}

char *trace_add(trace_builder *builder, op_kind kind, uint32_t id, uint64_t size, uint32_t line)
{
    trace *t = &builder->built;
    if (t->count == TRACE_MAX_OPS)
        return text_format("more than the limit of %s operations", text_grouped(t->count).text);
    trace_op op = {.size = kind == OP_FREE ? 0 : size,
                   .from = FROM_NULL,
                   .kind = (uint16_t)kind,
                   .seed = (uint16_t)((scatter(t->count) & 0xff00) | (id & 0xff))};
    if (id != TRACE_NULL_ID) {
        if (builder->ids >= builder->slots / 2)
            grow_table(builder);
        uint32_t *slot = slot_for(builder, id);
        char *problem = *slot ? objection(t, kind, *slot - 1) : NULL;
        if (problem)
            return problem;
        if (*slot && kind != OP_ALLOC && t->ops[*slot - 1].kind != OP_FREE) {
            op.from = *slot - 1;
            op.seed = t->ops[op.from].seed;
            builder->live_payload -= t->ops[op.from].size;
        }
        builder->ids += !*slot;
        *slot = t->count + 1;
    }
    if (__builtin_add_overflow(builder->live_payload, op.size, &builder->live_payload))
        t->peak_payload = UINT64_MAX;
    if (builder->live_payload > t->peak_payload) {
        t->peak_payload = builder->live_payload;
        t->peak_op = t->count;
    }
    t->ops = must_grow(t->ops, t->count, sizeof *t->ops);
    t->origins = must_grow(t->origins, t->count, sizeof *t->origins);
    t->ops[t->count] = op;
    t->origins[t->count++] = (op_origin){.line = line, .id = id};
    return NULL;
}

trace trace_finish(trace_builder *builder, const char *path)
{
    trace t = builder->built;
    free(builder->latest);
    *builder = (trace_builder){0};
    for (uint32_t i = 0; i < t.count; i++)
        if (t.ops[i].from == FROM_NULL)
            t.ops[i].from = t.count;
    t.path = text_copy(path);
    t.weight = WEIGHT_BOTH;
    return t;
}

void trace_free(trace *t)
{
    free(t->path);
    free(t->ops);
    free(t->origins);
    *t = (trace){0};
}

uint32_t *trace_block_ends(const trace *t)
{
    uint32_t *ends = must_calloc((size_t)t->count + 1, sizeof *ends);
    for (uint32_t i = 0; i < t->count; i++) {
        ends[i] = t->count;
        ends[t->ops[i].from] = i;
    }
    return ends;
}

uint64_t trace_least_heap(const trace *t, uint32_t alignment)
{
    if (t->peak_payload > UINT64_MAX / 2)
        return UINT64_MAX;
    uint64_t mask = alignment - 1, live = 0, peak = 0;
    for (uint32_t i = 0; i < t->count; i++) {
        live += ((t->ops[i].size + mask) & ~mask) - ((trace_old_size(t, i) + mask) & ~mask);
        peak = live > peak ? live : peak;
    }
    return peak;
}

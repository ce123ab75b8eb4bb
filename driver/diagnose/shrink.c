/*
 * Delta debugging: try a smaller script, and keep it if it still shows the same thing. Whole blocks
 * go first, then single operations; then blocks are fused and sizes lowered, which often frees
 * more to go. Any subset of a script is made valid by dropping what depends on what was dropped.
 */
#include "driver/diagnose/shrink.h"

#include <stdlib.h>
#include <string.h>

#include "driver/base/fatal.h"
#include "driver/base/progress.h"
#include "driver/os/tool.h"

/* Scripts this short are worth the searches whose cost is quadratic. */
enum { SHORT_SCRIPT = 40 };

/* A script longer than this is worth so many guesses in a row. */
enum { SHORT_ENOUGH = 8, GUESSES = 500 };

/* Three times this is more than the heap. */
static const double INFLATED_SHARE = 0.35;

typedef struct {
    uint64_t size;
    uint32_t block; /* the same from an allocation, through its reallocs, to its free */
    op_kind kind;
    bool of_null;
} step;

typedef struct {
    step *steps;
    uint32_t count, blocks;
} script;

typedef struct {
    const shrink_goal *goal;
    uint32_t original_count;
    script best;
    unsigned attempts;
    double deadline;
    uint64_t random;
} search;

static bool may_go_on(const search *s)
{
    return s->attempts < s->goal->attempts && tool_clock() < s->deadline;
}

/* The first `count` operations, with the blocks numbered in order. */
static script script_of(const trace *t, uint32_t count)
{
    script s = {must_calloc(count, sizeof(step)), count, 0};
    for (uint32_t i = 0; i < count; i++) {
        trace_op op = t->ops[i];
        bool fresh = op.from == t->count;
        s.steps[i] = (step){op.size, fresh ? s.blocks++ : s.steps[op.from].block, (op_kind)op.kind,
                            fresh && op.kind != OP_ALLOC};
    }
    return s;
}

/* `dropped` is NULL, or has a flag for each step. */
static trace trace_of(const script *s, const bool *dropped, const char *path)
{
    trace_builder builder = {0};
    uint32_t *ids = must_calloc(s->blocks, sizeof *ids), id_count = 0; /* 0 until allocated */
    for (uint32_t i = 0; i < s->count; i++) {
        step next = s->steps[i];
        bool unborn = ids[next.block] == 0;
        if ((dropped && dropped[i]) || (unborn && next.kind == OP_FREE && !next.of_null))
            continue;
        if (unborn && next.kind == OP_REALLOC && !next.of_null)
            next.kind = OP_ALLOC;
        if (unborn && next.kind != OP_FREE)
            ids[next.block] = ++id_count;
        uint32_t id = ids[next.block] ? trace_portable_id(ids[next.block] - 1) : TRACE_NULL_ID;
        free(trace_add(&builder, next.kind, id, next.size, TRACE_FIRST_LINE + builder.built.count));
    }
    free(ids);
    return trace_finish(&builder, path);
}

/* Replaces the best script if the candidate shows what is wanted. */
static bool try_as_is(search *s, const script *candidate, const bool *dropped)
{
    const course *c = s->goal->course;
    trace t = trace_of(candidate, dropped, "candidate");
    uint32_t needed = 0;
    if (t.count > 0 && trace_least_heap(&t, (uint32_t)c->alignment) <= c->heap && may_go_on(s)) {
        s->attempts++;
        needed = s->goal->shows(s->goal->context, &t);
    }
    if (needed > 0) {
        free(s->best.steps);
        s->best = script_of(&t, needed);
    }
    if (needed > 0 && !s->goal->quiet)
        progress_show("shrinking, operations left", needed, s->original_count, "");
    trace_free(&t);
    return needed > 0;
}

/*
 * A script that runs out of memory has no bytes to spare, so any cut would save it. Larger blocks
 * make up for fewer: they grow until the live ones take a share of the heap that any sound
 * allocator can still hold.
 */
static bool try_inflated(search *s, const script *candidate, const bool *dropped)
{
    trace t = trace_of(candidate, dropped, "candidate");
    double factor = INFLATED_SHARE * (double)s->goal->course->heap / (double)(t.peak_payload + 1);
    script inflated = script_of(&t, t.count);
    for (uint32_t i = 0; i < inflated.count; i++)
        inflated.steps[i].size = (uint64_t)((double)inflated.steps[i].size * factor);
    bool kept = factor > 1 && try_as_is(s, &inflated, NULL);
    free(inflated.steps);
    trace_free(&t);
    return kept;
}

static bool try_script(search *s, const script *candidate, const bool *dropped)
{
    return (s->goal->needs_full_heap && try_inflated(s, candidate, dropped)) ||
           try_as_is(s, candidate, dropped);
}

typedef enum { CUT_BLOCKS, CUT_STEPS, FUSE_BLOCKS } cut_kind;

/* Takes out the blocks or steps in [from, to). Fusing gives the first block their total size. */
static bool try_cut(search *s, cut_kind kind, uint32_t from, uint32_t to)
{
    script candidate = s->best;
    candidate.steps = must_calloc(candidate.count, sizeof(step));
    memcpy(candidate.steps, s->best.steps, candidate.count * sizeof(step));
    bool *dropped = must_calloc(candidate.count, sizeof *dropped), any = false;
    step *heir = NULL;
    for (uint32_t i = 0; i < candidate.count; i++) {
        step *each = &candidate.steps[i];
        uint32_t unit = kind == CUT_STEPS ? i : each->block;
        dropped[i] = unit >= from + (kind == FUSE_BLOCKS) && unit < to;
        any |= dropped[i];
        if (kind == FUSE_BLOCKS && unit == from && !heir && each->kind != OP_FREE)
            heir = each;
        if (dropped[i] && heir && each->kind == OP_ALLOC)
            heir->size += each->size;
    }
    bool kept = any && try_script(s, &candidate, dropped);
    free(dropped);
    free(candidate.steps);
    return kept;
}

static uint32_t unit_count(const search *s, cut_kind kind)
{
    return kind == CUT_STEPS ? s->best.count : s->best.blocks;
}

static void cut_in_chunks(search *s, cut_kind kind, uint32_t smallest_chunk)
{
    uint32_t chunk = unit_count(s, kind);
    while (chunk > smallest_chunk && may_go_on(s)) {
        chunk = ((chunk < unit_count(s, kind) ? chunk : unit_count(s, kind)) + 1) / 2;
        for (uint32_t from = 0; from < unit_count(s, kind) && may_go_on(s);)
            if (!try_cut(s, kind, from, from + chunk))
                from += chunk;
    }
}

/* Two blocks may be needless together, though the layout needs either if the other stays. */
static void cut_pairs(search *s)
{
    for (uint32_t first = 0; first < s->best.blocks; first++) {
        for (uint32_t second = first + 2; second < s->best.blocks; second++) {
            bool dropped[SHORT_SCRIPT];
            for (uint32_t i = 0; i < s->best.count; i++)
                dropped[i] = s->best.steps[i].block == first || s->best.steps[i].block == second;
            try_script(s, &s->best, dropped);
        }
    }
}

static bool try_size(search *s, uint32_t index, uint64_t size)
{
    uint64_t was = s->best.steps[index].size;
    if (size == 0 || size >= was)
        return false;
    s->best.steps[index].size = size;
    if (try_as_is(s, &s->best, NULL))
        return true;
    s->best.steps[index].size = was;
    return false;
}

static void lower_sizes(search *s)
{
    for (uint32_t i = 0; i < s->best.count; i++) {
        for (uint64_t size = 8; i < s->best.count && size < s->best.steps[i].size; size *= 2)
            try_size(s, i, size);
        if (i < s->best.count)
            try_size(s, i, s->best.steps[i].size / 8 * 8);
    }
}

static uint32_t draw(search *s, uint32_t limit)
{
    s->random = s->random * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (uint32_t)(s->random >> 33) % limit;
}

/*
 * A bug that needs sizes to coincide defeats every single cut, since each one upsets the others.
 * Among a few small sizes coincidences are common, so guess: drop some steps and redraw the rest.
 */
static void guess(search *s)
{
    for (unsigned misses = 0; misses < GUESSES && s->best.count > SHORT_ENOUGH && may_go_on(s);
         misses++) {
        step steps[SHORT_SCRIPT];
        bool dropped[SHORT_SCRIPT] = {0};
        script candidate = {steps, s->best.count, s->best.blocks};
        uint32_t range = 4U << draw(s, 3);
        for (uint32_t i = 0; i < candidate.count; i++) {
            steps[i] = s->best.steps[i];
            if (steps[i].size > 0)
                steps[i].size = 8 * (1 + (uint64_t)draw(s, range));
        }
        for (uint32_t cuts = 1 + draw(s, candidate.count / 2); cuts > 0; cuts--)
            dropped[draw(s, candidate.count)] = true;
        if (try_as_is(s, &candidate, dropped))
            misses = 0;
    }
}

static void minimize(search *s)
{
    /* Coarse cuts of every kind come before fine ones, which cost a replay for each unit. */
    for (uint32_t before = UINT32_MAX, pieces = 16;
         s->best.count < before || pieces / 4 < before;) {
        pieces *= s->best.count < before || pieces > TRACE_MAX_OPS ? 1 : 4;
        before = s->best.count;
        cut_in_chunks(s, CUT_BLOCKS, s->best.blocks / pieces + 1);
        cut_in_chunks(s, FUSE_BLOCKS, s->best.blocks / pieces + 2);
        cut_in_chunks(s, CUT_STEPS, s->best.count / pieces + 1);
        if (s->best.count == before && s->best.count <= SHORT_SCRIPT && pieces > before) {
            cut_pairs(s);
            lower_sizes(s);
            cut_in_chunks(s, CUT_BLOCKS, 1);
            cut_in_chunks(s, CUT_STEPS, 1);
            guess(s);
            if (s->best.count == before)
                return;
        }
        if (!may_go_on(s))
            return;
    }
}

bool shrink_towards(const shrink_goal *goal, const trace *t, uint32_t count, const char *path,
                    shrunk_trace *outcome)
{
    search s = {goal, count, script_of(t, count), .deadline = tool_clock() + goal->seconds};
    bool shows = try_script(&s, &s.best, NULL);
    if (shows) {
        minimize(&s);
        *outcome = (shrunk_trace){trace_of(&s.best, NULL, path), s.attempts, !may_go_on(&s)};
    }
    if (!goal->quiet)
        progress_clear();
    free(s.best.steps);
    return shows;
}

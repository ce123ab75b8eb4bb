#include "driver/study/inspection.h"

#include <stdlib.h>

#include "driver/base/fatal.h"

/* A large heap is checked only now and then; a second replay can then find the very call. */
enum { BLOCKS_PER_CALL = 96, EXACT_CALLS = 50 };

/* A rule that is broken this often, and never to any effect, is not one of the design's. */
enum { MOST_OPENINGS = 500 };

static const double OTHER_BREACH_SHARE = 0.7;

const heap_walk *inspection_heap_before(const inspection *in)
{
    uint32_t before = in->mirror.op - 1;
    const heap_walk *w = in->walked_op == before    ? &in->walk
                         : in->earlier_op == before ? &in->earlier_walk
                                                    : NULL;
    return w && w->whole && inspection_follows_layout(in) ? w : NULL;
}

void inspection_note(inspection *in, const breach *b)
{
    if (inspection_has_now(in, b->facts.rule))
        return;
    in->rules_now |= 1U << b->facts.rule;
    in->now[b->facts.rule] = *b;
    in->now[b->facts.rule].call = in->call_count;
    if (inspection_follows_layout(in) && b->facts.rule < RULE_LEAK)
        in->now[b->facts.rule].sound_op =
            in->walked_op == in->mirror.op ? in->earlier_op : in->walked_op;
}

void inspection_suspect_opening(const inspection *in, breach *b, double weight)
{
    for (uint32_t i = 0; i < in->opening_count; i++)
        breach_suspect_itself(b, in->opening[i], weight * (1 - 0.05 * i));
}

bool inspection_is_news(inspection *in, heap_rule rule, uint64_t word)
{
    for (unsigned i = 0; i < in->open_count; i++) {
        const breach_facts *facts = &in->open[i].breach.facts;
        if (facts->rule == rule && facts->word == word) {
            in->open[i].still_there = true;
            return false;
        }
    }
    return in->open_count < MAX_OPEN && in->times_opened[rule] < MOST_OPENINGS;
}

void inspection_open(inspection *in, const breach *b)
{
    inspection_note(in, b);
    in->times_opened[b->facts.rule]++;
    struct open_breach *opened = &in->open[in->open_count++];
    *opened = (struct open_breach){*b, true};
    opened->breach.call = in->call_count;
    opened->breach.sound_op = in->earlier_op;
}

static void close_mended(inspection *in)
{
    unsigned kept = 0;
    for (unsigned i = 0; i < in->open_count; i++)
        if (in->open[i].still_there && kept++ != i)
            in->open[kept - 1] = in->open[i];
    in->open_count = kept;
}

static void keep_call(inspection *in)
{
    const heap_mirror *m = &in->mirror;
    in->calls = must_grow(in->calls, in->call_count, sizeof *in->calls);
    in->calls[in->call_count++] = (kept_call){m->op, in->site_count, m->ran_count};
    for (uint32_t i = 0; i < m->ran_count; i++) {
        in->sites = must_grow(in->sites, in->site_count, sizeof *in->sites);
        in->sites[in->site_count++] = m->ran[i];
    }
}

/* Keeps the call's sites if a breach that is kept will need them. */
static void finish_call(inspection *in, bool is_last)
{
    bool needed =
        is_last || in->keeps_every_call ||
        (in->open_count > 0 && in->open[in->open_count - 1].breach.call == in->call_count) ||
        (in->careless.facts.rule && in->careless.facts.op == in->mirror.op);
    for (int rule = 0; rule < RULE_COUNT && in->rules_now >> rule != 0; rule++) {
        if (inspection_has_now(in, (heap_rule)rule) && !in->first[rule].facts.rule) {
            in->first[rule] = in->now[rule];
            needed = true;
        }
    }
    if (needed)
        keep_call(in);
}

static void on_call(void *context, heap_mirror *m)
{
    inspection *in = context;
    (void)m;
    in->rules_now = in->opening_count = 0;
    in->has_stored = in->was_refused = false;
    in->growth.facts.rule = RULE_NONE;
    in->furthest_store = in->lowest_store = in->last_copy = in->bounds = (call_step){0};
}

static void on_step(void *context, heap_mirror *m, const call_step *step)
{
    inspection *in = context;
    if (step->kind == EVENT_REACH && m->step_count == in->opening_count + 1 &&
        in->opening_count < MAX_OPENING)
        in->opening[in->opening_count++] = mirror_frame(m, step);
    for (unsigned i = 0; i < in->open_count && step->kind >= EVENT_LOAD; i++) {
        struct open_breach *each = &in->open[i];
        if (each->breach.facts.word - step->address >= step->size || !each->still_there)
            continue;
        each->still_there = step->kind == EVENT_LOAD;
        if (step->kind == EVENT_LOAD && inspection_follows_layout(in)) {
            in->harm = each->breach;
            in->harm_was_read = m->stopped = true;
            return;
        }
    }
    deeds_check_step(in, step);
}

static bool is_due(const inspection *in)
{
    uint32_t op = in->mirror.op;
    return op - in->walked_op > in->walk.count / BLOCKS_PER_CALL ||
           op + 1 == in->mirror.trace->count ||
           (in->failure && in->failure->op - op < EXACT_CALLS) ||
           (op + 1 >= in->exact_from && op <= in->exact_to);
}

static bool is_sure(const inspection *in, heap_rule rule)
{
    switch (rule) {
    case RULE_ARRAY_OVERRUN:
    case RULE_LIVE_LOST:
    case RULE_LIVE_FREE:
    case RULE_LIVE_SMALL:
        return true;
    case RULE_TILING:
    case RULE_PAYLOAD_STORE:
    case RULE_STRAY_STORE:
        return !in->is_sound;
    default:
        return in->known->relies_on[rule];
    }
}

static void on_return(void *context, heap_mirror *m)
{
    inspection *in = context;
    if (inspection_follows_layout(in) && is_due(in)) {
        heap_walk spare = in->earlier_walk;
        in->earlier_walk = in->walk;
        in->earlier_op = in->walked_op;
        in->walk = spare;
        in->walked_op = m->op;
        for (unsigned i = 0; i < in->open_count; i++)
            in->open[i].still_there = false;
        walk_heap(&in->walk, &in->known->layout, m);
        rules_check_heap(in);
        close_mended(in);
    }
    deeds_check_call(in);
    shortage_check_heap(in);
    for (int rule = 0; rule < RULE_COUNT && !m->stopped; rule++) {
        if (inspection_has_now(in, (heap_rule)rule) && is_sure(in, (heap_rule)rule)) {
            in->harm = in->now[rule];
            m->stopped = true;
        }
    }
    in->reached_failure = in->failure && in->failure->op == m->op;
    m->stopped |= in->reached_failure || in->sure_waste.facts.rule;
    if (!m->stopped)
        finish_call(in, false);
}

inspection *inspection_begin(traced_program *p, const design *known, const trace *t, int64_t budget)
{
    inspection *in = must_calloc(1, sizeof *in);
    in->known = known;
    in->walked_op = OP_NONE;
    in->earlier_op = OP_NONE - 1;
    mirror_begin(&in->mirror, p, t, (mirror_watcher){in, on_call, on_step, NULL, on_return},
                 budget);
    return in;
}

void inspection_free(inspection *in)
{
    if (!in)
        return;
    mirror_end(&in->mirror);
    walk_free(&in->walk);
    walk_free(&in->earlier_walk);
    tally_free(&in->dirty_sites);
    free(in->calls);
    free(in->sites);
    free(in);
}

/* The first that the last call broke, with the leads of the others. */
static verdict verdict_on_last_call(const inspection *in)
{
    verdict v = {0};
    for (int rule = RULE_NONE + 1; rule <= RULE_FAILING_CALL; rule++) {
        const breach *b = &in->now[rule];
        if (!inspection_has_now(in, (heap_rule)rule))
            continue;
        if (!v.main.facts.rule) {
            v.main = *b;
            continue;
        }
        bool shows_harm = rule == RULE_BAD_POINTER || rule == (int)in->harm.facts.rule;
        if (shows_harm && !v.aside.rule)
            v.aside = b->facts;
        if (b->sound_op + 2 < v.main.sound_op + 2)
            v.main.sound_op = b->sound_op;
        for (unsigned i = 0; i < b->lead_count && rule != RULE_FAILING_CALL; i++)
            breach_suspect(&v.main, b->leads[i].frame, b->leads[i].weight * OTHER_BREACH_SHARE);
    }
    return v;
}

static const breach *earlier_of(const breach *a, const breach *b)
{
    return !a->facts.rule || (b->facts.rule && b->facts.op + 1 < a->facts.op + 1) ? b : a;
}

/* What may have led to a failure, if the failing call shows nothing but the failure. */
static const breach *earlier_suspect(const inspection *in, failure_kind circumstance)
{
    const breach *dirty =
        earlier_of(&in->first[RULE_UNWRITTEN_READ], &in->first[RULE_PAYLOAD_READ]);
    if (circumstance == FAIL_UNINITIALIZED)
        return in->first[RULE_UNWRITTEN_READ].facts.rule ? &in->first[RULE_UNWRITTEN_READ]
               : dirty->facts.rule                       ? dirty
                                                         : &in->careless;
    for (unsigned i = 0; i < in->open_count; i++)
        if (in->open[i].breach.facts.rule != RULE_UNLISTED && inspection_follows_layout(in))
            return &in->open[i].breach;
    return dirty;
}

verdict inspection_verdict(inspection *in, const finding *found, failure_kind circumstance)
{
    heap_mirror *m = &in->mirror;
    found = in->reached_failure ? in->failure : found;
    bool failed = m->looping || in->reached_failure || (found->kind != FAIL_NONE && !m->stopped);
    bool is_last_call = m->in_call || m->stopped || found->op == m->op;
    if (m->op == OP_NONE)
        return (verdict){0};
    if (failed && !in->harm.facts.rule && is_last_call)
        deeds_check_failure(in, found);
    finish_call(in, true);
    for (int rule = 0; rule < RULE_COUNT; rule++)
        in->now[rule].call = in->call_count - 1;

    if (circumstance == FAIL_STALE_STATE && in->first[RULE_STALE_VARIABLE].facts.rule)
        return (verdict){.main = in->first[RULE_STALE_VARIABLE]};
    if (in->harm.facts.rule && (in->harm.facts.op != m->op || in->is_sound))
        return (verdict){.main = in->harm};
    if (in->harm.facts.rule)
        return verdict_on_last_call(in);
    if (in->was_refused || (in->is_short_of_memory && m->budget < 0)) {
        verdict v = {.main = shortage_verdict(in)};
        if (v.main.facts.rule)
            return v;
    }
    if (!failed)
        return (verdict){0};
    verdict v = verdict_on_last_call(in);
    const breach *earlier = earlier_suspect(in, circumstance);
    bool says_little = !v.main.facts.rule || v.main.facts.rule >= RULE_BAD_POINTER;
    if (says_little && earlier->facts.rule && (found->kind != FAIL_NULL || circumstance))
        return (verdict){*earlier,
                         v.main.facts.rule == RULE_BAD_POINTER ? v.main.facts : (breach_facts){0}};
    return v;
}

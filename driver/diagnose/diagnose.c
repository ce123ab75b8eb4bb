#include "driver/diagnose/diagnose.h"

#include <math.h>
#include <string.h>

/* The CPU seconds that a call gets in a diagnostic replay, unless the failed replay was slow. */
static const double LEAST_PATIENCE = 0.1;

static damage damage_in(const finding *found)
{
    const runner_report *report = &found->reply.report;
    return (damage){.kind = failure_is_damage(found->kind) ? found->kind : FAIL_NONE,
                    .block = report->block,
                    .offset = report->offset,
                    .expected = report->expected,
                    .found = report->found,
                    .op = found->kind == FAIL_REALLOC ? found->op : OP_NONE};
}

static code_trail trail_in(const trial *t, const call_stack *stack)
{
    text_list readable = build_readable(t->build);
    code_trail trail = symbolize_stack(t->build->executable, &readable, stack);
    text_list_free(&readable);
    return trail;
}

static code_trail trail_of(const trial *t, const finding *found)
{
    static const call_stack NO_STACK = {.depth = 0};
    bool has_stack = found->misplaced.kind == FAIL_NONE;
    return trail_in(t, has_stack ? &found->reply.report.stack : &NO_STACK);
}

diagnosis diagnose_finding(const trial *t, const finding *found)
{
    return (diagnosis){.trail = trail_of(t, found), .damage = damage_in(found)};
}

static runner_request *last_pass(replay_plan *plan)
{
    return &plan->passes[plan->count - 1];
}

static failure_kind find_cause(const trial *t, replay_plan *plan, failure_kind symptom)
{
    replay_plan alone = {{*last_pass(plan)}, 1};
    if (plan->count > 1 && replay_passes(t, &alone))
        return FAIL_STALE_STATE;
    /* On a heap of zeros, a stray zero outside it would go unseen. */
    if (!t->settings->strict || symptom == FAIL_GUARD)
        return FAIL_NONE;
    alone.passes[0].checks &= ~(uint32_t)CHECK_GARBAGE;
    return replay_passes(t, &alone) ? FAIL_UNINITIALIZED : FAIL_NONE;
}

static int64_t offset_of(const finding *found, uint32_t block)
{
    return (int64_t)(found->log.addresses[block] - found->log.heap_start);
}

static runner_reply watch(const trial *t, replay_plan plan, watch_mode mode, uint32_t op)
{
    last_pass(&plan)->watch = mode;
    last_pass(&plan)->watch_op = op;
    replay r = replay_run(t, &plan);
    runner_reply reply = r.found.reply;
    if (r.passes < plan.count)
        reply.report = (runner_report){0};
    replay_free(&r);
    return reply;
}

/* A store over the copied byte; else one over the original before the copy; else the copy. */
static void blame_in_realloc(const trial *t, const watched_byte *bytes, damage *d)
{
    const watched_byte *damaged = &bytes[WATCH_DAMAGED], *original = &bytes[WATCH_ORIGINAL];
    const watched_byte *copied = &bytes[WATCH_COPIED], *culprit = copied;
    if (damaged->spoiled)
        culprit = damaged;
    else if (original->spoiled && (original->stored < copied->stored || !copied->stored))
        culprit = original;
    d->never_copied = !damaged->spoiled &&
                      (!copied->stored ||
                       (culprit == copied &&
                        (!damaged->stored || damaged->stack.frames[0] != copied->stack.frames[0])));
    d->trail = trail_in(t, &culprit->stack);

    /* With no copy at all, freeing the original is innocent; a copy in the wrong direction is not.
     */
    if (d->never_copied && culprit == original && d->trail.count > 0 &&
        !strstr(d->trail.places[0].function, "realloc"))
        code_trail_free(&d->trail);
}

/* Finds the operation that changed the byte, then replays that one with the page protected. */
static damage trace_damage(const trial *t, replay_plan plan, const finding *found)
{
    damage d = damage_in(found);
    runner_request *pass = last_pass(&plan);
    int64_t original = d.offset + (d.kind == FAIL_GUARD ? 0 : offset_of(found, d.block));
    pass->watch_offsets[WATCH_DAMAGED] = original;
    pass->watch_count = 1;
    pass->watch_value = d.expected;

    runner_report seen =
        watch(t, plan, WATCH_FIND_OP, d.kind == FAIL_GUARD ? OP_INIT : d.block).report;
    bool changed =
        seen.stop == STOP_WATCHED || (seen.stop == STOP_GUARD && seen.op != t->trace->count);
    if (changed && seen.op != d.op) {
        d.op = seen.op;
        d.kind = d.kind == FAIL_GUARD ? FAIL_GUARD : FAIL_PAYLOAD; /* realloc only copied it */
    }
    if (d.op == OP_NONE)
        return d;
    if (d.kind == FAIL_REALLOC) {
        int64_t moved = offset_of(found, d.op);
        uint64_t old_size = t->trace->ops[d.block].size, new_size = t->trace->ops[d.op].size;
        int64_t middle = (int64_t)(old_size < new_size ? old_size : new_size) / 2;
        pass->watch_offsets[WATCH_DAMAGED] = moved + d.offset;
        pass->watch_offsets[WATCH_ORIGINAL] = original;
        pass->watch_offsets[WATCH_COPIED] = moved + (d.offset > 0 ? d.offset - 1 : middle);
        pass->watch_count = WATCH_BYTES;
    }

    seen = watch(t, plan, WATCH_FIND_STORE, d.op).report;
    if (d.kind == FAIL_REALLOC && seen.stop == STOP_WATCHED)
        blame_in_realloc(t, seen.watched, &d);
    else
        d.trail = trail_in(t, &seen.watched[WATCH_DAMAGED].stack);
    return d;
}

/* A crash or a wrong address often follows damage that nothing had looked at yet. */
static damage earlier_damage(const trial *t, replay_plan plan, uint32_t op)
{
    last_pass(&plan)->audit_op = op;
    replay audit = replay_run(t, &plan);
    finding found = audit.found;
    if (found.misplaced.kind != FAIL_NONE && found.reply.report.op == op)
        found.kind = found.reply.report.stop == STOP_PAYLOAD ? FAIL_PAYLOAD
                     : found.reply.report.stop == STOP_GUARD ? FAIL_GUARD
                                                             : FAIL_NONE;
    damage d = failure_is_damage(found.kind) && audit.passes == plan.count
                   ? trace_damage(t, plan, &found)
                   : (damage){0};
    replay_free(&audit);
    return d;
}

static void locate(const trial *t, const replay_plan *plan, const finding *found, diagnosis *why)
{
    why->trail = trail_of(t, found);
    why->damage = failure_is_damage(found->kind) ? trace_damage(t, *plan, found)
                                                 : earlier_damage(t, *plan, found->op);
}

static bool build_exact(diagnoser *d, const trial *t)
{
    if (!d->exact.request.allocator) {
        build_request request = t->build->request;
        request.mode = BUILD_DEBUG;
        d->exact = build_make(&request);
    }
    return d->exact.status == BUILD_DONE;
}

static bool locate_exactly(diagnoser *d, const trial *t, const replay_plan *plan,
                           const finding *found, diagnosis *why)
{
    if (!build_exact(d, t))
        return false;
    trial exact = *t;
    exact.build = &d->exact;
    replay again = replay_run(&exact, plan);
    bool same = again.passes == plan->count && again.found.kind == found->kind &&
                again.found.op == found->op;
    if (same)
        locate(&exact, plan, &again.found, why);
    replay_free(&again);
    return same;
}

static bool passes_with_plain_payloads(const trial *t, replay_plan plan)
{
    for (size_t i = 0; i < plan.count; i++)
        plan.passes[i].checks &= ~(uint32_t)CHECK_POSITION;
    return replay_passes(t, &plan);
}

bool diagnose_is_costly(const trial *t, const finding *found)
{
    bool limited = found->kind == found->reply.limit;
    return t->settings->undiagnosed ||
           (limited && (found->kind != FAIL_HANG || found->reply.asleep));
}

/* Under other conditions the same bug may well loop, and should not be waited for long. */
static trial impatient(const trial *t, const finding *found)
{
    trial again = *t;
    double patience = fmax(LEAST_PATIENCE, found->reply.limit ? 0 : 3 * found->reply.seconds);
    again.patience = t->patience > 0 ? fmin(t->patience, patience) : patience;
    return again;
}

static replay_plan plan_that_failed(const trial *t, const replay *failed)
{
    replay_plan plan = replay_plan_for(t);
    plan.count = failed->passes;
    return plan;
}

diagnosis diagnose_replay(diagnoser *d, const trial *t, const replay *failed)
{
    const finding *found = &failed->found;
    if (diagnose_is_costly(t, found))
        return diagnose_finding(t, found);
    trial again = impatient(t, found);
    replay_plan plan = plan_that_failed(t, failed);
    diagnosis why = {.cause = find_cause(&again, &plan, found->kind)};
    if (!locate_exactly(d, &again, &plan, found, &why))
        locate(&again, &plan, found, &why);
    return why;
}

void diagnose_against_stock(const trial *t, const replay *failed, diagnosis *why)
{
    if (diagnose_is_costly(t, &failed->found))
        return;
    trial again = impatient(t, &failed->found);
    why->stock_passes = t->settings->strict && replay_passes_stock(&again) ? ANSWER_YES : ANSWER_NO;
    why->reads_payloads = why->stock_passes == ANSWER_YES && !why->cause && !why->damage.kind &&
                          passes_with_plain_payloads(&again, plan_that_failed(t, failed));
}

void diagnosis_free(diagnosis *why)
{
    code_trail_free(&why->trail);
    code_trail_free(&why->damage.trail);
}

void diagnoser_free(diagnoser *d)
{
    build_free(&d->exact);
    cause_finder_free(&d->causes);
}

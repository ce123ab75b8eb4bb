#include "driver/judge/suite_check.h"

#include "driver/base/progress.h"
#include "driver/diagnose/marking.h"
#include "driver/judge/calloc_check.h"

/* An allocator that has hung once gets this long for a call, unless --timeout says otherwise. */
static const double PATIENCE_AFTER_HANG = 0.25;

static trial trial_of(const suite_check *c, size_t index)
{
    return (trial){c->settings, &c->entry.build, &c->entry.suite->traces[index], c->patience};
}

static void record_replay(suite_check *c, size_t index, replay *r)
{
    const trace *t = &c->entry.suite->traces[index];
    trace_result *outcome = &c->entry.result.traces[index];
    outcome->valid = r->found.kind == FAIL_NONE;
    outcome->printed = text_copy(r->printed);
    if (outcome->valid) {
        outcome->heap = r->largest_heap;
        outcome->util = outcome->heap ? (double)outcome->peak_payload / (double)outcome->heap : 0;
        outcome->repeatable = r->repeatable;
        outcome->checker_spared = r->checker_spared;
        const heap_log *log = &r->found.log;
        uint32_t last_growth = log->growth_count ? log->growths[log->growth_count - 1].op : OP_INIT;
        outcome->grew_late = last_growth != OP_INIT && last_growth > 0;
        outcome->digest = r->first_digest;
        trial measured = trial_of(c, index);
        r->found.log.heap_size = replay_heap_used(&measured, &r->found);
        outcome->waste = heap_waste_of(t, &r->found.log, (uint32_t)c->settings->course->alignment);
    }
    const failure *f = &outcome->error;
    map_fault fault = {f->op, r->found.op, f->victim, f->symptom == FAIL_OVERLAP};
    if (c->settings->map_cells)
        outcome->map =
            heap_map_make(t, &r->found.log, outcome->valid ? NULL : &fault, c->settings->map_cells);
    replay_free(r);
}

/*
 * Many checkers are written to be called by hand: they print the whole heap, or, since no stock
 * driver calls mm_check, have never met an empty one. That is no fault of the allocator.
 */
static bool drop_unfit_checker(build *b, const finding *found)
{
    uint32_t kind = found->reply.report.in_checker - 1;
    bool crashed = kind == OWN_MM_CHECK && found->kind == FAIL_CRASH && found->op == OP_INIT;
    if (kind >= OWN_CHECKER_COUNT || b->checkers[kind].state != OWN_CALLED ||
        (found->kind != FAIL_OUTPUT && !crashed))
        return false;
    b->checkers[kind].state = crashed ? OWN_CRASHES : OWN_FLOODS;
    b->setup_flags = own_checker_flags(b->setup_flags, b->checkers);
    return true;
}

/* Records a replay that passes, and returns none. One that fails is the caller's to free. */
static replay check_trace(suite_check *c, size_t index, double patience)
{
    const result *r = &c->entry.result;
    if (!c->settings->quiet)
        progress_show("checking", index + 1, r->trace_count, r->allocator);
    trial t = trial_of(c, index);
    t.patience = patience;
    replay_plan plan = replay_plan_for(&t);
    replay next = replay_run(&t, &plan);
    for (; drop_unfit_checker(&c->entry.build, &next.found); next = replay_run(&t, &plan))
        replay_free(&next);
    if (next.found.kind == FAIL_NONE) {
        c->entry.build.checkers[OWN_MM_CHECK].says_zero |= next.found.reply.report.code == 1;
        record_replay(c, index, &next);
    }
    return next;
}

bool suite_check_passes(suite_check *c)
{
    const result *r = &c->entry.result;
    while (c->checked < r->trace_count && !c->failed.process) {
        if (!r->traces[c->checked].valid)
            c->failed = check_trace(c, c->checked, c->patience);
        c->checked += !c->failed.process;
    }
    if (result_passed(r) && !c->has_tried_calloc) {
        c->has_tried_calloc = true;
        calloc_check(c->settings, &c->entry);
    }
    return result_passed(r);
}

void suite_check_diagnose(suite_check *c)
{
    if (!c->failed.process)
        return;
    trial t = trial_of(c, c->checked);
    entry_fail(&c->entry, c->checked, evidence_of_replay(&c->diagnoser, &t, &c->failed));
    if (c->failed.found.reply.limit == FAIL_HANG && c->settings->timeout == 0)
        c->patience = PATIENCE_AFTER_HANG;
    record_replay(c, c->checked++, &c->failed);
}

void suite_check_inspect(suite_check *c)
{
    result *r = &c->entry.result;
    for (size_t i = 0; i < r->trace_count; i++) {
        if (!c->settings->quiet)
            progress_show("inspecting", i + 1, r->trace_count, r->allocator);
        trial t = trial_of(c, i);
        evidence *against = r->traces[i].valid ? evidence_of_inspection(&c->diagnoser, &t) : NULL;
        if (against)
            entry_fail(&c->entry, i, against);
    }
    c->entry.inspected = cause_finder_reach(&c->diagnoser.causes);
}

void suite_check_mark(suite_check *c)
{
    trial t = trial_of(c, 0);
    c->entry.result.checker = marking_of_checker(&c->diagnoser.causes, &t);
}

/* Over every pass; mm_init is a call too. */
static uint64_t calls_made(const trace *t, const replay *failed)
{
    uint64_t pass = (uint64_t)t->count + 2;
    if (!failed->process)
        return REPLAY_PASSES * pass;
    return (failed->passes - 1) * pass + (failed->found.op == OP_INIT ? 0 : failed->found.op + 1);
}

uint64_t suite_check_count_calls(suite_check *c)
{
    uint64_t calls = 0;
    bool hung = false, late = false;
    for (size_t i = 0; i < c->entry.result.trace_count && !late; i++) {
        replay later = {0};
        if (i > c->checked)
            later = check_trace(c, i, hung ? PATIENCE_AFTER_HANG : c->patience);
        const replay *failed = i == c->checked ? &c->failed : &later;
        calls += calls_made(&c->entry.suite->traces[i], failed);
        hung |= failed->found.reply.limit == FAIL_HANG;
        late = failed->found.kind == FAIL_TIMEOUT;
        replay_free(&later);
    }
    return calls;
}

bool suite_check_passes_stock(const suite_check *c)
{
    const build *b = &c->entry.build;
    bool passes = b->status == BUILD_DONE && !b->breaks_stock_rules;
    for (size_t i = 0; passes && i < c->entry.suite->count; i++) {
        trial t = trial_of(c, i);
        passes = replay_passes_stock(&t);
    }
    return passes;
}

judge_entry suite_check_end(suite_check *c)
{
    replay_free(&c->failed);
    diagnoser_free(&c->diagnoser);
    return c->entry;
}

/* Checks an allocator on a suite, at whichever word size it does better. */
#include "driver/judge/judge.h"

#include "driver/base/fatal.h"
#include "driver/base/progress.h"
#include "driver/judge/suite_check.h"

/* How well a check that failed has done. Each member outweighs those after it. */
typedef struct {
    bool ran;
    bool passes_stock; /* first, so that the stock verdict reported is that of --checks stock */
    size_t traces_passed;
    uint64_t calls;
} merit;

static merit merit_of(suite_check *c)
{
    merit m = {.ran = c->entry.result.trace_count > 0, .calls = suite_check_count_calls(c)};
    m.passes_stock = m.ran && c->settings->strict && c->failed.found.kind != FAIL_TIMEOUT &&
                     suite_check_passes_stock(c);
    m.traces_passed = result_traces_passed(&c->entry.result);
    return m;
}

static bool does_better(suite_check *challenger, suite_check *holder)
{
    if (suite_check_passes(challenger) || suite_check_passes(holder))
        return !suite_check_passes(holder);
    if (challenger->entry.result.trace_count == 0)
        return false;
    merit a = merit_of(challenger), b = merit_of(holder);
    if (a.ran != b.ran)
        return a.ran;
    if (a.passes_stock != b.passes_stock)
        return a.passes_stock;
    return a.traces_passed != b.traces_passed ? a.traces_passed > b.traces_passed
                                              : a.calls > b.calls;
}

static bool fail_alike(const suite_check *a, const suite_check *b)
{
    return a->checked == b->checked && a->failed.found.kind == b->failed.found.kind &&
           a->failed.found.op == b->failed.found.op;
}

/* The other word size is built without the sanitizer, and would hide what it found. */
static bool stopped_by_sanitizer(const suite_check *c)
{
    return c->entry.build.request.mode == BUILD_LINKED &&
           toolchain_linked().tool == LINKED_SANITIZED && c->failed.found.kind == FAIL_ABORT;
}

/* A run that was too slow, or asleep, would only be waited for again. */
static bool has_other_size(const suite_check *c)
{
    const allocator *a = c->entry.build.request.allocator;
    return a->source && a->origin != ORIGIN_VARIANT && !c->settings->undiagnosed &&
           c->failed.found.kind != FAIL_TIMEOUT && !c->failed.found.reply.asleep &&
           !stopped_by_sanitizer(c) &&
           (c->entry.result.bits == 32 || c->settings->course->heap <= UINT32_MAX);
}

/* Returns the check to report, whose entry keeps the other's. */
static suite_check *try_other_size(suite_check *first, suite_check *second)
{
    const run_settings *settings = first->settings;
    bool passes = suite_check_passes(first);
    bool only_to_suggest = !passes && settings->bits == 64 && settings->course->bits != 64;
    if ((settings->bits != 0 && !only_to_suggest) || !has_other_size(first))
        return first;
    const judge_entry *e = &first->entry;
    second->entry = entry_begin(settings, e->suite, e->build.request.allocator,
                                e->result.bits == 64 ? 32 : 64, BUILD_SCORED);
    suite_check_passes(second);
    bool switches = !only_to_suggest && does_better(second, first);
    suite_check *winner = switches ? second : first, *loser = switches ? first : second;
    loser->diagnoser.symptoms_only = true;
    if (!only_to_suggest && (switches || !fail_alike(loser, winner)))
        suite_check_diagnose(loser);
    winner->entry.other = must_calloc(1, sizeof(judge_entry));
    *winner->entry.other = suite_check_end(loser);
    return winner;
}

judge_entry judge_check(const run_settings *settings, const trace_suite *suite, const allocator *a)
{
    suite_check first = {settings,
                         .entry = entry_begin(settings, suite, a,
                                              settings->bits ? settings->bits : DRIVER_BITS,
                                              settings->linked ? BUILD_LINKED : BUILD_SCORED)};
    if (first.entry.build.status == BUILD_IMPOSSIBLE)
        fatal("%s", first.entry.build.why);
    suite_check second = {.settings = settings}, *c = try_other_size(&first, &second);
    while (!suite_check_passes(c) && c->failed.process)
        suite_check_diagnose(c);
    if (settings->check_always && !settings->undiagnosed)
        suite_check_inspect(c);
    if (settings->marks_checker && !settings->undiagnosed && c->entry.result.trace_count > 0 &&
        !a->peer)
        suite_check_mark(c);
    failure *whole = &c->entry.result.error;
    if (whole->kind == FAIL_RULE && settings->strict && suite_check_passes_stock(c))
        whole->stock_passes = ANSWER_YES;
    progress_clear();
    return suite_check_end(c);
}

void judge_hand_over(const run_settings *settings, const judge_entry *e)
{
    size_t chosen = 0;
    while (!result_passed(&e->result) && chosen + 1 < e->suite->count &&
           e->result.traces[chosen].valid)
        chosen++;
    build_request request = e->build.request;
    request.mode = BUILD_DEBUG;
    build debug = build_make(&request);
    run_settings unstopped = *settings;
    unstopped.stopping = false;
    trial t = {&unstopped, &debug, &e->suite->traces[chosen], 0};
    replay_plan plan = replay_plan_for(&t);

    /* A bug that needs the optimizer must still be there to look at. */
    if (debug.status != BUILD_DONE || replay_passes(&t, &plan) != e->result.traces[chosen].valid)
        t.build = &e->build;
    t.settings = settings;
    plan = replay_plan_for(&t);
    runner_process_hand_over(&t, plan.passes, plan.count);
}

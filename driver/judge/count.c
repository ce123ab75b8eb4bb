/* Counted speed: each trace is replayed once more, by a build that is charged for all it does. */
#include "driver/judge/judge.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "driver/base/fatal.h"
#include "driver/base/progress.h"
#include "driver/diagnose/cost.h"
#include "driver/diagnose/hot_lines.h"
#include "driver/result/score.h"

/* It has kept to the limits as it is. Counting slows it, by far less than this. */
static const double COUNTING_SLOWDOWN = 50, COUNTED_CALL_SECONDS = 20;

static uint64_t steps_logged(const trace *t, const runner_job *log)
{
    uint64_t steps = (uint64_t)t->count * STEPS_PER_OPERATION;
    for (uint32_t op = 0; op <= t->count; op++)
        steps += log->steps[op];
    return steps;
}

typedef struct {
    run_settings settings;
    judge_entry *entry;
    build build;
    double patience;
    code_costs *by_code; /* NULL unless the time is to be explained */
} counting;

/* Steps that are saved with more heap than the checked replays showed must be paid for. */
static void charge_heap(const run_settings *settings, trace_result *outcome, uint64_t heap)
{
    if (settings->course->speed == SPEED_COUNTED && settings->strict && heap > outcome->heap) {
        outcome->heap = heap;
        outcome->util = (double)outcome->peak_payload / (double)heap;
    }
}

/* Returns NULL, or why it could not be counted. */
static char *count_trace(const counting *c, size_t index)
{
    result *r = &c->entry->result;
    trace_result *outcome = &r->traces[index];
    trial t = {&c->settings, &c->build, &c->entry->suite->traces[index], c->patience};
    replay_plan plan = {{replay_plan_for(&t).passes[0]}, 1};
    plan.passes[0].kind = c->by_code ? REQUEST_PROFILE : REQUEST_COUNT;
    plan.passes[0].checks &= ~(uint32_t)CHECK_CHECKER; /* its steps are not the allocator's */
    replay counted = replay_run(&t, &plan);
    runner_job counts = runner_process_job(counted.process);
    char *why = NULL;
    if (counted.found.kind == FAIL_NONE) {
        outcome->steps = steps_logged(t.trace, &counts);
        charge_heap(t.settings, outcome, counted.largest_heap);
    } else {
        why = text_format("built for counting, it fails at line %u of %s (%s), so it probably "
                          "relies on something that C leaves undefined",
                          (unsigned)trace_line_of(t.trace, counted.found.op), outcome->name,
                          failure_kind_name(counted.found.kind));
    }
    if (!why && c->by_code) {
        cost_explain(&r->time.traces[index], t.trace, &counts, &counted.found.log);
        hot_lines_add(c->by_code, counts.sites, outcome->steps,
                      score_delay(outcome, t.settings->course));
    }
    replay_free(&counted);
    return why;
}

static char *count_suite(const counting *c)
{
    const result *r = &c->entry->result;
    if (c->build.status != BUILD_DONE)
        return text_format("built for counting, %.*s", (int)strcspn(c->build.why, "\n"),
                           c->build.why);
    char *why = NULL;
    for (size_t i = 0; !why && i < r->trace_count; i++) {
        if (!c->settings.quiet)
            progress_show("counting", i + 1, r->trace_count, r->allocator);
        if (r->traces[i].valid && weight_counts_speed(r->traces[i].weight))
            why = count_trace(c, i);
    }
    progress_clear();
    return why;
}

static void forget_steps(result *r)
{
    for (size_t i = 0; i < r->trace_count; i++)
        r->traces[i].steps = 0;
}

static int by_trace_share(const void *first, const void *second)
{
    const trace_cost *a = first, *b = second;
    return a->share != b->share ? (a->share < b->share) - (a->share > b->share)
                                : (a->index > b->index) - (a->index < b->index);
}

static void rank_traces(result *r, const course *c)
{
    time_account *account = &r->time;
    double total = 0;
    for (size_t i = 0; i < r->trace_count; i++)
        total += score_delay(&r->traces[i], c);
    for (size_t i = 0; i < r->trace_count; i++) {
        const trace_result *t = &r->traces[i];
        trace_cost cost = account->traces[i];
        cost.index = i;
        cost.share = score_delay(t, c) / total;
        cost.steps_per_op = t->steps ? (double)t->steps / t->ops : NAN;
        if (weight_counts_speed(t->weight))
            account->traces[account->trace_count++] = cost;
    }
    qsort(account->traces, account->trace_count, sizeof *account->traces, by_trace_share);
}

void judge_count(const run_settings *settings, judge_entry *e)
{
    result *r = &e->result;
    bool explains = settings->explains_time && result_passed(r);
    if (r->is_peer || !(settings->counting || explains) || result_traces_passed(r) == 0)
        return;
    build_request request = e->build.request;
    request.mode = BUILD_COUNTED;
    request.with_checkers = false;
    counting c = {*settings, e, build_make(&request),
                  .by_code = explains ? must_calloc(1, sizeof(code_costs)) : NULL};
    if (c.build.status == BUILD_IMPOSSIBLE && settings->counting)
        fatal("%s", c.build.why);
    c.build.has_started = true;
    c.settings.timeout = COUNTING_SLOWDOWN * fmax(settings->timeout, REPLAY_SECONDS);
    c.patience = COUNTED_CALL_SECONDS * fmax(settings->timeout, 1);
    c.settings.check_always = c.settings.stopping = false;
    c.settings.meter = NULL;
    r->time.traces = explains ? must_calloc(r->trace_count, sizeof(trace_cost)) : NULL;

    /* A count that some work escapes still shows where the rest is done. */
    char *failed = explains || !c.build.hidden_work ? count_suite(&c) : NULL;
    const char *obstacle = c.build.hidden_work ? c.build.hidden_work : failed;
    if (obstacle)
        forget_steps(r);
    if (explains) {
        rank_traces(r, settings->course);
        r->time.obstacle = text_copy(failed);
    }
    if (explains && !failed)
        hot_lines_find(&r->time, c.by_code, &c.build);
    if (settings->counting) {
        r->uncounted = text_copy(obstacle);
        r->compiler = c.build.tools ? text_copy(c.build.tools->version) : NULL;
    } else {
        forget_steps(r);
    }
    free(failed);
    free(c.by_code);
    build_free(&c.build);
}

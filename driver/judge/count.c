/* Counted speed: each trace is replayed once more, by a build that is charged for all it does. */
#include "driver/judge/judge.h"

#include <stdlib.h>
#include <string.h>

#include "driver/base/fatal.h"
#include "driver/base/files.h"
#include "driver/base/progress.h"

/* It has kept to the limits as it is. Counting slows it, by far less than this. */
static const double COUNTING_SLOWDOWN = 50, COUNTED_CALL_SECONDS = 20;

static uint64_t steps_logged(const trace *t, const runner_job *log)
{
    uint64_t steps = (uint64_t)t->count * STEPS_PER_OPERATION;
    for (uint32_t op = 0; op <= t->count; op++)
        steps += log->steps[op];
    return steps;
}

/* Returns NULL, or why it could not be counted. */
static char *count_trace(const trial *t, trace_result *outcome)
{
    replay_plan plan = {{replay_plan_for(t).passes[0]}, 1};
    plan.passes[0].kind = REQUEST_COUNT;
    replay r = replay_run(t, &plan);
    failure_kind kind = r.found.kind;
    if (kind == FAIL_NONE) {
        runner_job log = runner_process_job(r.process);
        outcome->steps = steps_logged(t->trace, &log);
    }
    /* Steps that are saved with more heap than the checked replays showed must be paid for. */
    if (kind == FAIL_NONE && t->settings->course->speed == SPEED_COUNTED && t->settings->strict &&
        r.largest_heap > outcome->heap) {
        outcome->heap = r.largest_heap;
        outcome->util = (double)outcome->peak_payload / (double)outcome->heap;
    }
    uint32_t line = trace_line_of(t->trace, r.found.op);
    replay_free(&r);
    if (kind == FAIL_NONE)
        return NULL;
    return text_format("built for counting, it fails at line %u of %s (%s), so it probably relies "
                       "on something that C leaves undefined",
                       (unsigned)line, outcome->name, failure_kind_name(kind));
}

static char *count_suite(const run_settings *settings, judge_entry *e, const build *counted)
{
    run_settings patient = *settings;
    patient.timeout =
        COUNTING_SLOWDOWN * (settings->timeout > 0 ? settings->timeout : (double)REPLAY_SECONDS);
    patient.check_always = patient.stopping = false;
    patient.meter = NULL;
    char *why = NULL;
    for (size_t i = 0; !why && i < e->result.trace_count; i++) {
        trace_result *outcome = &e->result.traces[i];
        if (!settings->quiet)
            progress_show("counting", i + 1, e->result.trace_count, e->result.allocator);
        trial t = {&patient, counted, &e->suite->traces[i],
                   COUNTED_CALL_SECONDS * (settings->timeout > 1 ? settings->timeout : 1)};
        if (outcome->valid && weight_counts_speed(outcome->weight))
            why = count_trace(&t, outcome);
    }
    progress_clear();
    return why;
}

void judge_count(const run_settings *settings, judge_entry *e)
{
    result *r = &e->result;
    if (r->is_peer || result_traces_passed(r) == 0)
        return;
    build_request request = e->build.request;
    request.mode = BUILD_COUNTED;
    request.with_checkers = false;
    build counted = build_make(&request);
    counted.has_started = true;
    if (counted.status == BUILD_IMPOSSIBLE && settings->counting)
        fatal("%s", counted.why);
    if (counted.hidden_work)
        r->uncounted = text_copy(counted.hidden_work);
    else if (counted.status != BUILD_DONE)
        r->uncounted =
            text_format("built for counting, %.*s", (int)strcspn(counted.why, "\n"), counted.why);
    else
        r->uncounted = count_suite(settings, e, &counted);
    for (size_t i = 0; r->uncounted && i < r->trace_count; i++)
        r->traces[i].steps = 0;
    r->compiler = counted.tools ? text_copy(counted.tools->version) : NULL;
    build_free(&counted);
}

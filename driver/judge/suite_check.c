#include "driver/judge/suite_check.h"

#include <stdlib.h>
#include <string.h>

#include "driver/allocator/known_good.h"
#include "driver/base/fatal.h"
#include "driver/base/files.h"
#include "driver/base/progress.h"
#include "driver/report/describe.h"
#include "driver/report/explain.h"
#include "driver/result/score.h"

static trial trial_of(const suite_check *a, size_t index)
{
    return (trial){a->settings, &a->entry.subject, &a->suite->traces[index], a->patience};
}

static void list_traces(suite_check *a)
{
    for (const trace *t = a->suite->traces; t < a->suite->traces + a->suite->count; t++) {
        trace_result *entry = result_add_trace(&a->entry.result, path_name(t->path));
        entry->ops = t->count;
        entry->weight = t->weight;
        entry->peak_payload = t->peak_payload;
        entry->least_heap = trace_least_heap(t, (uint32_t)a->settings->course->alignment);
    }
}

static void fail_whole(suite_check *a, failure_kind kind, const char *why)
{
    failure *error = &a->entry.result.error;
    failure_free(error);
    *error = (failure){.kind = kind, .symptom = kind, .stock_passes = ANSWER_NO};
    char *message = text_format("%s: %s", path_name(a->entry.subject.name), why);
    failure_set_message(error, message);
    free(message);
}

static void fail_by_rule(suite_check *a)
{
    char *why = text_format("it breaks a rule: %s", a->entry.subject.breach);
    fail_whole(a, FAIL_RULE, why);
    a->entry.result.error.source = text_copy(a->entry.subject.breach_source);
    free(why);
}

static build_request request_for(const judge_settings *settings, unsigned bits)
{
    return (build_request){settings->course, bits, settings->strict, settings->trust, false};
}

/* Why the machine kept a runner from starting; NULL if the allocator did. */
static char *excuse(const suite_check *a, const runner_report *report)
{
    const subject *s = &a->entry.subject;
    if (report->stop == STOP_NO_HEAP)
        return text_format("a heap of %s cannot be mapped",
                           text_size(a->settings->course->heap).text);
    if (report->stop == STOP_NO_START)
        return text_format("this machine does not run %u-bit programs", s->bits);
    build_request request = request_for(a->settings, s->bits);
    return s->kind == SUBJECT_SOURCE ? known_good_in_place_of(s, &request) : NULL;
}

/* The first request that a runner gets. It shows that the runner starts, and brings the team. */
static void greet(suite_check *a)
{
    trial t = trial_of(a, 0);
    result *r = &a->entry.result;
    runner_process *s = runner_process_open(&t);
    runner_reply reply = runner_process_request(s, &(runner_request){.kind = REQUEST_TEAM});
    a->entry.subject.has_started = reply.report.stop == STOP_DONE;
    r->has_team = a->entry.subject.has_started && runner_process_page(s)->has_team;
    for (int i = 0; r->has_team && i < TEAM_FIELDS; i++)
        r->team[i] = must_have(strndup(runner_process_page(s)->team[i], TEAM_FIELD_SIZE));
    runner_process_close(s);
    a->entry.subject.optional = false;
    if (!a->entry.subject.has_started)
        a->no_toolchain = excuse(a, &reply.report);
    if (t.subject->peer && reply.died) {
        char *why = text_format("not installed (on Debian: %s)", t.subject->peer->package);
        fail_whole(a, FAIL_BUILD, why);
        free(why);
    }
}

suite_check *suite_check_begin(const judge_settings *settings, const trace_suite *suite, subject s,
                               unsigned bits)
{
    suite_check *a = must_calloc(1, sizeof *a);
    *a = (suite_check){.settings = settings, .suite = suite, .entry.subject = s};
    result *r = &a->entry.result;
    *r = result_begin(s.name, settings->course->name, suite->count);
    r->strict = settings->strict;
    r->is_peer = s.kind == SUBJECT_PEER;

    char *why;
    build_request request = request_for(settings, bits);
    build_status status = subject_build(&a->entry.subject, &request, &why);
    r->bits = a->entry.subject.bits;
    r->penalty = a->entry.subject.penalty;
    if (a->entry.subject.remark)
        text_list_add(&r->notes, a->entry.subject.remark);
    if (status == BUILD_DONE)
        greet(a);
    if (status == BUILD_NO_TOOLCHAIN)
        a->no_toolchain = text_copy(why);
    if (why || a->no_toolchain)
        fail_whole(a, FAIL_BUILD, why ? why : a->no_toolchain);
    if (r->error.kind == FAIL_NONE && (a->entry.subject.has_started || !a->entry.subject.breach))
        list_traces(a);
    if (a->entry.subject.breach)
        fail_by_rule(a);
    free(why);
    return a;
}

judge_entry suite_check_end(suite_check *a)
{
    judge_entry entry = a->entry;
    replay_free(&a->failed);
    diagnoser_free(&a->diagnoser);
    free(a->no_toolchain);
    free(a);
    return entry;
}

void suite_check_discard(suite_check *a)
{
    judge_entry entry = suite_check_end(a);
    judge_entry_free(&entry);
}

static void record_replay(suite_check *a, size_t index, replay *r)
{
    const trace *t = &a->suite->traces[index];
    trace_result *entry = &a->entry.result.traces[index];
    entry->valid = r->found.kind == FAIL_NONE;
    entry->printed = text_copy(r->printed);
    if (entry->valid) {
        entry->heap = r->largest_heap;
        entry->util = entry->heap ? (double)entry->peak_payload / (double)entry->heap : 0;
        entry->repeatable = r->repeatable;
        entry->digest = r->first_digest;
        entry->waste = heap_waste_of(t, &r->found.log, (uint32_t)a->settings->course->alignment);
    }
    const failure *f = &entry->error;
    map_fault fault = {f->op, r->found.op, f->victim, f->symptom == FAIL_OVERLAP};
    if (a->settings->map_cells)
        entry->map =
            heap_map_make(t, &r->found.log, entry->valid ? NULL : &fault, a->settings->map_cells);
    replay_free(r);
}

/* Records a replay that passes, and returns none. One that fails is the caller's to free. */
static replay check_trace(suite_check *a, size_t index, double patience)
{
    const result *r = &a->entry.result;
    if (!a->settings->quiet)
        progress_show("checking", index + 1, r->trace_count, r->allocator);
    trial t = trial_of(a, index);
    t.patience = patience;
    replay_plan plan = replay_plan_for(&t);
    replay next = replay_run(&t, &plan);
    if (next.found.kind == FAIL_NONE)
        record_replay(a, index, &next);
    return next;
}

/* Checks traces until one fails. Returns whether none is left. */
static bool advance(suite_check *a)
{
    result *r = &a->entry.result;
    while (a->checked < r->trace_count && !a->failed.process) {
        r->traces[a->checked].valid |= r->is_peer;
        if (!r->traces[a->checked].valid)
            a->failed = check_trace(a, a->checked, a->patience);
        a->checked += !a->failed.process;
    }
    return !a->failed.process;
}

bool suite_check_passes(suite_check *a)
{
    return advance(a) && a->entry.result.error.kind == FAIL_NONE;
}

/* Over every pass; mm_init is a call too. */
static uint64_t calls_made(const trace *t, const replay *failed)
{
    uint64_t pass = (uint64_t)t->count + 2;
    if (!failed->process)
        return REPLAY_PASSES * pass;
    return (failed->passes - 1) * pass + (failed->found.op == OP_INIT ? 0 : failed->found.op + 1);
}

uint64_t suite_check_count_calls(suite_check *a)
{
    uint64_t calls = 0;
    bool hung = false, late = false;
    for (size_t i = 0; i < a->entry.result.trace_count && !late; i++) {
        replay later = {0};
        if (i > a->checked)
            later = check_trace(a, i, hung ? SUITE_CHECK_PATIENCE_AFTER_HANG : a->patience);
        const replay *failed = i == a->checked ? &a->failed : &later;
        calls += calls_made(&a->suite->traces[i], failed);
        hung |= failed->found.reply.limit == FAIL_HANG;
        late = failed->found.kind == FAIL_TIMEOUT;
        replay_free(&later);
    }
    return calls;
}

bool suite_check_passes_stock(const suite_check *a)
{
    judge_settings stock = *a->settings;
    stock.strict = stock.check_always = false;
    stock.map_cells = 0;
    suite_check *lenient = suite_check_begin(
        &stock, a->suite, subject_rebuildable(&a->entry.subject), a->entry.subject.bits);
    bool passed = lenient->entry.result.error.kind == FAIL_NONE && suite_check_passes(lenient);
    suite_check_discard(lenient);
    return passed;
}

/* Whether the replay stopped because the trace calls a function that is not there. */
static bool met_missing_function(const suite_check *a)
{
    const trace *t = &a->suite->traces[a->checked];
    const finding *found = &a->failed.found;
    if (found->kind != FAIL_CRASH || found->op >= t->count)
        return false;
    return (t->ops[found->op].kind == OP_FREE && a->entry.subject.lacks_free) ||
           (t->ops[found->op].kind == OP_REALLOC && a->entry.subject.lacks_realloc);
}

static failure explain_missing_function(const suite_check *a)
{
    const trace *t = &a->suite->traces[a->checked];
    uint32_t op = a->failed.found.op, line = describe_line_of(t, op);
    failure f = {.kind = FAIL_BUILD,
                 .symptom = FAIL_BUILD,
                 .line = line,
                 .detected_line = line,
                 .stock_passes = ANSWER_NO,
                 .op = op,
                 .victim = OP_NONE};
    f.summary = text_format("%s calls %s, which %s does not define", path_name(t->path),
                            describe_function_of(t, op), path_name(a->entry.subject.name));
    return f;
}

failure suite_check_explain(suite_check *a)
{
    if (met_missing_function(a))
        return explain_missing_function(a);
    trial t = trial_of(a, a->checked);
    diagnosis why = diagnose_replay(&a->diagnoser, &t, &a->failed);
    diagnose_against_stock(&t, &a->failed, &why);
    failure f = explain_failure(&t, &a->failed.found, &why);
    diagnosis_free(&why);
    return f;
}

void suite_check_finish(suite_check *a)
{
    while (!advance(a)) {
        a->entry.result.traces[a->checked].error = suite_check_explain(a);
        if (a->failed.found.reply.limit == FAIL_HANG && a->settings->timeout == 0)
            a->patience = SUITE_CHECK_PATIENCE_AFTER_HANG;
        record_replay(a, a->checked++, &a->failed);
    }
}

judge_entry judge_resume(const judge_settings *settings, subject s, result checked)
{
    suite_check a = {.entry = {s, checked}};
    char *why = NULL;
    build_request request = request_for(settings, checked.bits);
    if (checked.trace_count > 0 && subject_build(&a.entry.subject, &request, &why) != BUILD_DONE)
        fail_whole(&a, FAIL_BUILD, why ? why : a.entry.subject.breach);
    free(why);
    a.entry.subject.has_started = checked.valid_count > 0;
    score_result(&a.entry.result, settings->course, settings->checkpoint);
    return a.entry;
}

void judge_entry_free(judge_entry *c)
{
    subject_free(&c->subject);
    result_free(&c->result);
}

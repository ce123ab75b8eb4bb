#include "driver/judge/attempt.h"

#include <stdlib.h>
#include <string.h>

#include "driver/base/fatal.h"
#include "driver/base/files.h"
#include "driver/base/progress.h"
#include "driver/judge/explain.h"
#include "driver/judge/score.h"

static trial trial_of(const attempt *a, size_t index)
{
    return (trial){a->settings, &a->entry.subject, &a->suite->traces[index], a->patience};
}

static void list_traces(attempt *a)
{
    for (const trace *t = a->suite->traces; t < a->suite->traces + a->suite->count; t++) {
        trace_result *entry = result_add_trace(&a->entry.result, path_name(t->path));
        entry->ops = t->count;
        entry->weight = t->weight;
        entry->peak_payload = t->peak_payload;
        entry->least_heap = trace_least_heap(t, (uint32_t)a->settings->course->alignment);
    }
}

static void fail_whole(attempt *a, failure_kind kind, const char *why)
{
    failure *error = &a->entry.result.error;
    *error = (failure){.kind = kind, .symptom = kind, .stock_passes = ANSWER_NO};
    char *message = text_format("%s: %s", path_name(a->entry.subject.name), why);
    failure_set_message(error, message);
    free(message);
}

/* The first request that a runner gets. It shows that the runner starts, and brings the team. */
static void greet(attempt *a)
{
    trial t = trial_of(a, 0);
    result *r = &a->entry.result;
    session *s = session_open(&t, 0);
    session_reply reply = session_request(s, &(runner_request){.kind = REQUEST_TEAM});
    a->entry.subject.has_started = reply.report.stop == STOP_DONE;
    r->has_team = a->entry.subject.has_started && session_page(s)->has_team;
    for (int i = 0; r->has_team && i < TEAM_FIELDS; i++)
        r->team[i] = must_have(strndup(session_page(s)->team[i], TEAM_FIELD_SIZE));
    session_close(s);
    if (t.subject->peer && reply.died) {
        char *why = text_format("not installed (on Debian: %s)", t.subject->peer->package);
        fail_whole(a, FAIL_BUILD, why);
        free(why);
    }
}

static build_status build_subject(const judge_settings *settings, subject *s, unsigned bits,
                                  char **why)
{
    build_request request = {settings->course, bits, settings->strict, settings->trust, false};
    return subject_build(s, &request, why);
}

attempt *attempt_begin(const judge_settings *settings, const trace_suite *suite, subject s,
                       unsigned bits)
{
    attempt *a = must_calloc(1, sizeof *a);
    *a = (attempt){.settings = settings, .suite = suite, .entry.subject = s};
    result *r = &a->entry.result;
    *r = result_begin(s.name, settings->course->name, suite->count);
    r->strict = settings->strict;
    r->is_peer = s.kind == SUBJECT_PEER;

    char *why;
    build_status status = build_subject(settings, &a->entry.subject, bits, &why);
    r->bits = a->entry.subject.bits;
    r->penalty = a->entry.subject.penalty;
    if (a->entry.subject.remark)
        text_list_add(&r->notes, a->entry.subject.remark);
    if (status == BUILD_DONE)
        greet(a);
    else
        fail_whole(a, status == BUILD_BROKE_RULE ? FAIL_RULE : FAIL_BUILD, why);
    if (r->error.kind == FAIL_NONE)
        list_traces(a);
    a->no_toolchain = status == BUILD_NO_TOOLCHAIN ? text_copy(why) : NULL;
    free(why);
    return a;
}

contestant attempt_end(attempt *a)
{
    contestant entry = a->entry;
    replay_free(&a->failed);
    diagnoser_free(&a->diagnoser);
    free(a->no_toolchain);
    free(a);
    return entry;
}

void attempt_discard(attempt *a)
{
    contestant entry = attempt_end(a);
    contestant_free(&entry);
}

static void record_replay(attempt *a, replay *r)
{
    const trace *t = &a->suite->traces[a->checked];
    trace_result *entry = &a->entry.result.traces[a->checked++];
    entry->valid = r->found.kind == FAIL_NONE;
    entry->printed = text_copy(r->printed);
    if (entry->valid) {
        entry->heap = r->largest_heap;
        entry->util = entry->heap ? (double)entry->peak_payload / (double)entry->heap : 0;
        entry->repeatable = r->repeatable;
        entry->digest = r->found.reply.report.digest;
        entry->waste = heap_waste_of(t, &r->found.log, (uint32_t)a->settings->course->alignment);
    }
    const failure *f = &entry->error;
    map_fault fault = {f->op, r->found.op, f->victim, f->symptom == FAIL_OVERLAP};
    if (a->settings->map_cells)
        entry->map =
            heap_map_make(t, &r->found.log, entry->valid ? NULL : &fault, a->settings->map_cells);
    replay_free(r);
}

/* Checks traces until one fails. Returns whether none is left. */
static bool advance(attempt *a)
{
    result *r = &a->entry.result;
    while (a->checked < r->trace_count && !a->failed.session) {
        if (r->is_peer) {
            r->traces[a->checked++].valid = true;
            continue;
        }
        if (!a->settings->quiet)
            progress_show("checking", a->checked + 1, r->trace_count, r->allocator);
        trial t = trial_of(a, a->checked);
        replay_plan plan = replay_plan_for(&t);
        replay next = replay_run(&t, &plan);
        if (next.found.kind == FAIL_NONE)
            record_replay(a, &next);
        else
            a->failed = next;
    }
    return !a->failed.session;
}

bool attempt_passes(attempt *a)
{
    return advance(a) && a->entry.result.error.kind == FAIL_NONE;
}

void attempt_finish(attempt *a)
{
    while (!advance(a)) {
        trial t = trial_of(a, a->checked);
        diagnosis why = diagnose_replay(&a->diagnoser, &t, &a->failed);
        diagnose_against_stock(&t, &a->failed, &why);
        a->entry.result.traces[a->checked].error = explain_failure(&t, &a->failed.found, &why);
        diagnosis_free(&why);
        if (a->failed.found.reply.limit == FAIL_HANG && a->settings->timeout == 0)
            a->patience = ATTEMPT_PATIENCE_AFTER_HANG;
        record_replay(a, &a->failed);
    }
}

contestant judge_resume(const judge_settings *settings, subject s, result checked)
{
    attempt a = {.entry = {s, checked}};
    char *why = NULL;
    if (checked.error.kind == FAIL_NONE &&
        build_subject(settings, &a.entry.subject, checked.bits, &why) != BUILD_DONE)
        fail_whole(&a, FAIL_BUILD, why);
    free(why);
    a.entry.subject.has_started = checked.valid_count > 0;
    score_result(&a.entry.result, settings->course, settings->checkpoint);
    return a.entry;
}

void contestant_free(contestant *c)
{
    subject_free(&c->subject);
    result_free(&c->result);
}

/* Checks one allocator on a whole suite, and settles which word size it is judged at. */
#include "driver/judge/judge.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "driver/base/fatal.h"
#include "driver/base/files.h"
#include "driver/base/progress.h"
#include "driver/heap/map.h"
#include "driver/heap/waste.h"
#include "driver/judge/explain.h"
#include "driver/judge/score.h"

/* An allocator that has hung once gets this long for a call, unless --timeout says otherwise. */
static const double PATIENCE_AFTER_HANG = 0.25;

/* One allocator at one word size, as far as it has been checked. */
typedef struct {
    const judge_settings *settings;
    const trace_suite *suite;
    contestant entry;
    char *no_toolchain; /* why it could not be tried at all */
    size_t checked;     /* how many traces are settled */
    replay failed;      /* of the next trace, if it has failed and is not explained yet */
    diagnoser diagnoser;
    double patience;
} attempt;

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
    r->has_team = reply.report.stop == STOP_DONE && session_page(s)->has_team;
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

/* Takes the subject over. */
static attempt *begin_attempt(const judge_settings *settings, const trace_suite *suite, subject s,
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

/* Hands back the contestant. */
static contestant end_attempt(attempt *a)
{
    contestant entry = a->entry;
    replay_free(&a->failed);
    diagnoser_free(&a->diagnoser);
    free(a->no_toolchain);
    free(a);
    return entry;
}

static void discard_attempt(attempt *a)
{
    contestant entry = end_attempt(a);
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
    if (a->settings->map_cells)
        entry->map =
            heap_map_make(t, &r->found.log, &entry->error, r->found.op, a->settings->map_cells);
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

static bool passes(attempt *a)
{
    return advance(a) && a->entry.result.error.kind == FAIL_NONE;
}

static void explain_and_go_on(attempt *a)
{
    while (!advance(a)) {
        trial t = trial_of(a, a->checked);
        diagnosis why = diagnose_replay(&a->diagnoser, &t, &a->failed);
        a->entry.result.traces[a->checked].error = explain_failure(&t, &a->failed.found, &why);
        diagnosis_free(&why);
        if (a->failed.found.reply.limit == FAIL_HANG && a->settings->timeout == 0)
            a->patience = PATIENCE_AFTER_HANG;
        record_replay(a, &a->failed);
    }
}

/* Whether `narrow` failed so much later that the word size must be what stopped `wide`. */
static bool gets_further(const attempt *narrow, const attempt *wide)
{
    if (narrow->entry.result.error.kind != FAIL_NONE || wide->entry.result.error.kind != FAIL_NONE)
        return narrow->entry.result.error.kind == FAIL_NONE;
    if (narrow->checked != wide->checked)
        return narrow->checked > wide->checked;
    uint64_t narrow_op = narrow->failed.found.op + 1, wide_op = wide->failed.found.op + 1;
    return narrow->failed.passes > wide->failed.passes || narrow_op > 2 * wide_op + 100;
}

static char *suggest_32_bits(const attempt *wide)
{
    const subject *s = &wide->entry.subject;
    text_builder note;
    FILE *out = text_begin(&note);
    fprintf(out,
            "%s fails at 64 bits but passes at 32, so it probably assumes 4-byte pointers. Run it "
            "at 32 bits with: ",
            path_name(s->name));
    if (s->kind == SUBJECT_LINKED)
        fputs("make BITS=32 && ./mdriver, or ", out);
    explain_put_command(out, wide->settings, s, "", 32);
    for (size_t i = 0; i < (wide->suite->folder ? 1 : wide->suite->count); i++) {
        fputs(wide->suite->folder ? " -t " : " -f ", out);
        text_put_shell_word(out, wide->suite->folder ? wide->suite->folder
                                                     : wide->suite->traces[i].path);
    }
    return text_finish(&note);
}

static bool could_be_word_size(const attempt *wide)
{
    const subject *s = &wide->entry.subject;
    bool is_variant = s->own && s->choice && !text_ends(s->choice, ".c");
    return s->bits == 64 && s->source && !is_variant && !wide->settings->undiagnosed &&
           wide->settings->course->heap <= 1U << 30 && wide->failed.found.kind != FAIL_TIMEOUT;
}

/* `wide` has failed. Returns the attempt to report, and discards the other. */
static attempt *try_32_bits(attempt *wide)
{
    const subject *s = &wide->entry.subject;
    bool may_switch = wide->settings->bits == 0 && s->choice;
    attempt *narrow = begin_attempt(wide->settings, wide->suite, subject_rebuildable(s), 32);
    if (wide->failed.found.kind == FAIL_HANG)
        narrow->patience = PATIENCE_AFTER_HANG;
    bool passed = passes(narrow);
    if (may_switch && (passed || gets_further(narrow, wide))) {
        text_list_take(
            &narrow->entry.result.notes,
            text_format("%s was run at 32 bits, because at 64 it %s (--bits 64 shows how)",
                        path_name(s->name), passed ? "fails" : "fails sooner"));
        discard_attempt(wide);
        return narrow;
    }
    if (passed)
        text_list_take(&wide->entry.result.notes, suggest_32_bits(wide));
    else if (narrow->no_toolchain && wide->entry.result.error.kind == FAIL_NONE)
        text_list_take(&wide->entry.result.notes,
                       text_format("it was not tried at 32 bits: %s", narrow->no_toolchain));
    discard_attempt(narrow);
    return wide;
}

/* A broken rule keeps the traces from running, so the stock verdict needs a run of its own. */
static answer ask_stock(const attempt *a)
{
    judge_settings stock = *a->settings;
    stock.strict = stock.check_always = false;
    attempt *lenient = begin_attempt(&stock, a->suite, subject_rebuildable(&a->entry.subject),
                                     a->entry.subject.bits);
    bool passed = passes(lenient);
    discard_attempt(lenient);
    return passed ? ANSWER_YES : ANSWER_NO;
}

static void add_notes(attempt *a)
{
    result *r = &a->entry.result;
    if (r->error.kind == FAIL_RULE && a->settings->strict &&
        (r->error.stock_passes = ask_stock(a)) == ANSWER_YES)
        text_list_add(&r->notes,
                      "the stock driver's checks would have let this pass (--checks stock)");
    if (a->entry.subject.confined && subject_missing_confinement())
        text_list_take(&r->notes, text_format("it was not fully confined: this kernel lacks %s",
                                              subject_missing_confinement()));
    for (size_t i = 0; i < r->trace_count; i++) {
        if (r->traces[i].valid && !r->traces[i].repeatable && !r->is_peer) {
            text_list_take(&r->notes, text_format("two replays of %s gave different addresses, so "
                                                  "some state survives mm_init%s",
                                                  r->traces[i].name,
                                                  r->strict ? "; the largest heap counts" : ""));
            break;
        }
    }
}

contestant judge_check(const judge_settings *settings, const trace_suite *suite, subject s)
{
    attempt *a = begin_attempt(settings, suite, s, settings->bits ? settings->bits : DRIVER_BITS);
    if (a->no_toolchain)
        fatal("%s", a->no_toolchain);
    if (!passes(a) && could_be_word_size(a))
        a = try_32_bits(a);
    explain_and_go_on(a);
    add_notes(a);
    score_result(&a->entry.result, settings->course, settings->checkpoint);
    progress_clear();
    return end_attempt(a);
}

contestant judge_resume(const judge_settings *settings, subject s, result checked)
{
    attempt a = {.entry = {s, checked}};
    char *why = NULL;
    if (checked.error.kind == FAIL_NONE &&
        build_subject(settings, &a.entry.subject, checked.bits, &why) != BUILD_DONE)
        fail_whole(&a, FAIL_BUILD, why);
    free(why);
    score_result(&a.entry.result, settings->course, settings->checkpoint);
    return a.entry;
}

void judge_hand_over(const judge_settings *settings, const subject *s, const trace *t)
{
    trial debugged = {settings, s, t, 0};
    replay_plan plan = replay_plan_for(&debugged);
    session_hand_over(&debugged, plan.passes, plan.count);
}

void contestant_free(contestant *c)
{
    subject_free(&c->subject);
    result_free(&c->result);
}

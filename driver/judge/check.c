/* Settles which word size an allocator is judged at, and what else its author should be told. */
#include "driver/judge/judge.h"

#include "driver/base/fatal.h"
#include "driver/base/files.h"
#include "driver/base/progress.h"
#include "driver/judge/attempt.h"
#include "driver/judge/explain.h"
#include "driver/judge/score.h"

/* Whether `narrow` failed so much later that the word size must be what stopped `wide`. */
static bool gets_further(const attempt *narrow, const attempt *wide)
{
    if (narrow->entry.result.error.kind != FAIL_NONE || wide->entry.result.error.kind != FAIL_NONE)
        return narrow->entry.result.error.kind == FAIL_NONE;
    failure_kind kind = wide->failed.found.kind;
    if (kind == narrow->failed.found.kind && kind != FAIL_CRASH)
        return false; /* one bug, which the layout brings out sooner or later */
    if (narrow->checked != wide->checked)
        return narrow->checked > wide->checked;
    uint64_t narrow_op = narrow->failed.found.op + 1, wide_op = wide->failed.found.op + 1;
    return narrow->failed.passes > wide->failed.passes || narrow_op > 2 * wide_op + 100;
}

static char *suggest_32_bits(const attempt *wide)
{
    const subject *s = &wide->entry.subject;
    const trace_suite *suite = wide->suite;
    text_builder note;
    FILE *out = text_begin(&note);
    fprintf(
        out,
        "%s fails at 64 bits but passes at 32, %s. Run it at 32 bits with: ", path_name(s->name),
        wide->failed.found.kind == FAIL_OUT_OF_MEMORY ? "where it needs less memory"
                                                      : "so it probably assumes 4-byte pointers");
    explain_put_command(out, wide->settings, s, "", 32);
    for (size_t i = 0; i < (suite->folder ? 1 : suite->count); i++) {
        fputs(suite->folder ? " -t " : " -f ", out);
        text_put_shell_word(out, suite->folder ? suite->folder : suite->traces[i].path);
    }
    if (s->kind == SUBJECT_LINKED)
        fputs(" (or build the driver so: make BITS=32)", out);
    return text_finish(&note);
}

static bool could_be_word_size(const attempt *wide)
{
    const subject *s = &wide->entry.subject;
    const finding *found = &wide->failed.found;
    return s->bits == 64 && s->source && !s->is_variant && !wide->settings->undiagnosed &&
           wide->settings->course->heap <= 1U << 30 && found->kind != FAIL_TIMEOUT &&
           !found->reply.asleep;
}

/* `wide` has failed. Returns the attempt to report, and discards the other. */
static attempt *try_32_bits(attempt *wide)
{
    const subject *s = &wide->entry.subject;
    bool may_switch = wide->settings->bits == 0 && s->choice;
    attempt *narrow = attempt_begin(wide->settings, wide->suite, subject_rebuildable(s), 32);
    if (wide->failed.found.kind == FAIL_HANG)
        narrow->patience = ATTEMPT_PATIENCE_AFTER_HANG;
    bool passed = attempt_passes(narrow);
    if (may_switch && (passed || gets_further(narrow, wide))) {
        text_list_take(
            &narrow->entry.result.notes,
            text_format("%s was run at 32 bits, because at 64 it %s (--bits 64 shows how)",
                        path_name(s->name), passed ? "fails" : "fails sooner"));
        attempt_discard(wide);
        return narrow;
    }
    if (passed)
        text_list_take(&wide->entry.result.notes, suggest_32_bits(wide));
    else if (narrow->no_toolchain && wide->entry.result.error.kind == FAIL_NONE)
        text_list_take(&wide->entry.result.notes,
                       text_format("it was not tried at 32 bits: %s", narrow->no_toolchain));
    attempt_discard(narrow);
    return wide;
}

/* A broken rule keeps the traces from running, so the stock verdict needs a run of its own. */
static answer ask_stock(const attempt *a)
{
    judge_settings stock = *a->settings;
    stock.strict = stock.check_always = false;
    attempt *lenient = attempt_begin(&stock, a->suite, subject_rebuildable(&a->entry.subject),
                                     a->entry.subject.bits);
    bool passed = attempt_passes(lenient);
    attempt_discard(lenient);
    return passed ? ANSWER_YES : ANSWER_NO;
}

static void add_notes(attempt *a)
{
    result *r = &a->entry.result;
    if (r->error.kind == FAIL_RULE && a->settings->strict &&
        (r->error.stock_passes = ask_stock(a)) == ANSWER_YES)
        text_list_add(&r->notes, EXPLAIN_STOCK_PASSES);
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
    attempt *a = attempt_begin(settings, suite, s, settings->bits ? settings->bits : DRIVER_BITS);
    if (a->no_toolchain)
        fatal("%s", a->no_toolchain);
    if (!attempt_passes(a) && could_be_word_size(a))
        a = try_32_bits(a);
    attempt_finish(a);
    add_notes(a);
    score_result(&a->entry.result, settings->course, settings->checkpoint);
    progress_clear();
    return attempt_end(a);
}

void judge_hand_over(const judge_settings *settings, const subject *s, const trace *t)
{
    trial debugged = {settings, s, t, 0};
    replay_plan plan = replay_plan_for(&debugged);
    session_hand_over(&debugged, plan.passes, plan.count);
}

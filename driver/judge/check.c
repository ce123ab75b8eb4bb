/* Checks an allocator on a suite, and adds what else its author should be told. */
#include "driver/judge/judge.h"

#include "driver/base/fatal.h"
#include "driver/base/progress.h"
#include "driver/judge/word_size.h"
#include "driver/report/explain.h"
#include "driver/result/score.h"

static void add_notes(suite_check *a)
{
    result *r = &a->entry.result;
    if (r->error.kind == FAIL_RULE && a->settings->strict && suite_check_passes_stock(a)) {
        r->error.stock_passes = ANSWER_YES;
        text_list_add(&r->notes, EXPLAIN_STOCK_PASSES);
    }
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

judge_entry judge_check(const judge_settings *settings, const trace_suite *suite, subject s)
{
    suite_check *a =
        suite_check_begin(settings, suite, s, settings->bits ? settings->bits : DRIVER_BITS);
    if (a->no_toolchain)
        fatal("%s", a->no_toolchain);
    a = word_size_settle(a);
    suite_check_finish(a);
    add_notes(a);
    score_result(&a->entry.result, settings->course, settings->checkpoint);
    progress_clear();
    return suite_check_end(a);
}

void judge_hand_over(const judge_settings *settings, const subject *s, const trace *t)
{
    trial debugged = {settings, s, t, 0};
    replay_plan plan = replay_plan_for(&debugged);
    runner_process_hand_over(&debugged, plan.passes, plan.count);
}

#include "driver/result/rubric_score.h"

#include <math.h>

#include "driver/result/score.h"

static double performance_out_of(const course *c, bool checkpoint)
{
    const rubric *rules = course_rubric(c, checkpoint);
    return rules->sets_performance ? rules->performance_points : score_full_marks(c, checkpoint);
}

double breakdown_full_marks(const course *c, bool checkpoint)
{
    const rubric *rules = course_rubric(c, checkpoint);
    double sum =
        rules->correctness_points + performance_out_of(c, checkpoint) + rules->checker_points;
    for (size_t i = 0; i < rules->manual_names.count; i++)
        sum += rules->manual_points[i];
    return rules->is_set ? breakdown_round(sum) : sum;
}

const result *breakdown_scored_result(const result *r, const rubric *rules)
{
    return rules->has_strict_penalty && r->under_stock ? r->under_stock : r;
}

size_t breakdown_credited_traces(const result *r, const rubric *rules)
{
    size_t count = score_credited_traces(r);
    if (rules->has_strict_penalty && r->error.kind == FAIL_NONE)
        for (size_t i = 0; i < r->trace_count; i++)
            count += !r->traces[i].valid && r->traces[i].error.stock_passes == ANSWER_YES;
    return count;
}

static double correctness_of(const result *r, const rubric *rules, size_t credited)
{
    return credited ? rules->correctness_points * (double)credited / (double)r->trace_count : 0;
}

static double performance_of(const result *r, const course *c, bool checkpoint)
{
    double full = score_full_marks(c, checkpoint);
    return r->valid && full > 0
               ? score_grade(r, c, checkpoint) / full * performance_out_of(c, checkpoint)
               : 0;
}

/* NaN if it takes a person to say. */
static double checker_share(const result *r)
{
    const checker_mark *mark = &r->checker;
    if (r->error.kind != FAIL_NONE || mark->state == CHECKER_ABSENT ||
        mark->state == CHECKER_REJECTS_SOUND_HEAP)
        return 0;
    double applied = 0, noticed = 0;
    for (size_t i = 0; i < SABOTAGE_COUNT; i++) {
        applied += mark->damage[i].applied;
        noticed += mark->damage[i].applied && mark->damage[i].noticed;
    }
    return mark->state == CHECKER_MARKED && applied > 0 ? noticed / applied : NAN;
}

static void add_markable(breakdown *b, const char *name, double out_of, staff_figure mark,
                         double otherwise)
{
    double points = mark.given ? mark.value : otherwise;
    breakdown_add(b, name, points, out_of)->to_mark = isnan(points);
}

double breakdown_seconds_late(const rubric *rules, const circumstances *of)
{
    const staff_marks *marks = &of->marks;
    if (marks->late_by.given)
        return marks->late_by.value - marks->extension.value;
    if (of->arrived.source == TIME_GRADESCOPE || of->arrived.source == TIME_COMMIT)
        return of->arrived.seconds - rules->deadline_seconds - marks->extension.value;
    return NAN;
}

static double points_of(deduction d, double earned)
{
    return d.is_percent ? earned * d.amount / 100 : d.amount;
}

/* A mark with no time costs one period. If more would cost more, a person must say how many. */
static void add_lateness(breakdown *b, const rubric *rules, const circumstances *of)
{
    double seconds = breakdown_seconds_late(rules, of), earned = breakdown_sum(b);
    bool by_mark = isnan(seconds) && of->marked_late && of->marks.extension.value <= 0;
    b->is_late = by_mark || seconds > 0;
    double periods = !b->is_late                          ? 0
                     : by_mark || rules->late_period == 0 ? 1
                                                          : ceil(seconds / rules->late_period);
    double most = rules->has_late_cap ? fmin(earned, points_of(rules->late_cap, earned)) : earned;
    double cost = fmin(most, periods * points_of(rules->late_penalty, earned));
    breakdown_add(b, ITEM_NAMES[ITEM_LATE], -cost, 0)->to_mark =
        by_mark && rules->late_period > 0 && cost < most;
}

breakdown breakdown_of(const result *r, const course *c, bool checkpoint, const circumstances *of)
{
    const rubric *rules = course_rubric(c, checkpoint);
    const staff_marks *marks = &of->marks;
    breakdown b = {.out_of = breakdown_full_marks(c, checkpoint),
                   .overridden = marks->override.given,
                   .comment = text_copy(marks->comment)};
    if (rules->correctness_points > 0)
        breakdown_add(&b, ITEM_NAMES[ITEM_CORRECTNESS],
                      correctness_of(r, rules, breakdown_credited_traces(r, rules)),
                      rules->correctness_points);
    breakdown_add(&b, ITEM_NAMES[ITEM_PERFORMANCE],
                  performance_of(breakdown_scored_result(r, rules), c, checkpoint),
                  performance_out_of(c, checkpoint));
    /* The penalty takes back no more than the stock checks have given. */
    double spared = breakdown_sum(&b) -
                    breakdown_round(correctness_of(r, rules, score_credited_traces(r))) -
                    breakdown_round(performance_of(r, c, checkpoint));

    if (rules->checker_points > 0)
        add_markable(&b, ITEM_NAMES[ITEM_CHECKER], rules->checker_points, marks->checker,
                     rules->checker_points * checker_share(r));
    for (size_t i = 0; i < rules->manual_names.count; i++)
        add_markable(&b, rules->manual_names.items[i], rules->manual_points[i], marks->manual[i],
                     of->has_no_work ? 0 : NAN);
    if (rules->has_strict_penalty)
        breakdown_add(&b, ITEM_NAMES[ITEM_STRICT], -fmin(spared, rules->strict_penalty), 0);
    if (rules->deadline)
        add_lateness(&b, rules, of);

    for (breakdown_item *item = b.items; item < b.items + b.count; item++) {
        item->to_mark &= !b.overridden && !of->has_no_score;
        item->points = of->has_no_score ? NAN : item->points;
    }
    b.grade = b.overridden ? marks->override.value : of->has_no_score ? NAN : breakdown_sum(&b);
    return b;
}

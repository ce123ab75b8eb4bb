#include "driver/report/rubric_text.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

#include "driver/base/moment.h"
#include "driver/report/quote.h"
#include "driver/result/score.h"

static const char *const SABOTAGE_WORDS[SABOTAGE_COUNT] = {
    [SABOTAGE_FOOTER] = "a wrong footer",
    [SABOTAGE_SIZE] = "a wrong size",
    [SABOTAGE_LINK] = "a broken link",
    [SABOTAGE_USED_ON_LIST] = "a used block on the free list",
    [SABOTAGE_HOLE_OFF_LIST] = "a free block off the list",
    [SABOTAGE_ADJACENT_HOLES] = "two free blocks side by side",
};

static const char *why_nothing(const result *r)
{
    return r->error.kind == FAIL_BUILD        ? "it did not build"
           : r->error.kind == FAIL_RULE       ? "it breaks a rule"
           : r->error.kind == FAIL_SUBMISSION ? "there is no one file to grade"
                                              : "it did not finish";
}

static void put_correctness_note(FILE *out, const result *r, const rubric *rules)
{
    size_t lenient = breakdown_credited_traces(r, rules) - r->valid_count;
    fprintf(out, "%zu of %zu trace%s passed", r->valid_count, r->trace_count,
            r->trace_count == 1 ? "" : "s");
    if (lenient)
        fprintf(out, ", and %zu more under the stock checks", lenient);
}

static void put_performance_note(FILE *out, const result *r, const course *c, bool checkpoint)
{
    const result *scored = breakdown_scored_result(r, course_rubric(c, checkpoint));
    if (!scored->valid) {
        fputs("there is a perf index only when every trace passes", out);
        return;
    }
    fprintf(out, "a perf index of %.2f out of %g%s", scored->perf_index,
            score_full_marks(c, checkpoint), scored == r ? "" : ", under the stock checks");
    double pass_mark = checkpoint ? c->checkpoint.pass_mark : c->final.pass_mark;
    if (pass_mark > 0)
        fprintf(out, "; the pass mark is %g", pass_mark);
}

static void put_checker_note(FILE *out, const checker_mark *mark)
{
    text_list missed = {0};
    size_t applied = 0;
    for (size_t i = 0; i < SABOTAGE_COUNT; i++) {
        applied += mark->damage[i].applied;
        if (mark->damage[i].applied && !mark->damage[i].noticed)
            text_list_add(&missed, SABOTAGE_WORDS[i]);
    }
    char *list = text_list_join(&missed, ", ");
    if (mark->state == CHECKER_ABSENT)
        fputs("there is no heap checker", out);
    else if (mark->state == CHECKER_REJECTS_SOUND_HEAP)
        fputs("it finds fault with a heap that is sound", out);
    else if (mark->state == CHECKER_NOT_MARKED)
        fputs("it was not tested, so staff will mark it", out);
    else if (mark->state == CHECKER_LAYOUT_UNKNOWN || applied == 0)
        fputs("the driver cannot follow this heap's layout, so staff will mark it", out);
    else
        fprintf(out, "it notices %zu of %zu kinds of damage%s%s", applied - missed.count, applied,
                missed.count ? ", and misses " : "", list);
    free(list);
    text_list_free(&missed);
}

static void put_strict_note(FILE *out, const result *r)
{
    for (const trace_result *t = r->traces; t < r->traces + r->trace_count; t++) {
        if (t->valid || t->error.stock_passes != ANSWER_YES)
            continue;
        fprintf(out, "only the strict checks find this, at line %u of %s: %s",
                (unsigned)t->error.line, t->name, t->error.summary ? t->error.summary : "");
        if (t->error.source)
            fprintf(out, " (%s)", t->error.source);
        return;
    }
}

/* Takes `text` over. */
static void put_taken(FILE *out, const char *before, char *text, const char *after)
{
    fprintf(out, "%s%s%s", before, text, after);
    free(text);
}

static void put_deduction(FILE *out, const char *before, deduction d)
{
    fprintf(out, "%s%g%s", before, d.amount,
            d.is_percent    ? "%"
            : d.amount == 1 ? " point"
                            : " points");
}

static void put_late_note(FILE *out, const breakdown *b, const rubric *rules,
                          const circumstances *of)
{
    double seconds = breakdown_seconds_late(rules, of), extension = of->marks.extension.value;
    bool is_known = !isnan(seconds) || of->arrived.source == TIME_CANVAS;
    if (seconds > 0)
        put_taken(out, "", moment_span_text(seconds), " late");
    else if (isnan(seconds) && of->marked_late)
        fprintf(out, "Canvas marks it late%s",
                b->is_late ? ", and does not say how late" : ", which the extension excuses");
    else if (is_known)
        fputs("on time", out);
    if (of->marks.late_by.given)
        fputs(", by the staff's record", out);
    else if (!isnan(seconds))
        put_taken(out, of->arrived.source == TIME_COMMIT ? ", last committed " : ", submitted ",
                  moment_text(of->arrived.seconds), "");
    fprintf(out, "%sdue %s", is_known ? "; " : "", rules->deadline);
    if (extension > 0)
        put_taken(out, ", extended by ", moment_span_text(extension), "");
    if (!rules->has_late_penalty || (is_known && !b->is_late))
        return;
    put_deduction(out, "; lateness costs ", rules->late_penalty);
    if (rules->late_period > 0)
        fprintf(out, " for each %s or part of one", moment_unit_name(rules->late_period));
    if (rules->has_late_cap)
        put_deduction(out, ", up to ", rules->late_cap);
}

void explain_breakdown(result *r, const course *c, bool checkpoint, const circumstances *of)
{
    const rubric *rules = course_rubric(c, checkpoint);
    breakdown *b = &r->breakdown;
    breakdown_free(b);
    *b = breakdown_of(r, c, checkpoint, of);
    for (breakdown_item *item = b->items; item < b->items + b->count; item++) {
        text_builder note;
        FILE *out = text_begin(&note);
        if (of->has_no_score)
            fputs("not graded", out);
        else if (item->kind == ITEM_LATE)
            put_late_note(out, b, rules, of);
        else if (item->kind == ITEM_MANUAL && isnan(item->points))
            fputs(b->overridden ? "not marked" : "staff will mark it", out);
        else if ((item->kind == ITEM_MANUAL && (item->points > 0 || !of->has_no_work)) ||
                 (item->kind == ITEM_CHECKER && of->marks.checker.given))
            fputs("marked by staff", out);
        else if (r->error.kind != FAIL_NONE)
            fputs(item->kind == ITEM_STRICT ? "" : why_nothing(r), out);
        else if (item->kind == ITEM_CORRECTNESS)
            put_correctness_note(out, r, rules);
        else if (item->kind == ITEM_PERFORMANCE)
            put_performance_note(out, r, c, checkpoint);
        else if (item->kind == ITEM_CHECKER)
            put_checker_note(out, &r->checker);
        else
            put_strict_note(out, r);
        item->note = text_finish(&note);
    }
}

char *report_item_title(const breakdown_item *item)
{
    char *title = text_copy(item->name);
    *title = (char)toupper((unsigned char)*title);
    return title;
}

static void put_points(FILE *out, const char *name, int width, double points, double out_of,
                       const char *note)
{
    char most[32] = "";
    if (out_of > 0)
        snprintf(most, sizeof most, "of %g", out_of);
    fputs("  ", out);
    text_put_padded(out, name, width);
    if (isnan(points))
        fprintf(out, " %7s", "-");
    else
        fprintf(out, " %7.2f", points);
    fprintf(out, *note ? " %-7s " : " %s", most);
    quote_inline(out, note);
    fputc('\n', out);
}

void report_breakdown(FILE *out, const breakdown *b)
{
    if (b->count == 0)
        return;
    int width = text_width("total");
    double open = 0;
    for (const breakdown_item *item = b->items; item < b->items + b->count; item++) {
        width = text_width(item->name) > width ? text_width(item->name) : width;
        open += item->to_mark ? item->out_of : 0;
    }
    fputs("\nPoints:\n", out);
    for (const breakdown_item *item = b->items; item < b->items + b->count; item++)
        if (item->kind != ITEM_STRICT || *item->note)
            put_points(out, item->name, width, item->points, item->out_of, item->note);
    char *note = b->overridden ? text_copy("set by staff, in place of the sum")
                 : open > 0    ? text_format("so far, with %g still to be marked", open)
                               : text_copy("");
    put_points(out, "total", width, b->grade, b->out_of, note);
    free(note);
    if (b->comment) {
        fputs("From the staff:\n", out);
        quote_lines(out, "  ", b->comment);
    }
}

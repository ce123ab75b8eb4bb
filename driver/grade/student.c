#include "driver/grade/student.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "driver/base/fatal.h"
#include "driver/report/rubric_text.h"

static const char *const STATES[] = {[STUDENT_MISSING] = "missing",
                                     [STUDENT_AMBIGUOUS] = "ambiguous",
                                     [STUDENT_ARCHIVE] = "archive",
                                     [STUDENT_UNGRADED] = "ungraded"};

void student_set_aside(student *s, student_state state, const char *course_name, char *why)
{
    result_free(&s->result);
    s->state = state;
    s->result = result_begin(s->file ? s->file : "mm.c", course_name, 0);
    s->result.error = (failure){.kind = FAIL_SUBMISSION, .symptom = FAIL_SUBMISSION};
    if (state == STUDENT_UNGRADED)
        s->result.perf_index = s->result.relative_index = NAN;
    failure_set_message(&s->result.error, why);
    free(why);
}

void student_apply_rubric(student *s, const course *c, bool checkpoint, bool has_marks)
{
    bool lacks_stock = course_rubric(c, checkpoint)->has_strict_penalty &&
                       result_fails_only_strict(&s->result) && !s->result.under_stock;
    if (lacks_stock)
        advise("%s has no grade until its download is graded again, for the stock checks' score",
               s->name);
    circumstances of = {.has_no_score = s->state == STUDENT_UNGRADED || lacks_stock,
                        .has_no_work = s->state != STUDENT_JUDGED,
                        .marked_late = s->late,
                        .arrived = s->arrived,
                        .marks = s->marks};
    if (s->scheme == NAMING_CANVAS)
        of.arrived.source = TIME_CANVAS;
    breakdown_free(&s->result.breakdown);
    if (has_marks || course_rubric(c, checkpoint)->is_set)
        explain_breakdown(&s->result, c, checkpoint, &of);
}

bool student_is_late(const student *s)
{
    const breakdown *b = &s->result.breakdown;
    return breakdown_find(b, ITEM_LATE) ? b->is_late : s->late;
}

const char *student_status(const student *s)
{
    if (s->state != STUDENT_JUDGED)
        return STATES[s->state];
    if (s->result.error.kind == FAIL_BUILD)
        return "build_error";
    return s->result.error.kind == FAIL_RULE ? "broke_rule" : s->result.valid ? "ok" : "failed";
}

student_state student_state_named(const char *status)
{
    for (size_t i = 0; i < sizeof STATES / sizeof *STATES; i++)
        if (text_equal(status, STATES[i]))
            return (student_state)i;
    return STUDENT_JUDGED;
}

/* Addresses outside the heap, and bytes taken from them, differ in every process. */
static void put_without_addresses(FILE *out, const char *text)
{
    for (const char *at = text; *at;) {
        bool hides = text_starts(at, "0x") && at > text && strchr(" (:", at[-1]);
        if (hides)
            fputs("0x...", out);
        else
            fputc(*at, out);
        at += hides ? 2 + strspn(at + 2, "0123456789abcdef") : 1;
    }
}

/* Counted grades must be the same in every run, so this also omits where a limit chanced to fall.
 */
static char *repeatable_failure(const result *r, const failure *f)
{
    bool any_call =
        f->symptom == FAIL_TIMEOUT || f->symptom == FAIL_OUTPUT || f->symptom == FAIL_MEMORY;
    bool any_line = any_call || f->symptom == FAIL_HANG || f->symptom == FAIL_STACK_OVERFLOW;
    text_builder reason;
    FILE *out = text_begin(&reason);
    for (const trace_result *t = r->traces; t < r->traces + r->trace_count; t++) {
        if (f == &t->error && any_call)
            fprintf(out, "%s: it went past the %s limit", t->name,
                    f->symptom == FAIL_TIMEOUT ? "time" : failure_kind_name(f->symptom));
        else if (f == &t->error)
            fprintf(out, "%s line %u: ", t->name, (unsigned)f->line);
    }
    if (!any_call)
        put_without_addresses(out, f->summary);
    if (!any_line && f->source)
        fprintf(out, " (%s)", f->source);
    return text_finish(&reason);
}

char *student_failure(const student *s)
{
    const result *r = &s->result;
    const failure *f = result_failure(r);
    if (f && f != &r->error && r->scored_by_steps)
        return repeatable_failure(r, f);
    text_builder reason;
    FILE *out = text_begin(&reason);
    for (size_t i = 0; i < r->trace_count; i++)
        if (f == &r->traces[i].error)
            fprintf(out, "%s line %u: ", r->traces[i].name, (unsigned)f->line);
    if (f)
        fputs(f->summary, out);
    if (f && f->source)
        fprintf(out, " (%s)", f->source);
    return text_finish(&reason);
}

char *student_reason(const student *s)
{
    char *failed = student_failure(s);
    char *uncounted =
        s->result.uncounted ? text_format("no counted speed: %s", s->result.uncounted) : NULL;
    const char *const parts[] = {failed, uncounted, s->remark, s->replaces};
    text_builder reason;
    FILE *out = text_begin(&reason);
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        if (parts[i])
            fprintf(out, "%s%s", ftell(out) > 0 ? "; " : "", parts[i]);
    free(uncounted);
    free(failed);
    return text_finish(&reason);
}

void student_free(student *s)
{
    free(s->name);
    free(s->id);
    free(s->file);
    free(s->called);
    free(s->remark);
    free(s->work);
    free(s->replaces);
    submitter_list_free(&s->submitters);
    account_free(&s->files);
    text_list_free(&s->paths);
    text_list_free(&s->names);
    result_free(&s->result);
}

#include "driver/grade/outputs.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "driver/base/csv_write.h"
#include "driver/base/fatal.h"
#include "driver/base/moment.h"
#include "driver/grade/rubric_outputs.h"
#include "driver/report/json.h"
#include "driver/report/quote.h"
#include "driver/report/rubric_text.h"
#include "driver/report/terminal.h"
#include "driver/result/score.h"

enum { NAME_COLUMNS = 24, REASON_BYTES = 160 };

/* A fall in utilization this much beyond the class's median is pointed out. */
static const double NOTABLE_FALL = 0.03;

double outputs_grade(const student *s, const run_settings *settings)
{
    if (s->result.breakdown.count > 0)
        return s->result.breakdown.grade;
    return s->state == STUDENT_UNGRADED
               ? NAN
               : score_grade(&s->result, settings->course, settings->checkpoint);
}

static bool met_hidden(const student *s)
{
    return s->result.valid && (!isnan(s->hidden.util) || s->hidden.failed > 0);
}

static void put_row(csv_writer *csv, const student *s, double grade, const graded_class *graded)
{
    static const char *const ANSWERS[] = {[ANSWER_NO] = "no", [ANSWER_YES] = "yes"};
    const result *r = &s->result;
    char *reason = student_reason(s);
    csv_put_text(csv, s->name);
    csv_put_text(csv, s->file);
    csv_put_text(csv, student_status(s));
    csv_put_real(csv, r->bits ? (double)r->bits : NAN, 0);
    csv_put_real(csv, (double)r->valid_count, 0);
    csv_put_real(csv, r->util, 6);
    csv_put_real(csv, r->kops, 0);
    csv_put_real(csv, r->perf_index, 2);
    csv_put_real(csv, r->relative_index, 2);
    csv_put_text(csv, ANSWERS[result_stock_passes(r)]);
    csv_put_text(csv, reason);
    csv_put_real(csv, grade, 2);
    csv_put_text(csv, student_is_late(s) ? "late" : NULL);
    csv_put_text(csv, s->id);
    if (graded->has_hidden) {
        csv_put_real(csv, s->hidden.util, 6);
        csv_put_real(csv, s->hidden.change, 6);
        csv_put_real(csv, met_hidden(s) ? (double)s->hidden.failed : NAN, 0);
    }
    if (graded->settings->counting) {
        csv_put_real(csv, r->steps ? (double)r->steps : NAN, 0);
        csv_put_real(csv, r->steps_per_op, 4);
    }
    rubric_put_cells(csv, s);
    csv_end_row(csv);
    free(reason);
}

void outputs_csv(FILE *out, const graded_class *graded, const double *grades)
{
    csv_writer csv = {.out = out, .separator = ',', .in_row = true};
    fputs("student,file,status,bits,traces_passed,util,kops,perf_index,relative_index,"
          "stock_passes,reason,grade,late,id",
          out);
    fputs(graded->has_hidden ? ",hidden_util,hidden_change,hidden_failed" : "", out);
    fputs(graded->settings->counting ? ",steps,steps_per_op" : "", out);
    if (graded->roster->count > 0)
        rubric_put_titles(&csv, &graded->roster->students->result.breakdown);
    csv_end_row(&csv);
    for (size_t i = 0; i < graded->roster->count; i++) {
        const student *s = &graded->roster->students[i];
        put_row(&csv, s, grades ? grades[i] : outputs_grade(s, graded->settings), graded);
    }
}

/* Where the work came from, which a later run needs to keep this row beside its own. */
static void put_origin(json_writer *json, const student *s)
{
    json_put_string(json, "called", s->called);
    json_put_string(json, "naming", NAMING_NAMES[s->scheme]);
    json_put_count(json, "download", s->download);
    json_put_count(json, "version", s->version);
    json_put_string(json, "work", s->work);
    json_put_string(json, "replaces", s->replaces);
    char *time = s->arrived.source ? moment_text(s->arrived.seconds) : NULL;
    json_put_string(json, "handed_in", time);
    json_put_bool(json, "marked_late", s->late);
    free(time);
    json_begin_array(json, "submitters");
    for (size_t i = 0; i < s->submitters.count; i++) {
        json_begin_object(json, NULL);
        json_put_string(json, "name", s->submitters.people[i].name);
        json_put_string(json, "sid", s->submitters.people[i].sid);
        json_put_string(json, "email", s->submitters.people[i].email);
        json_end_object(json);
    }
    json_end_array(json);
    account_to_json(json, "files", &s->files);
}

static void put_student(json_writer *json, const student *s, const graded_class *graded)
{
    json_begin_object(json, NULL);
    json_put_string(json, "student", s->name);
    json_put_string(json, "id", s->id);
    json_put_string(json, "file", s->file);
    json_put_string(json, "status", student_status(s));
    json_put_bool(json, "late", student_is_late(s));
    json_put_string(json, "remark", s->remark);
    json_put_real(json, "grade", outputs_grade(s, graded->settings));
    if (met_hidden(s)) {
        json_begin_object(json, "hidden");
        json_put_real(json, "util", s->hidden.util);
        json_put_real(json, "change", s->hidden.change);
        json_put_count(json, "failed", s->hidden.failed);
        json_end_object(json);
    }
    report_json_members(json, &s->result);
    put_origin(json, s);
    json_end_object(json);
}

void outputs_json(FILE *out, const graded_class *graded)
{
    json_writer json = {.out = out};
    json_begin_object(&json, NULL);
    json_put_count(&json, "format", RESULT_FORMAT);
    json_begin_array(&json, "results");
    for (size_t i = 0; i < graded->roster->count; i++)
        put_student(&json, &graded->roster->students[i], graded);
    json_end_array(&json);
    json_begin_array(&json, "downloads");
    for (size_t i = 0; i < graded->roster->download_count; i++) {
        json_begin_object(&json, NULL);
        json_put_string(&json, "folder", graded->roster->downloads[i].folder);
        account_to_json(&json, "passed_over", &graded->roster->downloads[i].passed_over);
        json_end_object(&json);
    }
    json_end_array(&json);
    char *terms = text_format("%016" PRIx64, graded->terms);
    json_put_string(&json, "terms", terms);
    json_put_string(&json, "marks", graded->marks);
    free(terms);
    json_end_object(&json);
    fputc('\n', out);
}

static void put_field(FILE *out, const char *label, const char *value)
{
    if (value) {
        fprintf(out, "%-9s", label);
        quote_inline(out, value);
        fputc('\n', out);
    }
}

void outputs_feedback(FILE *out, const student *s, const run_settings *settings)
{
    const result *r = &s->result;
    const course *c = settings->course;
    put_field(out, "Student", s->name);
    put_field(out, "File", s->file);
    put_field(out, "Note", s->remark);
    if (s->late && !breakdown_find(&r->breakdown, ITEM_LATE))
        put_field(out, "Late", "yes; the score below takes nothing off for that");
    put_field(out, "Course", c->name);
    if (r->bits)
        fprintf(out, "Run as   %u-bit code, with %s checks\n", r->bits,
                r->strict ? "strict" : "stock");
    if (!isnan(outputs_grade(s, settings)))
        fprintf(out, "Grade    %.2f of %g\n", outputs_grade(s, settings),
                r->breakdown.count ? r->breakdown.out_of
                                   : score_full_marks(c, settings->checkpoint));
    report_breakdown(out, &r->breakdown);
    if (result_failure(r) || r->notes.count > 0)
        fputc('\n', out);
    report_failures(out, r);
    if (r->trace_count > 0) {
        report_table(out, "mm", r, c);
        fputc('\n', out);
        report_indexes(out, r, c, settings->checkpoint);
    }
}

static int by_value(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static double perf_index_of(const student *s)
{
    return s->result.valid ? s->result.perf_index : NAN;
}

static double hidden_change_of(const student *s)
{
    return s->hidden.change;
}

/* Over those who have the figure. */
static double median(const roster *r, double (*figure)(const student *))
{
    double *values = must_calloc(r->count, sizeof *values);
    size_t count = 0;
    for (size_t i = 0; i < r->count; i++) {
        values[count] = figure(&r->students[i]);
        count += isnan(values[count]) ? 0U : 1U;
    }
    qsort(values, count, sizeof *values, by_value);
    double middle = count ? (values[(count - 1) / 2] + values[count / 2]) / 2 : NAN;
    free(values);
    return middle;
}

static void put_name(FILE *out, const student *s)
{
    fputs("  ", out);
    text_put_padded(out, s->name, NAME_COLUMNS);
    fputc(' ', out);
}

static void put_hidden(FILE *out, const roster *r)
{
    double usual = median(r, hidden_change_of);
    if (!isnan(usual))
        fprintf(out, "On the hidden traces, the median change in utilization is %+.1f points.\n",
                100 * usual);
    for (const student *s = r->students; s < r->students + r->count; s++) {
        bool fell = s->hidden.change < usual - NOTABLE_FALL;
        if (!fell && s->hidden.failed == 0)
            continue;
        put_name(out, s);
        if (fell)
            fprintf(out, "%+.1f points%s", 100 * s->hidden.change, s->hidden.failed ? "; " : "");
        if (s->hidden.failed)
            fprintf(out, "fails %zu of the hidden traces", s->hidden.failed);
        fputc('\n', out);
    }
}

/* A failure can be long, and is in the feedback too. The remarks name files, so they stay whole. */
static void put_reason(FILE *out, const student *s)
{
    char *failed = student_failure(s), *reason = student_reason(s), clipped[REASON_BYTES];
    if (*reason) {
        put_name(out, s);
        fprintf(out, "%-12s", student_status(s));
        bool clip = s->state == STUDENT_JUDGED &&
                    snprintf(clipped, sizeof clipped, "%s", failed) >= REASON_BYTES;
        quote_inline(out, clip ? clipped : failed);
        fputs(clip ? "..." : "", out);
        quote_inline(out, reason + strlen(failed));
        fputc('\n', out);
    }
    free(reason);
    free(failed);
}

void outputs_passed_over(FILE *out, const account *entries)
{
    for (size_t i = 0; i < entries->count; i++) {
        fputs("Passed over ", out);
        quote_inline(out, entries->lines[i].file);
        fputs(": ", out);
        quote_inline(out, entries->lines[i].reason);
        fputc('\n', out);
    }
}

void outputs_summary(FILE *out, const graded_class *graded)
{
    const roster *r = graded->roster;
    size_t valid = 0, unjudged = 0, strict_only = 0, late = 0;
    for (const student *s = r->students; s < r->students + r->count; s++) {
        valid += s->result.valid;
        unjudged += s->state != STUDENT_JUDGED;
        strict_only += !s->result.valid && result_stock_passes(&s->result) == ANSWER_YES;
        late += student_is_late(s);
        put_reason(out, s);
    }
    fprintf(out, "%zu student%s: %zu passed, %zu failed", r->count, r->count == 1 ? "" : "s", valid,
            r->count - valid - unjudged);
    if (strict_only)
        fprintf(out, " (%zu would pass the stock checks)", strict_only);
    if (unjudged)
        fprintf(out, ", %zu could not be graded", unjudged);
    if (late)
        fprintf(out, "; %zu late", late);
    fputs(".\n", out);
    if (valid)
        fprintf(out, "The median perf index of those who passed is %.1f.\n",
                median(r, perf_index_of));
    rubric_put_summary(out, r);
    if (graded->has_hidden)
        put_hidden(out, r);
}

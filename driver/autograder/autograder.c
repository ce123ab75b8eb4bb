#include "driver/autograder/autograder.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

#include "driver/base/json_write.h"
#include "driver/report/quote.h"
#include "driver/report/rubric_text.h"

enum { FIGURE_COUNT = 4 };

typedef struct {
    const char *name;
    double value;
} figure;

/* Neither platform takes null for a number. */
static double rounded(double value, double scale)
{
    return isfinite(value) ? round(value * scale) / scale : 0;
}

/* The columns of the leaderboard. */
static figure figure_at(const result *r, size_t index)
{
    const figure figures[FIGURE_COUNT] = {{"Perf index", rounded(r->perf_index, 100)},
                                          {"Relative index", rounded(r->relative_index, 100)},
                                          {"Utilization", rounded(100 * r->util, 100)},
                                          {"Kops", rounded(r->kops, 1)}};
    return figures[index];
}

static char *account_of(const failure *f)
{
    text_builder text;
    FILE *out = text_begin(&text);
    if (f->line)
        fprintf(out, "Line %u of the trace: ", (unsigned)f->line);
    quote_lines(out, "", f->summary);
    quote_lines(out, "", f->details ? f->details : "");
    return text_finish(&text);
}

static char *outcome_of(const trace_result *t)
{
    if (!t->valid)
        return account_of(&t->error);
    if (isnan(t->secs) && t->steps)
        return text_format("Utilization %.1f%%, %.2f steps an operation", 100 * t->util,
                           (double)t->steps / t->ops);
    if (isnan(t->secs))
        return text_format("Utilization %.1f%%", 100 * t->util);
    return text_format("Utilization %.1f%%, %.0f Kops", 100 * t->util, t->ops / t->secs / 1e3);
}

/* Takes `output` over. */
static void put_test(json_writer *json, const char *name, bool passed, char *output)
{
    json_begin_object(json, NULL);
    json_put_string(json, "name", name);
    json_put_string(json, "status", passed ? "passed" : "failed");
    json_put_string(json, "output", output);
    json_end_object(json);
    free(output);
}

bool autograder_scores(const breakdown_item *item, bool autolab)
{
    return item->kind != ITEM_MANUAL && !(autolab && item->kind == ITEM_LATE);
}

/* What waits for a person has no score, which Gradescope would show as a failure. */
static void put_item(json_writer *json, const breakdown_item *item)
{
    char *title = report_item_title(item), *note = quote_defused(item->note);
    json_begin_object(json, NULL);
    json_put_string(json, "name", title);
    if (!isnan(item->points) && autograder_scores(item, false)) {
        json_put_real(json, "score", item->points);
        json_put_real(json, "max_score", item->out_of);
    }
    json_put_string(json, "output", note);
    json_end_object(json);
    free(note);
    free(title);
}

/* What waits for a person is left out, and so stays blank. */
static void put_problems(json_writer *json, const breakdown *b)
{
    for (const breakdown_item *item = b->items; item < b->items + b->count; item++) {
        char *title = report_item_title(item);
        if (autograder_scores(item, true) && !item->to_mark)
            json_put_real(json, title, rounded(item->points, 100));
        free(title);
    }
}

void autograder_gradescope(FILE *out, const student *s, const run_settings *settings)
{
    const result *r = &s->result;
    text_builder feedback;
    outputs_feedback(text_begin(&feedback), s, settings);
    char *text = text_finish(&feedback);

    json_writer json = {.out = out};
    json_begin_object(&json, NULL);
    json_put_real(&json, "score", rounded(outputs_grade(s, settings), 100));
    json_put_string(&json, "output", text);
    json_put_string(&json, "output_format", "text"); /* the default would be read as HTML */
    json_put_string(&json, "test_output_format", "text");
    json_put_string(&json, "test_name_format", "text");
    json_begin_array(&json, "tests");
    for (size_t i = 0; i < r->breakdown.count; i++)
        if (*r->breakdown.items[i].note)
            put_item(&json, &r->breakdown.items[i]);
    if (r->error.kind != FAIL_NONE)
        put_test(&json, "mm.c", false, account_of(&r->error));
    for (size_t i = 0; i < r->trace_count; i++)
        put_test(&json, r->traces[i].name, r->traces[i].valid, outcome_of(&r->traces[i]));
    json_end_array(&json);
    json_begin_array(&json, "leaderboard");
    for (size_t i = 0; i < FIGURE_COUNT; i++) {
        json_begin_object(&json, NULL);
        json_put_string(&json, "name", figure_at(r, i).name);
        json_put_real(&json, "value", figure_at(r, i).value);
        json_end_object(&json);
    }
    json_end_array(&json);
    json_end_object(&json);
    fputc('\n', out);
    free(text);
}

void autograder_autolab(FILE *out, const student *s, const run_settings *settings,
                        const char *problem)
{
    outputs_feedback(out, s, settings);

    text_builder line;
    json_writer json = {.out = text_begin(&line)};
    json_begin_object(&json, NULL);
    json_begin_object(&json, "scores");
    if (!problem && s->result.breakdown.count > 0 && !s->result.breakdown.overridden)
        put_problems(&json, &s->result.breakdown);
    else
        json_put_real(&json, problem ? problem : AUTOLAB_DEFAULT_PROBLEM,
                      rounded(outputs_grade(s, settings), 100));
    json_end_object(&json);
    json_begin_array(&json, "scoreboard");
    for (size_t i = 0; i < FIGURE_COUNT; i++)
        json_put_real(&json, NULL, figure_at(&s->result, i).value);
    json_end_array(&json);
    json_end_object(&json);

    /* Autolab puts quotes around any word that a colon follows, even within a string. */
    char *text = text_finish(&line);
    bool after_word = false;
    for (const char *at = text; *at; at++) {
        if (*at == ':' && after_word) {
            fputs("\\u003a", out);
        } else {
            fputc(*at, out);
            after_word = isalnum((unsigned char)*at) || *at == '_';
        }
    }
    fputc('\n', out);
    free(text);
}

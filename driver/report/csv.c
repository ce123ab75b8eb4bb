#include "driver/report/comparison.h"

#include <math.h>
#include <stdlib.h>

#include "driver/base/csv_write.h"
#include "driver/result/standings.h"

static void put_heading(csv_writer *csv, const char *names)
{
    text_list words = {0};
    text_list_add_words(&words, names);
    for (size_t i = 0; i < words.count; i++)
        csv_put_text(csv, words.items[i]);
    text_list_free(&words);
}

static void put_notes(csv_writer *csv, const result *r)
{
    text_builder joined;
    FILE *out = text_begin(&joined);
    for (size_t i = 0; i < r->notes.count; i++)
        fprintf(out, "%s%s", i ? "; " : "", r->notes.items[i]);
    char *text = text_finish(&joined);
    csv_put_text(csv, text);
    free(text);
}

static void put_standing(csv_writer *csv, const standing *s, bool with_steps)
{
    const result *r = s->result;
    const failure *f = result_failure(r);
    csv_put_text(csv, r->allocator);
    csv_put_real(csv, s->rank ? (double)s->rank : NAN, 0);
    csv_put_text(csv, r->valid ? "true" : "false");
    csv_put_real(csv, r->bits, 0);
    csv_put_real(csv, r->util, 6);
    csv_put_real(csv, r->kops, 0);
    csv_put_real(csv, r->speed_ratio, 5);
    csv_put_real(csv, r->uncertainty, 3);
    csv_put_real(csv, r->perf_index, 2);
    csv_put_real(csv, r->relative_index, 2);
    csv_put_text(csv, s->frontier ? "true" : "false");
    csv_put_text(csv, f ? f->summary : NULL);
    put_notes(csv, r);
    if (with_steps) {
        csv_put_real(csv, r->steps ? (double)r->steps : NAN, 0);
        csv_put_real(csv, r->steps_per_op, 4);
    }
    if (r->as_program)
        csv_put_real(csv, r->resident_util, 6);
    csv_end_row(csv);
}

static void put_trace(csv_writer *csv, const result *r, const trace_result *t, bool with_steps)
{
    csv_put_text(csv, r->allocator);
    csv_put_text(csv, t->name);
    csv_put_text(csv, t->valid ? "true" : "false");
    csv_put_real(csv, t->ops, 0);
    csv_put_real(csv, t->util, 6);
    csv_put_real(csv, t->secs, 9);
    csv_put_real(csv, t->ops / t->secs / 1e3, 0);
    csv_put_real(csv, t->libc_secs / t->secs, 5);
    csv_put_text(csv, t->error.summary);
    csv_put_text(csv, r->error.summary);
    if (with_steps)
        csv_put_real(csv, t->steps ? (double)t->steps : NAN, 0);
    if (r->as_program)
        csv_put_real(csv, t->resident_util, 6);
    csv_end_row(csv);
}

void report_csv(FILE *out, const result *results, size_t count, bool by_trace)
{
    csv_writer csv = {.out = out, .separator = ','};
    standing *table = standings_of(results, count);
    put_heading(&csv,
                by_trace
                    ? "allocator trace valid ops util secs kops speed_ratio error allocator_error"
                    : "allocator rank valid bits util kops speed_ratio speed_uncertainty "
                      "perf_index relative_index frontier error notes");
    bool with_steps = results_have_steps(results, count);
    if (with_steps)
        put_heading(&csv, by_trace ? "steps" : "steps steps_per_op");
    put_heading(&csv, results->as_program ? "resident_util" : "");
    csv_end_row(&csv);
    for (const standing *s = table; s < table + count; s++) {
        if (!by_trace)
            put_standing(&csv, s, with_steps);
        for (size_t i = 0; by_trace && i < s->result->trace_count; i++)
            put_trace(&csv, s->result, &s->result->traces[i], with_steps);
    }
    free(table);
}

#include "driver/report/comparison.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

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

/* The names of the macros that any of them swept. */
static text_list swept_macros(const result *results, size_t count)
{
    text_list names = {0};
    for (const result *r = results; r < results + count; r++) {
        for (size_t i = 0; i < r->sweep.count; i++) {
            const char *define = r->sweep.items[i];
            char *name = text_format("%.*s", (int)strcspn(define, "="), define);
            if (!text_list_has(&names, name))
                text_list_add(&names, name);
            free(name);
        }
    }
    return names;
}

static void end_with_values(csv_writer *csv, const result *r, const text_list *macros)
{
    for (char *const *name = macros->items; name && *name; name++) {
        const char *value = NULL;
        for (char *const *define = r->sweep.items; define && *define; define++)
            if (text_starts(*define, *name) && (*define)[strlen(*name)] == '=')
                value = *define + strlen(*name) + 1;
        csv_put_text(csv, value);
    }
    csv_end_row(csv);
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
    text_list macros = swept_macros(results, count);
    for (size_t i = 0; i < macros.count; i++)
        csv_put_text(&csv, macros.items[i]);
    csv_end_row(&csv);
    for (const standing *s = table; s < table + count; s++) {
        for (size_t i = 0; i < (by_trace ? s->result->trace_count : 1); i++) {
            if (by_trace)
                put_trace(&csv, s->result, &s->result->traces[i], with_steps);
            else
                put_standing(&csv, s, with_steps);
            end_with_values(&csv, s->result, &macros);
        }
    }
    text_list_free(&macros);
    free(table);
}

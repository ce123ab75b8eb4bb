#include "driver/report/json.h"

#include <stdlib.h>
#include <string.h>

#include "driver/report/quote.h"
#include "driver/report/rubric_json.h"
#include "driver/report/time.h"
#include "driver/result/standings.h"

static void put_answer(json_writer *json, const char *key, answer value)
{
    if (value == ANSWER_UNKNOWN)
        json_put_null(json, key);
    else
        json_put_bool(json, key, value == ANSWER_YES);
}

/* Lines, ranks and steps count from 1, so 0 means none. */
static void put_ordinal(json_writer *json, const char *key, uint64_t number)
{
    if (number > 0)
        json_put_count(json, key, number);
    else
        json_put_null(json, key);
}

static void put_cause(json_writer *json, const failure_cause *cause)
{
    if (cause->rule == RULE_NONE) {
        json_put_null(json, "cause");
        return;
    }
    json_begin_object(json, "cause");
    put_ordinal(json, "line", cause->line);
    json_put_string(json, "rule", heap_rule_name(cause->rule));
    json_begin_array(json, "suspects");
    for (unsigned i = 0; i < cause->suspect_count; i++) {
        json_begin_object(json, NULL);
        json_put_string(json, "source", cause->suspects[i].source);
        json_put_string(json, "function", cause->suspects[i].function);
        json_end_object(json);
    }
    json_end_array(json);
    json_end_object(json);
}

void report_json_failure(json_writer *json, const failure *f)
{
    if (f->kind == FAIL_NONE) {
        json_put_null(json, "error");
        return;
    }
    char *message =
        text_format("%s%s%s", f->summary, f->details ? "\n" : "", f->details ? f->details : "");
    char *harmless = quote_defused(message);
    json_begin_object(json, "error");
    json_put_string(json, "kind", failure_kind_name(f->kind));
    put_ordinal(json, "line", f->line);
    json_put_string(json, "source", f->source);
    json_put_string(json, "message", harmless);
    json_put_string(json, "function", f->function);
    json_put_string(json, "symptom", failure_kind_name(f->symptom));
    put_ordinal(json, "detected_line", f->detected_line);
    put_answer(json, "stock_passes", f->stock_passes);
    put_cause(json, &f->cause);
    json_end_object(json);
    free(harmless);
    free(message);
}

static void put_waste(json_writer *json, const trace_result *t)
{
    if (!t->valid || !t->waste.measured) {
        json_put_null(json, "waste");
        return;
    }
    json_begin_object(json, "waste");
    json_put_count(json, "payload", t->waste.payload);
    json_put_count(json, "padding", t->waste.padding);
    json_put_count(json, "overhead", t->waste.overhead);
    json_put_count(json, "holes", t->waste.holes);
    json_put_count(json, "tail", trace_result_tail(t));
    json_put_string(json, "evidence", t->waste.evidence);
    json_end_object(json);
}

static void put_trace(json_writer *json, const trace_result *t, bool is_peer)
{
    json_begin_object(json, NULL);
    json_put_string(json, "name", t->name);
    json_put_bool(json, "valid", t->valid);
    json_put_count(json, "ops", t->ops);
    json_put_count(json, "weight", t->weight);
    json_put_real(json, "util", t->util);
    json_put_count(json, "peak_payload", t->peak_payload);
    json_put_count(json, "least_heap", t->least_heap);
    if (t->valid && !is_peer) {
        json_put_count(json, "heap", t->heap);
        json_put_bool(json, "repeatable", t->repeatable);
    } else {
        json_put_null(json, "heap");
    }
    json_put_real(json, "secs", t->secs);
    json_put_real(json, "kops", t->ops / t->secs / 1e3);
    json_put_real(json, "libc_secs", t->libc_secs);
    report_json_failure(json, &t->error);
    put_waste(json, t);
    put_ordinal(json, "steps", t->steps);
    put_ordinal(json, "resident", t->valid ? t->resident : 0);
    json_put_real(json, "resident_util", t->resident_util);
    json_end_object(json);
}

static void put_strings(json_writer *json, const char *key, char *const *items, size_t count)
{
    json_begin_array(json, key);
    for (size_t i = 0; i < count; i++)
        json_put_string(json, NULL, items[i]);
    json_end_array(json);
}

static void put_sweep(json_writer *json, const result *r)
{
    if (r->sweep.count == 0) {
        json_put_null(json, "sweep");
        return;
    }
    json_begin_object(json, "sweep");
    json_put_string(json, "file", r->swept_file);
    json_begin_object(json, "values");
    for (size_t i = 0; i < r->sweep.count; i++) {
        char *name = text_copy(r->sweep.items[i]), *value = name;
        strsep(&value, "=");
        json_put_string(json, name, value);
        free(name);
    }
    json_end_object(json);
    json_end_object(json);
}

void report_json_members(json_writer *json, const result *r)
{
    json_put_count(json, "format", RESULT_FORMAT);
    json_put_string(json, "allocator", r->allocator);
    json_put_string(json, "course", r->course);
    json_put_count(json, "bits", r->bits);
    json_put_bool(json, "valid", r->valid);
    json_put_real(json, "util", r->util);
    json_put_real(json, "kops", r->kops);
    json_put_real(json, "perf_index", r->perf_index);
    json_put_real(json, "relative_index", r->relative_index);
    report_json_failure(json, &r->error);
    json_put_real(json, "speed_ratio", r->speed_ratio);
    json_put_real(json, "speed_uncertainty", r->uncertainty);
    json_put_real(json, "libc_kops", r->libc_kops);
    json_put_real(json, "ceiling", r->ceiling);
    json_put_real(json, "penalty", r->penalty);
    json_put_string(json, "checks", r->strict ? "strict" : "stock");
    put_answer(json, "stock_passes", result_stock_passes(r));
    json_put_bool(json, "peer", r->is_peer);
    put_strings(json, "team", r->team, r->has_team ? TEAM_FIELDS : 0);
    put_strings(json, "notes", r->notes.items, r->notes.count);
    json_begin_array(json, "traces");
    for (size_t i = 0; i < r->trace_count; i++)
        put_trace(json, &r->traces[i], r->is_peer);
    json_end_array(json);
    json_put_string(json, "speed", r->scored_by_steps ? "counted" : "timed");
    put_ordinal(json, "steps", r->steps);
    json_put_real(json, "steps_per_op", r->steps_per_op);
    json_put_real(json, "mean_steps", r->mean_steps);
    json_put_string(json, "compiler", r->compiler);
    json_put_string(json, "uncounted", r->uncounted);
    json_put_bool(json, "as_program", r->as_program);
    json_put_real(json, "resident_util", r->resident_util);
    json_put_string(json, "library", r->library);
    json_put_string(json, "library_version", r->version);
    json_put_string(json, "heap_measure", r->by_highest_address ? "highest_address" : "break");
    put_sweep(json, r);
    report_json_time(json, r);
    rubric_json_put(json, r);
}

void report_json(FILE *out, const result *r)
{
    json_writer json = {.out = out};
    json_begin_object(&json, NULL);
    report_json_members(&json, r);
    json_end_object(&json);
    fputc('\n', out);
}

void report_json_standings(json_writer *json, const result *results, size_t count)
{
    standing *table = standings_of(results, count);
    json_begin_array(json, "results");
    for (const result *r = results; r < results + count; r++) {
        const standing *place = table;
        while (place->result != r)
            place++;
        json_begin_object(json, NULL);
        report_json_members(json, r);
        put_ordinal(json, "rank", place->rank);
        put_ordinal(json, "speed_rank", place->speed_rank);
        json_put_bool(json, "frontier", place->frontier);
        json_end_object(json);
    }
    json_end_array(json);
    free(table);
}

void report_json_comparison(FILE *out, const result *results, size_t count)
{
    json_writer json = {.out = out};
    json_begin_object(&json, NULL);
    json_put_count(&json, "format", RESULT_FORMAT);
    report_json_standings(&json, results, count);
    json_end_object(&json);
    fputc('\n', out);
}

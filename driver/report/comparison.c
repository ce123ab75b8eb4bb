#include "driver/report/comparison.h"

#include <math.h>
#include <stdlib.h>

#include "driver/base/progress.h"
#include "driver/report/quote.h"
#include "driver/result/standings.h"

static int name_width(const result *results, size_t count)
{
    int width = text_width("allocator");
    for (size_t i = 0; i < count; i++)
        if (text_width(results[i].allocator) > width)
            width = text_width(results[i].allocator);
    return width;
}

static void put_figure(FILE *out, int width, double value, int decimals, const char *unit)
{
    char cell[48] = "-";
    if (isfinite(value))
        snprintf(cell, sizeof cell, "%.*f%s", decimals, value, unit);
    fprintf(out, " %*s", width, cell);
}

static int ratio_decimals(double ratio)
{
    return ratio < 0.01 ? 4 : ratio < 0.1 ? 3 : 2;
}

static void put_rank(FILE *out, int width, unsigned rank, bool tied)
{
    if (rank)
        fprintf(out, "%*u%c", width - 1, rank, tied ? '=' : ' ');
    else
        fprintf(out, "%*s", width, "");
}

static void put_source(FILE *out, const failure *f)
{
    if (f->source) {
        fputs(", at ", out);
        quote_inline(out, f->source);
    }
}

/* The failure of the whole file, the first on a trace, or both. */
static void put_reason(FILE *out, const result *r)
{
    fprintf(out, "  %s", colour_code(out, COLOUR_RED));
    if (r->error.kind != FAIL_NONE) {
        quote_inline(out, r->error.summary);
        put_source(out, &r->error);
    }
    for (const trace_result *t = r->traces; t < r->traces + r->trace_count; t++) {
        const failure *f = &t->error;
        if (f->kind == FAIL_NONE)
            continue;
        fprintf(out, "%sfailed %zu of %zu: %s on ", r->error.kind != FAIL_NONE ? "; also " : "",
                r->trace_count - r->valid_count, r->trace_count,
                f->kind == FAIL_OUT_OF_MEMORY ? "out of memory" : failure_kind_name(f->kind));
        text_put_line(out, t->name);
        fprintf(out, ":%u", (unsigned)f->line);
        put_source(out, f);
        break;
    }
    fputs(colour_code(out, COLOUR_PLAIN), out);
}

/* One that names the traces, if any does: a file that did not build has none. */
static const result *with_traces(const standing *table, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (table[i].result->trace_count > 0)
            return table[i].result;
    return table[0].result;
}

/* NaN unless some were counted. */
static double fewest_steps(const result *results, size_t count)
{
    double fewest = NAN;
    for (const result *r = results; r < results + count; r++)
        fewest = fmin(fewest, r->steps_per_op);
    return fewest;
}

static void put_standing(FILE *out, const standing *s, int width, double fewest)
{
    const result *r = s->result;
    put_rank(out, 4, s->rank, s->rank_tied);
    fprintf(out, " %s%c ", colour_code(out, s->frontier ? COLOUR_GREEN : COLOUR_PLAIN),
            s->frontier ? '*' : ' ');
    text_put_padded(out, r->allocator, width);
    fputs(colour_code(out, COLOUR_PLAIN), out);
    if (!r->valid) {
        put_reason(out, r);
    } else {
        put_figure(out, 6, 100 * r->util, 1, "%");
        if (r->as_program)
            put_figure(out, 8, 100 * r->resident_util, 1, "%");
        put_figure(out, 8, r->kops, 0, "");
        put_figure(out, 8, r->speed_ratio, ratio_decimals(r->speed_ratio), "x");
        put_figure(out, 5, r->uncertainty > 0 ? ceil(100 * r->uncertainty) : NAN, 0, "%");
        put_rank(out, 7, s->speed_rank, s->speed_tied);
        if (!r->as_program)
            put_figure(out, 5, r->perf_index, 1, "");
        put_figure(out, 9, r->relative_index, 1, "");
    }
    if (r->valid && !isnan(fewest)) {
        put_figure(out, 10, r->steps_per_op, 2, "");
        put_figure(out, 10, 100 * (r->steps_per_op / fewest - 1), 2, "%");
    }
    fputc('\n', out);
}

static void put_libraries(FILE *out, const result *results, size_t count)
{
    for (const result *r = results; r < results + count; r++) {
        if (!r->library || r->error.kind != FAIL_NONE)
            continue;
        text_put_line(out, r->allocator);
        fputs(" is ", out);
        text_put_line(out, r->library);
        if (r->version) {
            fputs(" (", out);
            text_put_line(out, r->version);
            fputc(')', out);
        }
        fputc('\n', out);
    }
}

static void put_program_legend(FILE *out, const result *named)
{
    enum { SMALL_BYTES = 256 << 10 };
    size_t small = 0;
    for (const trace_result *t = named->traces; t < named->traces + named->trace_count; t++)
        small += weight_counts_util(t->weight) && t->peak_payload < SMALL_BYTES;
    fputs(
        "as a program: each sample is one replay in a new process, with payloads written\n"
        "resident is the peak payload over the peak growth of that process; * and rank go by it\n",
        out);
    if (small > 0)
        fprintf(
            out,
            "the payload stays under %s in %zu of %zu traces, where a few pages weigh heavily\n",
            text_size(SMALL_BYTES).text, small, named->trace_count);
}

void report_comparison(FILE *out, const result *results, size_t count)
{
    int width = name_width(results, count);
    standing *table = standings_of(results, count);
    double fewest = fewest_steps(results, count);
    bool as_program = results->as_program;
    fprintf(out, "%srank   %-*s %6s%s %8s %8s %5s %6s%s %9s%s%s\n", colour_code(out, COLOUR_BOLD),
            width, "allocator", "util", as_program ? " resident" : "", "Kops", "vs libc", "+/-",
            "speed", as_program ? "" : "  perf", "relative",
            isnan(fewest) ? "" : "   steps/op      extra", colour_code(out, COLOUR_PLAIN));
    fprintf(out, "%s       %-*s", colour_code(out, COLOUR_DIM), width, "ceiling");
    put_figure(out, 6, 100 * with_traces(table, count)->ceiling, 1, "%");
    fprintf(out, "  with perfect compaction%s\n", colour_code(out, COLOUR_PLAIN));
    for (size_t i = 0; i < count; i++)
        put_standing(out, &table[i], width, fewest);
    fprintf(out,
            "\n* no other beats it on both utilization and speed    = a tie, within the noise\n"
            "rank is by relative index; speed is the rank by \"%s\", a geometric mean over traces\n"
            "a rank is 1 + the number that are better by more than the noise\n",
            isnan(fewest) || as_program ? "vs libc" : "steps/op");
    if (as_program)
        put_program_legend(out, with_traces(table, count));
    put_libraries(out, results, count);
    for (const result *r = results; r < results + count; r++) {
        if (r->steps_per_op == fewest) {
            fputs("extra is the steps beyond the fewest; they were counted with ", out);
            quote_inline(out, r->compiler);
            fputc('\n', out);
            break;
        }
    }
    for (const result *r = results; r < results + count; r++) {
        for (size_t i = 0; i < r->notes.count; i++) {
            fputs("Note on ", out);
            text_put_line(out, r->allocator);
            fputs(": ", out);
            quote_inline(out, r->notes.items[i]);
            fputc('\n', out);
        }
    }
    free(table);
}

typedef enum { MATRIX_UTIL, MATRIX_RESIDENT, MATRIX_SPEED, MATRIX_STEPS } matrix_kind;

static void put_matrix_cell(FILE *out, const trace_result *t, matrix_kind kind)
{
    double ratio = t->libc_secs / t->secs, steps = t->steps ? (double)t->steps / t->ops : NAN;
    if (!t->valid)
        fprintf(out, " %6s", "failed");
    else if (kind == MATRIX_UTIL)
        put_figure(out, 6, 100 * t->util, 1, "");
    else if (kind == MATRIX_RESIDENT)
        put_figure(out, 6, 100 * t->resident_util, 1, "");
    else if (kind == MATRIX_SPEED)
        put_figure(out, 6, ratio, ratio_decimals(ratio), "");
    else
        put_figure(out, 6, steps, steps < 999 ? 2 : 0, "");
}

static void put_matrix(FILE *out, const standing *table, size_t count, int width, matrix_kind kind)
{
    static const char *const TITLES[] = {"Utilization, %", "Resident utilization, %",
                                         "Speed relative to libc", "Steps an operation"};
    const result *longest = with_traces(table, count);
    fprintf(out, "\n%s\n%-*s", TITLES[kind], width, "trace");
    for (size_t i = 0; i < longest->trace_count; i++)
        fprintf(out, " %6zu", i);
    fputc('\n', out);
    for (size_t row = 0; row < count; row++) {
        const result *r = table[row].result;
        bool has_peers = kind == MATRIX_SPEED || kind == MATRIX_RESIDENT;
        if (r->trace_count == 0 || (has_peers ? !r->valid : r->is_peer) ||
            (kind == MATRIX_STEPS && !r->steps))
            continue;
        text_put_padded(out, r->allocator, width);
        for (const trace_result *t = r->traces; t < r->traces + r->trace_count; t++)
            put_matrix_cell(out, t, kind);
        fputc('\n', out);
    }
}

void report_matrix(FILE *out, const result *results, size_t count)
{
    standing *table = standings_of(results, count);
    static const char *const WEIGHTS[] = {[WEIGHT_NONE] = " (not scored)",
                                          [WEIGHT_BOTH] = "",
                                          [WEIGHT_UTIL] = " (utilization only)",
                                          [WEIGHT_SPEED] = " (speed only)"};
    const result *named = with_traces(table, count);
    fputs("\nTraces\n", out);
    for (size_t i = 0; i < named->trace_count; i++) {
        fprintf(out, "%4zu  ", i);
        text_put_line(out, named->traces[i].name);
        fprintf(out, "%s\n", WEIGHTS[named->traces[i].weight]);
    }
    put_matrix(out, table, count, name_width(results, count), MATRIX_UTIL);
    if (results->as_program)
        put_matrix(out, table, count, name_width(results, count), MATRIX_RESIDENT);
    put_matrix(out, table, count, name_width(results, count), MATRIX_SPEED);
    if (results_have_steps(results, count))
        put_matrix(out, table, count, name_width(results, count), MATRIX_STEPS);
    free(table);
}

#include "driver/report/time.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "driver/base/files.h"
#include "driver/report/quote.h"

enum { QUOTED_BYTES = 60 };

static const char *const COSTLY_CALLS[] = {
    [OP_ALLOC] = "malloc", [OP_FREE] = "free", [OP_REALLOC] = "realloc"};

/* To two figures, which is all that a mean deserves. */
static short_text roughly(double value)
{
    double unit = value < 100 ? 1 : pow(10, floor(log10(value)) - 1);
    return text_grouped((uint64_t)fmin(round(value / unit) * unit, 1e18));
}

static char *copying_sentence(const cost_cause *why, const char *trace_name)
{
    static const char *const UNITS[] = {"bytes", "kB", "MB", "GB", "TB"};
    double amount = why->amount;
    size_t unit = 0;
    for (; amount >= 1000 && unit + 1 < sizeof UNITS / sizeof *UNITS; unit++)
        amount /= 1000;
    text_builder sentence;
    FILE *out = text_begin(&sentence);
    fprintf(out, "realloc copies %.*f %s on %s", amount < 10, amount, UNITS[unit], trace_name);
    if (why->had_room >= 0.005)
        fprintf(out, "; %.0f%% of those calls could have grown in place", 100 * why->had_room);
    else if (!isnan(why->had_room))
        fputs("; another block is in the way each time, so leave room after one that grows", out);
    return text_finish(&sentence);
}

/* Both allocate, or give NULL. */
static char *time_evidence(const result *r)
{
    const cost_cause *why = &r->time.traces->why;
    const char *name = r->traces[r->time.traces->index].name, *call = COSTLY_CALLS[why->kind];
    const char *function = r->time.loop_function ? r->time.loop_function : "the allocator";
    short_text amount = roughly(why->amount);
    switch (why->cause) {
    case COST_INIT:
        return text_format("mm_init takes %.0f%% of the steps on %s", 100 * why->share, name);
    case COST_COPYING:
        return copying_sentence(why, name);
    case COST_WALKING:
        return text_format("%s visits %s blocks for each %s on %s", function, amount.text, call,
                           name);
    case COST_LOOPING:
        return text_format("a loop in %s turns %s times for each %s on %s", function, amount.text,
                           call, name);
    case COST_CALLS:
        return text_format("%s takes %.0f%% of the steps on %s, at %s a call, with no long search",
                           call, 100 * why->share, name, amount.text);
    case COST_UNKNOWN:
        break;
    }
    return NULL;
}

static char *growth_sentence(const result *r)
{
    for (const trace_cost *t = r->time.traces; t < r->time.traces + r->time.trace_count; t++) {
        const cost_growth *g = &t->growth;
        if (g->many_steps > 0)
            return text_format(
                "the cost of %s grows with the number of live blocks: on %s it is %s "
                "steps with about %s live, and %s with about %s",
                COSTLY_CALLS[g->kind], r->traces[t->index].name, roughly(g->few_steps).text,
                roughly(g->few_live).text, roughly(g->many_steps).text, roughly(g->many_live).text);
    }
    return NULL;
}

static size_t traces_shown(const time_account *account)
{
    return account->trace_count < TIME_TRACES ? account->trace_count : TIME_TRACES;
}

static char *source_of(const hot_line *line)
{
    return text_format("%s:%u", path_name(line->place.path), line->place.line);
}

/* Takes `sentence` over. */
static void put_sentence(FILE *out, char *sentence)
{
    if (sentence && (text_starts(sentence, "the ") || text_starts(sentence, "a ")))
        *sentence = *sentence == 't' ? 'T' : 'A'; /* a function's name keeps its case */
    if (sentence) {
        quote_inline(out, sentence);
        fputs(".\n", out);
    }
    free(sentence);
}

void report_time(FILE *out, const result *r)
{
    const time_account *account = &r->time;
    if (account->trace_count == 0)
        return;
    fputs("Where the time went:\nshare  steps/op  trace\n", out);
    for (const trace_cost *t = account->traces; t < account->traces + traces_shown(account); t++) {
        fprintf(out, "%4.0f%% %9s  ", 100 * t->share,
                isnan(t->steps_per_op) ? "-" : text_grouped((uint64_t)round(t->steps_per_op)).text);
        quote_inline(out, r->traces[t->index].name);
        fputc('\n', out);
    }
    fputs(account->line_count ? "share  line\n" : "", out);
    for (const hot_line *line = account->lines; line < account->lines + account->line_count;
         line++) {
        const char *code = line->text ? line->text : "";
        char *source = source_of(line);
        char *text =
            text_format("%s in %s%s%.*s%s", source, line->place.function, *code ? ": " : "",
                        QUOTED_BYTES, code, strlen(code) > QUOTED_BYTES ? "..." : "");
        fprintf(out, "%4.0f%%  ", 100 * line->share);
        quote_inline(out, text);
        fputc('\n', out);
        free(text);
        free(source);
    }
    if (account->obstacle)
        put_sentence(out, text_format("the lines are not known: %s", account->obstacle));
    put_sentence(out, time_evidence(r));
    put_sentence(out, growth_sentence(r));
    fputc('\n', out);
}

/* Takes `text` over. */
static void put_own_string(json_writer *json, const char *key, char *text)
{
    char *harmless = text ? quote_defused(text) : NULL;
    json_put_string(json, key, harmless);
    free(harmless);
    free(text);
}

void report_json_time(json_writer *json, const result *r)
{
    const time_account *account = &r->time;
    if (account->trace_count == 0) {
        json_put_null(json, "time");
        return;
    }
    json_begin_object(json, "time");
    json_begin_array(json, "dearest");
    for (const trace_cost *t = account->traces; t < account->traces + traces_shown(account); t++) {
        json_begin_object(json, NULL);
        json_put_string(json, "trace", r->traces[t->index].name);
        json_put_real(json, "share", t->share);
        json_end_object(json);
    }
    json_end_array(json);
    json_begin_array(json, "lines");
    for (const hot_line *line = account->lines; line < account->lines + account->line_count;
         line++) {
        json_begin_object(json, NULL);
        put_own_string(json, "source", source_of(line));
        put_own_string(json, "function", text_copy(line->place.function));
        put_own_string(json, "text", text_copy(line->text));
        json_put_real(json, "share", line->share);
        json_end_object(json);
    }
    json_end_array(json);
    put_own_string(json, "evidence", time_evidence(r));
    put_own_string(json, "growth", growth_sentence(r));
    json_end_object(json);
}

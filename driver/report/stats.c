#include "driver/report/stats.h"

#include <stdlib.h>
#include <string.h>

#include "driver/base/files.h"
#include "driver/base/text.h"

enum { SHOWN_SIZES = 5, PLOT_COLUMNS = 60, PLOT_ROWS = 4 };

/* Rounding never turns some into 0%, or most into 100%. */
static short_text share_of(uint64_t part, uint64_t whole)
{
    double percent = part ? 100 * (double)part / (double)whole : 0;
    short_text share = {"<1%"};
    if (!part || percent >= 1)
        snprintf(share.text, sizeof share.text, "%.0f%%",
                 percent > 99 && part < whole ? 99 : percent);
    return share;
}

static short_text amount(uint64_t count, const char *noun)
{
    short_text words;
    snprintf(words.text, sizeof words.text, "%.19s %.10s%s", text_grouped(count).text, noun,
             count == 1 ? "" : "s");
    return words;
}

static short_text factor_text(uint64_t hundredths)
{
    short_text factor;
    snprintf(factor.text, sizeof factor.text, "x%.2f", (double)hundredths / 100);
    return factor;
}

static uint32_t resize_count(const trace_stats *s)
{
    return s->steps.count + s->shrinks + s->unchanged;
}

/* NULL if nothing is freed. */
static const char *order_name(const trace_stats *s)
{
    uint32_t most = s->lifetimes.count - s->lifetimes.count / 3;
    return s->lifetimes.count == 0                                     ? NULL
           : s->freed[FREED_NEWEST] + s->freed[FREED_BACKWARD] >= most ? "LIFO"
           : s->freed[FREED_OLDEST] + s->freed[FREED_FORWARD] >= most  ? "FIFO"
           : s->freed[FREED_SCATTERED] >= most                         ? "scattered"
                                                                       : "mixed";
}

/* A factor near 1 is common whenever steps are small, and says less than the step does. */
static const distribution *usual_growth(const trace_stats *s)
{
    bool by_factor =
        s->factors.commonest >= 110 && s->factors.commonest_count > s->steps.commonest_count;
    return by_factor ? &s->factors : &s->steps;
}

/* The step or factor of at least half the growths; or else a word. */
static short_text growth_name(const trace_stats *s)
{
    const distribution *usual = usual_growth(s);
    short_text name = {"varies"};
    if (usual->count == 0)
        return (short_text){"-"};
    if (2 * usual->commonest_count < usual->count)
        return name;
    if (usual == &s->factors)
        return factor_text(usual->commonest);
    snprintf(name.text, sizeof name.text, "+%.30s", text_grouped(usual->commonest).text);
    return name;
}

static void say_sizes(FILE *out, const trace_stats *s)
{
    if (s->distinct_sizes == 0)
        fputs("Nothing is requested.", out);
    else if (s->distinct_sizes == 1)
        fprintf(out, "Every request is for %s.", amount(s->sizes.most, "byte").text);
    else
        fprintf(out, "%s different, from %s to %s. The median is %s.",
                text_grouped(s->distinct_sizes).text, text_grouped(s->sizes.least).text,
                amount(s->sizes.most, "byte").text, text_grouped(s->sizes.median).text);
}

static void say_lifetimes(FILE *out, const trace_stats *s)
{
    uint32_t unfreed = s->blocks - s->lifetimes.count;
    if (s->lifetimes.count > 0)
        fprintf(out, "Half of the freed blocks go within %s, and 90%% within %s.\n",
                amount(s->lifetimes.median, "operation").text,
                text_grouped(s->lifetimes.ninth_decile).text);
    if (unfreed > 0)
        fprintf(out, "Never freed: %s of %s, with %s.", text_grouped(unfreed).text,
                amount(s->blocks, "block").text, amount(s->unfreed_bytes, "byte").text);
    else
        fputs("No block is left at the end.", out);
}

static void say_order(FILE *out, const trace_stats *s)
{
    uint32_t all = s->lifetimes.count;
    const uint32_t *freed = s->freed;
    if (all == 0) {
        fputs("Nothing is freed.", out);
        return;
    }
    fprintf(out, "The order is %s: %s as allocated, %s in reverse, %s scattered.", order_name(s),
            share_of(freed[FREED_OLDEST] + freed[FREED_FORWARD], all).text,
            share_of(freed[FREED_NEWEST] + freed[FREED_BACKWARD], all).text,
            share_of(freed[FREED_SCATTERED], all).text);
    fprintf(out, "\n%s of frees take the newest live block, and %s the oldest.",
            share_of(freed[FREED_NEWEST], all).text, share_of(freed[FREED_OLDEST], all).text);
}

static void say_realloc(FILE *out, const trace_stats *s)
{
    if (s->resizes.count == 0) {
        fputs("No block is resized.", out);
        return;
    }
    fprintf(out, "%s of %s, at most %s of one: %s larger, %s smaller.",
            amount(resize_count(s), "resize").text, amount(s->resizes.count, "block").text,
            text_grouped(s->resizes.most).text, share_of(s->steps.count, resize_count(s)).text,
            share_of(s->shrinks, resize_count(s)).text);
    if (s->steps.count == 0)
        return;
    if (usual_growth(s)->commonest_count < s->steps.count / 10)
        fputs("\nNo one step or factor is common.", out);
    else if (usual_growth(s) == &s->factors)
        fprintf(out, "\nThe commonest growth is by a factor, %s (%s).",
                factor_text(s->factors.commonest).text,
                share_of(s->factors.commonest_count, s->steps.count).text);
    else
        fprintf(out, "\nThe commonest growth is by a step of %s (%s).",
                amount(s->steps.commonest, "byte").text,
                share_of(s->steps.commonest_count, s->steps.count).text);
    fprintf(out, "\nThe median step is %s, and the median factor %s.",
            amount(s->steps.median, "byte").text, factor_text(s->factors.median).text);
}

static void say_peak(FILE *out, const trace_stats *s)
{
    enum { HEADER = 8 };
    const trace *t = s->trace;
    if (s->peak_blocks == 0) {
        fputs("No bytes are ever live.", out);
        return;
    }
    fprintf(out, "%s in %s, at line %ju, %s of the way through.",
            amount(t->peak_payload, "byte").text, amount(s->peak_blocks, "block").text,
            (uintmax_t)trace_line_of(t, t->peak_op), share_of(t->peak_op + 1, t->count).text);
    fprintf(out, "\nA header of %d bytes on each would add %s.", HEADER,
            share_of((uint64_t)HEADER * s->peak_blocks, t->peak_payload).text);
}

static void put_demand_head(FILE *out, const char *title)
{
    fprintf(out, "%32s %17s %12s\n", title, "requests", "of the peak");
}

static void put_demand(FILE *out, const trace_stats *s, const char *label, const size_demand *d)
{
    fprintf(out, "%32s %11s %5s %12s\n", label, text_grouped(d->requests).text,
            share_of(d->requests, s->sizes.count).text,
            share_of(d->peak_bytes, s->trace->peak_payload).text);
}

/* The exact sizes that matter; then, if they leave any out, every request by powers of four. */
static void put_demands(FILE *out, const trace_stats *s)
{
    if (s->distinct_sizes < 2)
        return;
    uint32_t shown = 0;
    for (const size_demand *d = s->leading; d < s->leading + s->leading_count; d++) {
        bool common = d < s->leading + SHOWN_SIZES && d->requests >= s->sizes.count / 100;
        if (!common && !stats_is_heavy(s, d))
            continue;
        if (shown++ == 0)
            put_demand_head(out, "exact size");
        put_demand(out, s, text_grouped(d->size).text, d);
    }
    if (shown == s->distinct_sizes)
        return;
    put_demand_head(out, "all sizes");
    size_demand range = {0};
    for (unsigned bin = 0; bin < STATS_BINS; bin++) {
        range.requests += s->sizes.bins[bin];
        range.peak_bytes += s->peak_bins[bin];
        if (bin < 4 || bin % 2)
            continue;
        uint64_t most = UINT64_C(1) << bin;
        char *label =
            text_format("%s to %s", text_grouped(range.size).text, text_grouped(most).text);
        if (range.requests)
            put_demand(out, s, label, &range);
        free(label);
        range = (size_demand){.size = most + 1};
    }
}

static void put_live_plot(FILE *out, const trace_stats *s)
{
    uint64_t peak = s->trace->peak_payload, heights[PLOT_COLUMNS] = {0};
    if (peak == 0)
        return;
    uint32_t columns = s->slices < PLOT_COLUMNS ? s->slices : PLOT_COLUMNS;
    for (uint32_t i = 0; i < s->slices; i++) {
        /* In half rows, rounded up. */
        uint64_t height = (s->live[i] * 2 * PLOT_ROWS + peak - 1) / peak;
        uint64_t *column = &heights[i * columns / s->slices];
        *column = height > *column ? height : *column;
    }
    for (uint64_t top = UINT64_C(2) * PLOT_ROWS; top > 0; top -= 2) {
        fprintf(out, "%11s", top / 2 == PLOT_ROWS ? "peak |" : top == 2 ? "0 |" : "|");
        for (uint32_t i = 0; i < columns; i++)
            fputc(heights[i] >= top ? '#' : heights[i] == top - 1 ? '.' : ' ', out);
        fputs("|\n", out);
    }
    fprintf(out, "%11slive bytes, from the first operation to the last\n", "");
}

/* The sentences serve the text and the page alike. */
static const struct {
    const char *title, *key;
    void (*say)(FILE *out, const trace_stats *s);
    void (*illustrate)(FILE *out, const trace_stats *s);
} TOPICS[] = {
    {"Sizes", "sizes", say_sizes, put_demands}, {"Lifetimes", "lifetimes", say_lifetimes, NULL},
    {"Freeing", "freeing", say_order, NULL},    {"Realloc", "realloc", say_realloc, NULL},
    {"Peak", "peak", say_peak, put_live_plot},
};
enum { TOPIC_COUNT = sizeof TOPICS / sizeof *TOPICS };

static char *sentences_on(size_t topic, const trace_stats *s)
{
    text_builder text;
    TOPICS[topic].say(text_begin(&text), s);
    return text_finish(&text);
}

static void put_in_full(FILE *out, const trace_stats *s)
{
    text_put_line(out, s->trace->path);
    fprintf(out, ": %s (%s malloc, %s free, %s realloc)\n\n",
            amount(s->trace->count, "operation").text, text_grouped(s->calls[OP_ALLOC]).text,
            text_grouped(s->calls[OP_FREE]).text, text_grouped(s->calls[OP_REALLOC]).text);
    for (size_t topic = 0; topic < TOPIC_COUNT; topic++) {
        char *sentences = sentences_on(topic, s), *rest = sentences;
        for (const char *line; (line = strsep(&rest, "\n"));)
            fprintf(out, "%-11s%s\n", line == sentences ? TOPICS[topic].title : "", line);
        free(sentences);
        if (TOPICS[topic].illustrate)
            TOPICS[topic].illustrate(out, s);
    }
}

static void put_overview(FILE *out, const trace_stats *stats, size_t count)
{
    int width = text_width("trace");
    for (const trace_stats *s = stats; s < stats + count; s++) {
        int own = text_width(path_name(s->trace->path));
        width = own > width ? own : width;
    }
    text_put_padded(out, "trace", width);
    fprintf(out, " %10s %12s %14s %11s  %-9s  %s\n", "operations", "peak bytes", "commonest size",
            "median life", "freeing", "growth");
    for (const trace_stats *s = stats; s < stats + count; s++) {
        text_put_padded(out, path_name(s->trace->path), width);
        fprintf(out, " %10s %12s %9s %4s %11s  %-9s  %s\n", text_grouped(s->trace->count).text,
                text_grouped(s->trace->peak_payload).text,
                s->sizes.count ? text_grouped(s->sizes.commonest).text : "-",
                s->sizes.count ? share_of(s->sizes.commonest_count, s->sizes.count).text : "",
                s->lifetimes.count ? text_grouped(s->lifetimes.median).text : "-",
                s->lifetimes.count ? order_name(s) : "-", growth_name(s).text);
    }
}

void report_stats(FILE *out, const trace_stats *stats, size_t count, bool in_full)
{
    for (size_t i = 0; in_full && i < count; i++) {
        put_in_full(out, &stats[i]);
        fputs(count > 1 ? "\n" : "", out);
    }
    if (count > 1)
        put_overview(out, stats, count);
    if (!in_full) {
        fputs("\nFor more on one, name it: mdriver stats ", out);
        text_put_shell_word(out, stats[0].trace->path);
        fputc('\n', out);
    }
}

/* The values are divided by `unit`. */
static void put_distribution(json_writer *json, const char *key, const distribution *d, double unit)
{
    if (d->count == 0) {
        json_put_null(json, key);
        return;
    }
    json_begin_object(json, key);
    json_put_count(json, "count", d->count);
    json_put_real(json, "min", (double)d->least / unit);
    json_put_real(json, "median", (double)d->median / unit);
    json_put_real(json, "p90", (double)d->ninth_decile / unit);
    json_put_real(json, "max", (double)d->most / unit);
    json_put_real(json, "commonest", (double)d->commonest / unit);
    json_put_count(json, "commonest_count", d->commonest_count);
    if (unit == 1) {
        json_begin_array(json, "bins");
        for (unsigned bin = 0, seen = 0; seen < d->count; seen += d->bins[bin++])
            json_put_count(json, NULL, d->bins[bin]);
        json_end_array(json);
    }
    json_end_object(json);
}

static void put_counts(json_writer *json, const char *key, const uint64_t *counts, size_t count)
{
    json_begin_array(json, key);
    for (size_t i = 0; i < count; i++)
        json_put_count(json, NULL, counts[i]);
    json_end_array(json);
}

static void put_size_members(json_writer *json, const trace_stats *s)
{
    put_distribution(json, "sizes", &s->sizes, 1);
    json_put_count(json, "distinct_sizes", s->distinct_sizes);
    json_begin_array(json, "leading_sizes");
    for (const size_demand *d = s->leading; d < s->leading + s->leading_count; d++) {
        json_begin_object(json, NULL);
        json_put_count(json, "size", d->size);
        json_put_count(json, "requests", d->requests);
        json_put_count(json, "peak_bytes", d->peak_bytes);
        json_end_object(json);
    }
    json_end_array(json);
}

static void put_block_members(json_writer *json, const trace_stats *s)
{
    static const char *const PLACES[] = {[FREED_NEWEST] = "newest",
                                         [FREED_OLDEST] = "oldest",
                                         [FREED_BACKWARD] = "backward",
                                         [FREED_FORWARD] = "forward",
                                         [FREED_SCATTERED] = "scattered"};
    json_put_count(json, "blocks", s->blocks);
    put_distribution(json, "lifetimes", &s->lifetimes, 1);
    json_put_count(json, "unfreed_blocks", s->blocks - s->lifetimes.count);
    json_put_count(json, "unfreed_bytes", s->unfreed_bytes);
    json_put_string(json, "order", order_name(s));
    json_begin_object(json, "freed");
    for (size_t place = 0; place < FREED_PLACES; place++)
        json_put_count(json, PLACES[place], s->freed[place]);
    json_end_object(json);
    put_distribution(json, "resizes", &s->resizes, 1);
    put_distribution(json, "growth_steps", &s->steps, 1);
    put_distribution(json, "growth_factors", &s->factors, 100);
    json_put_count(json, "shrinks", s->shrinks);
    json_put_count(json, "unchanged", s->unchanged);
}

static void put_peak_members(json_writer *json, const trace_stats *s)
{
    const trace *t = s->trace;
    size_t bins = STATS_BINS;
    while (bins > 0 && s->peak_bins[bins - 1] == 0)
        bins--;
    json_put_count(json, "peak_payload", t->peak_payload);
    json_put_count(json, "peak_op", t->peak_op + 1);
    json_put_count(json, "peak_line", trace_line_of(t, t->peak_op));
    json_put_count(json, "peak_blocks", s->peak_blocks);
    put_counts(json, "peak_bins", s->peak_bins, bins);
    put_counts(json, "live", s->live, s->slices);
}

void report_stats_members(json_writer *json, const trace_stats *stats, size_t count)
{
    json_begin_array(json, "traces");
    for (const trace_stats *s = stats; s < stats + count; s++) {
        json_begin_object(json, NULL);
        json_put_string(json, "name", path_name(s->trace->path));
        json_put_count(json, "ops", s->trace->count);
        json_put_count(json, "mallocs", s->calls[OP_ALLOC]);
        json_put_count(json, "frees", s->calls[OP_FREE]);
        json_put_count(json, "reallocs", s->calls[OP_REALLOC]);
        put_size_members(json, s);
        put_block_members(json, s);
        put_peak_members(json, s);
        json_begin_object(json, "summary");
        for (size_t topic = 0; topic < TOPIC_COUNT; topic++) {
            char *sentences = sentences_on(topic, s);
            json_put_string(json, TOPICS[topic].key, sentences);
            free(sentences);
        }
        json_end_object(json);
        json_end_object(json);
    }
    json_end_array(json);
}

void report_stats_json(FILE *out, const trace_stats *stats, size_t count)
{
    json_writer json = {.out = out};
    json_begin_object(&json, NULL);
    json_put_count(&json, "format", 1);
    report_stats_members(&json, stats, count);
    json_end_object(&json);
    fputc('\n', out);
}

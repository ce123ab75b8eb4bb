/* Where each trace's heap went, and the evidence for the worst. */
#include "driver/report/terminal.h"

#include <string.h>

enum { WORST_SHOWN = 3, WRAP_COLUMN = 79 };

static double share(const trace_result *t, uint64_t bytes)
{
    return t->heap ? 100 * (double)bytes / (double)t->heap : 0;
}

static bool has_split(const trace_result *t)
{
    return t->valid && t->waste.measured;
}

static void put_row(FILE *out, const trace_result *t, size_t index)
{
    const heap_waste *w = &t->waste;
    fprintf(out, "%2zu %14s %7.1f%% %7.1f%% %8.1f%% %6.1f%% %6.1f%%  ", index,
            text_grouped(t->heap).text, share(t, w->payload), share(t, w->padding),
            share(t, w->overhead), share(t, w->holes), share(t, trace_result_tail(t)));
    text_put_line(out, t->name);
    fputc('\n', out);
}

static void put_evidence(FILE *out, const trace_result *t)
{
    text_put_line(out, t->name);
    fputc(':', out);
    int column = text_width(t->name) + 1;
    for (const char *word = t->waste.evidence; *word; word += strspn(word, " ")) {
        int length = (int)strcspn(word, " ");
        if (column + 1 + length > WRAP_COLUMN)
            column = fprintf(out, "\n ") - 1;
        column += fprintf(out, " %.*s", length, word);
        word += length;
    }
    fputs(".\n", out);
}

static bool is_worse(const trace_result *a, const trace_result *b)
{
    return a->util != b->util ? a->util < b->util : a < b;
}

/* The worst trace with evidence that is better than `previous`, or NULL. */
static const trace_result *next_worst(const result *r, const trace_result *previous)
{
    const trace_result *worst = NULL;
    for (const trace_result *t = r->traces; t < r->traces + r->trace_count; t++)
        if (has_split(t) && t->waste.evidence && weight_counts_util(t->weight) &&
            (!previous || is_worse(previous, t)) && (!worst || is_worse(t, worst)))
            worst = t;
    return worst;
}

void report_waste(FILE *out, const result *r)
{
    if (r->is_peer || r->valid_count == 0)
        return;
    fprintf(out, "Where the heap went, at each trace's peak:\n%-5s %11s %8s %8s %9s %7s %7s\n",
            "trace", "heap bytes", "payload", "padding", "overhead", "holes", "tail");
    for (size_t i = 0; i < r->trace_count; i++)
        if (has_split(&r->traces[i]))
            put_row(out, &r->traces[i], i);
    const trace_result *worst = NULL;
    for (int shown = 0; shown < WORST_SHOWN && (worst = next_worst(r, worst)); shown++)
        put_evidence(out, worst);
    fputc('\n', out);
}

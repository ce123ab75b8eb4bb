/* The table of traces. Its columns are the course's own, widened only where they would touch. */
#include "driver/report/terminal.h"

#include <math.h>
#include <string.h>

enum { COLUMN_UTIL, COLUMN_OPS, COLUMN_TIME, COLUMN_KOPS, COLUMN_COUNT };

typedef struct {
    short_text cells[COLUMN_COUNT];
} row;

typedef struct {
    FILE *out;
    const result *result;
    unsigned lines;
    int widths[COLUMN_COUNT];
} table;

static bool in_milliseconds(const table *t)
{
    return t->lines == LINES_CMU16 || t->lines == LINES_PSU;
}

static short_text figure(double value, int decimals, const char *unit, const char *missing)
{
    short_text cell;
    if (isnan(value))
        snprintf(cell.text, sizeof cell.text, "%s", missing);
    else
        snprintf(cell.text, sizeof cell.text, "%.*f%s", decimals, value, unit);
    return cell;
}

static row row_of(const table *t, bool valid, double util, double ops, double secs, double kops)
{
    const char *missing = valid && t->lines != LINES_CLASSIC ? "--" : "-";
    bool ms = in_milliseconds(t);
    util = t->result->is_peer ? 0 : util; /* as the stock table has it for libc */
    return (row){{figure(valid ? 100 * util : NAN, ms, "%", missing),
                  figure(valid ? ops : NAN, 0, "", missing),
                  figure(valid ? secs * (ms ? 1e3 : 1) : NAN, ms ? 3 : 6, "", missing),
                  figure(valid ? kops : NAN, 0, "", missing)}};
}

/* The row after the last trace is the total. */
static row row_at(const table *t, size_t index)
{
    const result *r = t->result;
    if (index < r->trace_count) {
        const trace_result *each = &r->traces[index];
        return row_of(t, each->valid, weight_counts_util(each->weight) ? each->util : NAN,
                      each->ops, each->secs, each->ops / each->secs / 1e3);
    }
    double ops = 0, secs = 0;
    for (const trace_result *each = r->traces; each < r->traces + r->trace_count; each++) {
        ops += weight_counts_speed(each->weight) ? each->ops : 0;
        secs += weight_counts_speed(each->weight) ? each->secs : 0;
    }
    return row_of(t, r->valid, r->util, ops, secs, r->kops);
}

static void put_cells(const table *t, row cells, const char *name)
{
    for (int i = 0; i < COLUMN_COUNT; i++)
        fprintf(t->out, "%*s", t->widths[i], cells.cells[i].text);
    fputs(*name ? "  " : "", t->out);
    text_put_line(t->out, name);
    fputc('\n', t->out);
}

void report_table(FILE *out, const char *title, const result *r, const course *c)
{
    table t = {out, r, c->lines, {6, 8, 10, 6}};
    for (size_t i = 0; i <= r->trace_count; i++) {
        row cells = row_at(&t, i);
        for (int j = 0; j < COLUMN_COUNT; j++)
            if ((int)strlen(cells.cells[j].text) >= t.widths[j])
                t.widths[j] = (int)strlen(cells.cells[j].text) + 1;
    }
    bool classic = c->lines == LINES_CLASSIC;
    fprintf(out, "\nResults for %s malloc:\n%12s", title, classic ? "trace  valid" : "valid");
    row heading = {{{"util"}, {"ops"}, {"secs"}, {"Kops"}}};
    if (in_milliseconds(&t))
        heading.cells[COLUMN_TIME] = (short_text){"msecs"};
    put_cells(&t, heading, classic ? "name" : "trace");

    size_t util_count = 0, speed_count = 0;
    for (size_t i = 0; i < r->trace_count; i++) {
        const trace_result *each = &r->traces[i];
        if (classic)
            fprintf(out, "%2zu%*s", i, i < 100 ? 10 : 9, each->valid ? "yes" : "no");
        else
            fprintf(out, "%2c%10s", " *up"[each->weight], each -> valid ? "yes" : "no");
        put_cells(&t, row_at(&t, i), each->name);
        util_count += weight_counts_util(each->weight);
        speed_count += weight_counts_speed(each->weight);
    }
    if (classic)
        fputs("Total       ", out);
    else
        fprintf(out, "%2zu %2zu       ", util_count, speed_count);
    put_cells(&t, row_at(&t, r->trace_count), "");
}

#include "driver/report/terminal.h"

#include "driver/base/progress.h"
#include "driver/report/quote.h"

/* One bug can show in many ways, and the first few are enough to go on. */
enum { FULL_REPORTS = 3 };

static bool same_failure(const failure *a, const failure *b)
{
    /* Where a loop happened to be when it was stopped says little. */
    bool stopped =
        a->symptom == FAIL_HANG || a->symptom == FAIL_OUTPUT || a->symptom == FAIL_TIMEOUT;
    return a->kind == b->kind && (stopped || text_equal(a->source, b->source));
}

static void put_failure(FILE *out, const failure *f, bool in_full)
{
    quote_inline(out, f->summary);
    fputc('\n', out);
    if (in_full && f->details) {
        quote_lines(out, "    ", f->details);
        fputc('\n', out);
    }
}

void report_failures(FILE *out, const result *r)
{
    const char *red = colour_code(out, COLOUR_RED), *plain = colour_code(out, COLOUR_PLAIN);
    if (r->error.kind != FAIL_NONE) {
        fprintf(out, "%sERROR%s: ", red, plain);
        put_failure(out, &r->error, true);
    }
    for (size_t i = 0, reports = 0; i < r->trace_count; i++) {
        const failure *f = &r->traces[i].error;
        if (f->kind == FAIL_NONE)
            continue;
        size_t first = 0;
        while (!same_failure(&r->traces[first].error, f))
            first++;
        fprintf(out, "%sERROR%s [trace %zu, line %u]: ", red, plain, i, (unsigned)f->line);
        if (first == i) {
            put_failure(out, f, reports++ < FULL_REPORTS);
        } else {
            fprintf(out, "the same %sfailure as trace %zu, in ", f->source ? "" : "kind of ",
                    first);
            text_put_line(out, r->traces[i].name);
            fputc('\n', out);
        }
    }
    for (size_t i = 0; i < r->notes.count; i++) {
        fputs("Note: ", out);
        quote_inline(out, r->notes.items[i]);
        fputc('\n', out);
    }
}

void report_printed(FILE *out, const result *r)
{
    for (const trace_result *t = r->traces; t < r->traces + r->trace_count; t++) {
        if (!t->printed)
            continue;
        fputs("The allocator printed, on ", out);
        text_put_line(out, t->name);
        fputs(":\n", out);
        quote_lines(out, "  | ", t->printed);
    }
}

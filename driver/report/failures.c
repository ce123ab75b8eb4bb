#include "driver/report/terminal.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "driver/base/progress.h"
#include "driver/report/cause.h"
#include "driver/report/quote.h"

/* One bug can show in many ways, and the first few are enough to go on. */
enum { FULL_REPORTS = 3 };

enum { PROSE_COLUMNS = 96 };

static bool same_failure(const failure *a, const failure *b)
{
    /* Where a loop happened to be when it was stopped says little. */
    bool stopped =
        a->symptom == FAIL_HANG || a->symptom == FAIL_OUTPUT || a->symptom == FAIL_TIMEOUT;
    return a->kind == b->kind && (stopped || text_equal(a->source, b->source));
}

static bool same_cause(const failure *a, const failure *b)
{
    if (a->kind == FAIL_NONE)
        return false;
    return a->cause.rule && b->cause.rule ? failure_cause_is_shared(&a->cause, &b->cause)
                                          : same_failure(a, b);
}

/* The first trace that failed for the same cause, which may be this one. */
static size_t first_alike(const result *r, size_t index)
{
    for (size_t i = 0; i < index; i++)
        if (same_cause(&r->traces[i].error, &r->traces[index].error))
            return first_alike(r, i);
    return index;
}

typedef enum { TOLD_IN_A_LINE, TOLD_BRIEFLY, TOLD_IN_FULL } telling;

/* The details open with the cause and the first suspect. */
static size_t length_of_brief(const char *details)
{
    const char *suspect = strstr(details, "\nsuspect ");
    return suspect ? (size_t)(suspect - details) + 1 + strcspn(suspect + 1, "\n") : strlen(details);
}

/* Sentences are broken for a terminal only, so that a search of a file finds them whole. */
static void put_details(FILE *out, char *details)
{
    for (char *line; (line = strsep(&details, "\n"));) {
        bool is_prose = text_starts(line, "cause ") || text_starts(line, "branch ") ||
                        text_starts(line, "smallest ");
        const char *indent = "    ";
        for (size_t room = PROSE_COLUMNS; is_prose && isatty(fileno(out)) && strlen(line) > room;
             room = PROSE_COLUMNS - REPORT_LABEL_COLUMNS) {
            char *space = line + room;
            while (space > line && *space != ' ')
                space--;
            if (space == line)
                break;
            *space = '\0';
            quote_lines(out, indent, line);
            line = space + 1;
            indent = "             ";
        }
        quote_lines(out, indent, line);
    }
}

static void put_failure(FILE *out, const failure *f, telling how)
{
    quote_inline(out, f->summary);
    fputc('\n', out);
    if (how == TOLD_IN_A_LINE || !f->details)
        return;
    char *told = text_format(
        "%.*s", (int)(how == TOLD_BRIEFLY ? length_of_brief(f->details) : strlen(f->details)),
        f->details);
    put_details(out, told);
    if (how == TOLD_IN_FULL)
        fputc('\n', out);
    free(told);
}

static void put_heading_of(FILE *out, const result *r, size_t index)
{
    fprintf(out, "%sERROR%s [trace %zu, line %u]: ", colour_code(out, COLOUR_RED),
            colour_code(out, COLOUR_PLAIN), index, (unsigned)r->traces[index].error.line);
}

static void put_others_alike(FILE *out, const result *r, size_t first)
{
    size_t count = 0;
    for (size_t i = first + 1; i < r->trace_count; i++) {
        const failure *f = &r->traces[i].error;
        if (f->kind == FAIL_NONE || first_alike(r, i) != first)
            continue;
        if (count++ > 0) {
            fprintf(out, count == 2 ? "; likewise %zu" : ", %zu", i);
            continue;
        }
        put_heading_of(out, r, i);
        fprintf(out, "%s as trace %zu, in ",
                f->cause.rule ? "probably the same cause"
                : f->source   ? "the same failure"
                              : "the same kind of failure",
                first);
        text_put_line(out, r->traces[i].name);
    }
    if (count > 0)
        fputc('\n', out);
}

void report_failures(FILE *out, const result *r)
{
    if (r->error.kind != FAIL_NONE) {
        fprintf(out, "%sERROR%s: ", colour_code(out, COLOUR_RED), colour_code(out, COLOUR_PLAIN));
        put_failure(out, &r->error, TOLD_IN_FULL);
    }
    for (size_t i = 0, reports = 0; i < r->trace_count; i++) {
        const failure *f = &r->traces[i].error;
        if (f->kind == FAIL_NONE || first_alike(r, i) != i)
            continue;
        put_heading_of(out, r, i);
        put_failure(out, f,
                    reports >= FULL_REPORTS        ? TOLD_IN_A_LINE
                    : reports > 0 && f->cause.rule ? TOLD_BRIEFLY
                                                   : TOLD_IN_FULL);
        reports++;
        put_others_alike(out, r, i);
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

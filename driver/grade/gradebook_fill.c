/* Matches a class to a gradebook, and writes a copy in which little but the grades has changed. */
#include "driver/grade/gradebook.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "driver/base/csv_write.h"
#include "driver/base/fatal.h"
#include "driver/judge/score.h"

typedef struct {
    const student *student;
    size_t claims; /* how many students match the row */
} row_match;

static bool identifies(const char *title)
{
    static const char *const TITLES[] = {"SIS User ID", "SIS Login ID", "Email address",
                                         "ID number",   "Username",     NULL};
    for (const char *const *each = TITLES; *each; each++)
        if (strcasecmp(title, *each) == 0)
            return true;
    return false;
}

/* The platform's own id decides if the download has it. Otherwise a name or login must be equal. */
static bool is_row_of(const gradebook *book, const gradebook_entry *entry, const student *s)
{
    if (s->scheme == book->platform && s->id)
        return text_equal(s->id, entry->id);
    for (size_t i = 0; i < book->header->count; i++)
        if (strcasecmp(csv_row_value(entry->row, i), s->name) == 0 &&
            identifies(book->header->cells[i].value))
            return true;
    return strcasecmp(entry->name, s->name) == 0;
}

static void put_finding(FILE *report, const char *name, const char *id, const char *finding)
{
    fputs("  ", report);
    text_put_line(report, name);
    if (id) {
        fputs(" [", report);
        text_put_line(report, id);
        fputc(']', report);
    }
    fprintf(report, ": %s\n", finding);
}

static row_match *match_rows(FILE *report, const gradebook *book, const roster *r)
{
    row_match *matches = must_calloc(book->count, sizeof *matches);
    for (const student *s = r->students; s < r->students + r->count; s++) {
        size_t found = 0, last = 0;
        for (size_t i = 0; i < book->count; i++) {
            if (is_row_of(book, &book->entries[i], s)) {
                found++;
                last = i;
            }
        }
        if (found == 1)
            matches[last] = (row_match){s, matches[last].claims + 1};
        else
            put_finding(report, s->name, s->id,
                        found ? "matches several rows of the gradebook"
                              : "handed in, but did not match a row of the gradebook");
    }
    return matches;
}

/* Why a row's grade stays as it is; NULL if it is to be filled in. */
static const char *why_left(const gradebook *book, const gradebook_entry *entry, row_match match)
{
    if (match.claims != 1)
        return match.claims ? "matches several submissions; left as it was"
                            : "in the gradebook, but did not match a submission; left as it was";
    if (strcasecmp(csv_row_value(entry->row, book->column), "EX") == 0)
        return "excused; left as it was";
    return match.student->state == STUDENT_JUDGED ? NULL
                                                  : "has nothing that was graded; left as it was";
}

static char *grade_text(const gradebook_entry *entry, const student *s, const judge_settings *with)
{
    double grade = sheets_grade(s, with), full = score_full_marks(with->course, with->checkpoint);
    char *text =
        text_format("%.2f", entry->maximum > 0 && full > 0 ? grade / full * entry->maximum : grade);
    char *point = strchr(text, '.');
    if (point && entry->decimal_comma)
        *point = ',';
    return text;
}

/* Students can choose their own names. Numbers, and the dash that Moodle writes, are harmless. */
static bool needs_defusing(const char *value)
{
    return *value && strchr("=+-@", *value) && value[1 + strspn(value + 1, "0123456789.,")];
}

/* Copies the text up to the row's end, with `grade` in its column unless that is NULL. */
static void put_row(FILE *out, const gradebook *book, const csv_row *row, const char *grade,
                    size_t *copied)
{
    for (size_t i = 0; i < row->count; i++) {
        const csv_cell *cell = &row->cells[i];
        const char *replacement = grade && i == book->column    ? grade
                                  : needs_defusing(cell->value) ? cell->value
                                                                : NULL;
        fwrite(book->text + *copied, 1, (replacement ? cell->start : cell->end) - *copied, out);
        csv_put_text(&(csv_writer){.out = out}, replacement);
        *copied = cell->end;
    }
    if (grade && book->column >= row->count) {
        for (size_t i = row->count; i <= book->column; i++)
            fputc(book->separator, out);
        csv_put_text(&(csv_writer){.out = out}, grade);
    }
}

void gradebook_fill(FILE *out, FILE *report, const gradebook *book, const graded_class *graded)
{
    row_match *matches = match_rows(report, book, graded->roster);
    size_t copied = 0, next = 0, filled = 0;
    for (const csv_row *row = book->table.rows; row < book->table.rows + book->table.count; row++) {
        char *grade = NULL;
        if (book->new_column && row >= book->header && row->count > 1)
            grade = text_copy(row == book->header ? book->new_column : "");
        if (next < book->count && book->entries[next].row == row) {
            const gradebook_entry *entry = &book->entries[next];
            const char *left = why_left(book, entry, matches[next]);
            if (left) {
                put_finding(report, entry->name, entry->id, left);
            } else {
                free(grade);
                grade = grade_text(entry, matches[next].student, graded->settings);
                filled++;
            }
            next++;
        }
        put_row(out, book, row, grade, &copied);
        free(grade);
    }
    fputs(book->text + copied, out);
    fprintf(report, "Filled in %zu of %zu rows, in the column \"", filled, book->count);
    text_put_line(report,
                  book->new_column ? book->new_column : csv_row_value(book->header, book->column));
    double maximum = book->entries[0].maximum;
    const judge_settings *settings = graded->settings;
    fprintf(report, "\", out of %g.\n",
            maximum > 0 ? maximum : score_full_marks(settings->course, settings->checkpoint));
    free(matches);
}

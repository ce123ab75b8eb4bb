/* Writes a copy of a gradebook that, when uploaded, changes one column of grades. */
#include "driver/grade/gradebook.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "driver/base/csv_write.h"
#include "driver/base/fatal.h"

/* Why a row's grade stays as it is; NULL if it is to be filled in. */
static const char *why_left(const gradebook *book, const gradebook_entry *entry, row_match match)
{
    if (match.claims != 1)
        return match.claims ? "matches several submissions; left as it was"
                            : "in the gradebook, but did not match a submission; left as it was";
    if (strcasecmp(csv_row_value(entry->row, book->column), "EX") == 0)
        return "excused; left as it was";
    if (strcasecmp(csv_row_value(entry->row, book->locked_column), "No") == 0)
        return "the grade is locked; left as it was";
    const breakdown *points = &match.student->result.breakdown;
    for (size_t i = 0; i < points->count; i++)
        if (points->items[i].to_mark)
            return "is still to be marked by hand; left as it was";
    return (match.student->state == STUDENT_JUDGED && !isnan(points->grade)) || points->overridden
               ? NULL
               : "has nothing that was graded; left as it was";
}

static char *number_text(const gradebook *book, double number)
{
    char *text = text_format("%.2f", number), *point = strchr(text, '.');
    if (point)
        *point = book->decimal_mark;
    return text;
}

/*
 * An apostrophe makes a formula harmless, but the platform would save it in a comment or a grade.
 * So such a column is left out, unless it only says who is who.
 */
static bool *columns_to_drop(FILE *report, const gradebook *book)
{
    const csv_row *header = book->header;
    bool *dropped = must_calloc(header->count, sizeof *dropped);
    for (const csv_row *row = header; row < book->table.rows + book->table.count; row++)
        for (size_t i = book->first_data; i < row->count && i < header->count; i++)
            dropped[i] |= i != book->column && i != book->name_column &&
                          gradebook_is_formula(row->cells[i].value);
    for (size_t i = 0; i < header->count; i++)
        if (dropped[i])
            gradebook_put_finding(report, header->cells[i].value, NULL,
                                  "this column is left out, since a spreadsheet would run a cell "
                                  "of it; the upload will not change it");
    return dropped;
}

/* Copies the text up to the row's end, with `grade` in its column unless that is NULL. */
static void put_row(FILE *out, const gradebook *book, const bool *dropped, const csv_row *row,
                    const char *grade, size_t *copied)
{
    for (size_t i = 0; i < row->count; i++) {
        const csv_cell *cell = &row->cells[i];
        const char *replacement = grade && i == book->column          ? grade
                                  : gradebook_is_formula(cell->value) ? cell->value
                                                                      : NULL;
        if (i >= book->header->count || !dropped[i]) {
            fwrite(book->text + *copied, 1, (replacement ? cell->start : cell->end) - *copied, out);
            csv_put_text(&(csv_writer){.out = out}, replacement);
        }
        *copied = cell->end;
    }
    if (grade && book->column >= row->count) {
        for (size_t i = row->count; i <= book->column; i++)
            if (i >= book->header->count || !dropped[i])
                fputc(book->separator, out);
        csv_put_text(&(csv_writer){.out = out}, grade);
    }
}

void gradebook_fill(FILE *out, FILE *report, const gradebook *book, const graded_class *graded)
{
    row_match *matches = gradebook_match(report, book, graded->roster);
    bool *dropped = columns_to_drop(report, book);
    const run_settings *settings = graded->settings;
    double full = breakdown_full_marks(settings->course, settings->checkpoint);
    size_t copied = 0, next = 0, filled = 0;
    for (const csv_row *row = book->table.rows; row < book->table.rows + book->table.count; row++) {
        char *grade = NULL;
        if (book->new_column && row >= book->header && row->count > 1)
            grade = row == book->points ? number_text(book, full)
                                        : text_copy(row == book->header ? book->new_column : "");
        if (next < book->count && book->entries[next].row == row) {
            const gradebook_entry *entry = &book->entries[next];
            const char *left = why_left(book, entry, matches[next]);
            if (left) {
                gradebook_put_finding(report, entry->name, entry->id, left);
            } else {
                double points = outputs_grade(matches[next].student, settings);
                free(grade);
                grade = number_text(
                    book, entry->maximum > 0 && full > 0 ? points / full * entry->maximum : points);
                filled++;
            }
            next++;
        }
        put_row(out, book, dropped, row, grade, &copied);
        free(grade);
    }
    fputs(book->text + copied, out);
    fprintf(report, "Filled in %zu of %zu rows, in the column \"", filled, book->count);
    text_put_line(report,
                  book->new_column ? book->new_column : csv_row_value(book->header, book->column));
    double maximum = book->entries[0].maximum;
    fprintf(report, "\", out of %g.\n", maximum > 0 ? maximum : full);
    free(dropped);
    free(matches);
}

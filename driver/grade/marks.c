/* Reads the staff's marks; docs/rubric.md describes the file. */
#include "driver/grade/marks.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "driver/base/fatal.h"
#include "driver/base/files.h"
#include "driver/base/moment.h"
#include "driver/grade/spelling.h"

/* Manual item N is MARKS_MANUAL + N. */
enum {
    MARKS_STUDENT,
    MARKS_CHECKER,
    MARKS_COMMENT,
    MARKS_EXTENSION,
    MARKS_LATE_BY,
    MARKS_OVERRIDE,
    MARKS_NOTES,
    MARKS_MANUAL,
    MARKS_UNTITLED = MARKS_MANUAL + RUBRIC_MAX_MANUAL,
};

typedef struct {
    const rubric *rules;
    double full_marks;
    text_list titles; /* by role */
    size_t *roles;    /* for each column */
    size_t width;
} marks_reader;

/* "Late by" is late_by, and "Comments" is comment. Not found gives the count of titles. */
static size_t role_titled(const marks_reader *in, const char *cell)
{
    char *title = text_copy(strcasecmp(cell, "comments") ? cell : "comment");
    for (char *at = title; (at = strpbrk(at, " -"));)
        *at = '_';
    size_t role = 0;
    while (role < in->titles.count && strcasecmp(in->titles.items[role], title) != 0)
        role++;
    free(title);
    return role;
}

/* Parses the table at whichever separator gives a header, and returns that row; or NULL. */
static const csv_row *find_titles(const marks_reader *in, const char *text, csv_table *table)
{
    for (const char *separator = ",;\t"; *separator; separator++) {
        *table = csv_table_parse(text, *separator);
        const csv_row *row = NULL;
        for (size_t i = 0; !row && i < table->count; i++)
            if (!csv_row_is_blank(&table->rows[i]) &&
                !text_starts(table->rows[i].cells[0].value, "sep="))
                row = &table->rows[i];
        for (size_t i = 0; row && i < row->count; i++)
            if (role_titled(in, row->cells[i].value) == MARKS_STUDENT)
                return row;
        csv_table_free(table);
    }
    return NULL;
}

/* This and those below return NULL, or the cause of failure. */
static char *read_titles(marks_reader *in, const csv_row *header)
{
    bool seen[MARKS_UNTITLED] = {0};
    in->roles = must_calloc(in->width = header->count, sizeof *in->roles);
    for (size_t i = 0; i < in->width; i++) {
        const char *title = header->cells[i].value;
        size_t role = in->roles[i] = *title ? role_titled(in, title) : MARKS_UNTITLED;
        if (!*title)
            continue;
        if (role == in->titles.count) {
            char *choices = text_list_join(&in->titles, ", ");
            char *problem = text_format("unknown column \"%.60s\"; the choices are: %s. An item of "
                                        "your own needs manual_points in the profile",
                                        title, choices);
            free(choices);
            return problem;
        }
        if (seen[role] && role != MARKS_NOTES)
            return text_format("there are two columns for %s", in->titles.items[role]);
        seen[role] = true;
    }
    return NULL;
}

/* A decimal comma will do, unless it could be that of 1,000. */
static char *read_points(const char *title, const char *cell, double most, staff_figure *points)
{
    char *number = text_copy(cell), *comma = strchr(number, ',');
    if (comma && strlen(comma + 1) != 3)
        *comma = '.';
    points->given = !strpbrk(number, "xX") && *number != '-' &&
                    text_to_real(number, &points->value) && points->value <= most;
    free(number);
    return points->given
               ? NULL
               : text_format("%s takes points from 0 to %g, not \"%.60s\"", title, most, cell);
}

/* A length of time, or a date that is turned into one. */
static char *read_delay(const rubric *rules, const char *title, const char *cell,
                        staff_figure *delay)
{
    delay->given = true;
    if (!rules->deadline)
        return text_format("%s needs a deadline in the profile", title);
    if (moment_parse_span(cell, &delay->value))
        return NULL;
    if (!moment_parse(cell, &delay->value))
        return text_format("%s takes a length of time, such as 2 days or 36 hours, or a date with "
                           "its offset from UTC, such as " MOMENT_EXAMPLE "; not \"%.60s\"",
                           title, cell);
    delay->value -= rules->deadline_seconds;
    return NULL;
}

static char *read_mark(const marks_reader *in, size_t role, const char *cell, marks_row *row)
{
    const rubric *rules = in->rules;
    staff_marks *marks = &row->marks;
    if (role == MARKS_UNTITLED)
        return text_format("\"%.60s\" is in a column with no title; if it belongs to the cell "
                           "before it, put quotes around the two",
                           cell);
    const char *title = in->titles.items[role];
    char *problem;
    switch (role) {
    case MARKS_STUDENT:
        row->student = cell;
        return NULL;
    case MARKS_COMMENT:
        marks->comment = cell;
        return NULL;
    case MARKS_NOTES:
        return NULL;
    case MARKS_CHECKER:
        return rules->checker_points > 0
                   ? read_points(title, cell, rules->checker_points, &marks->checker)
                   : text_copy("checker needs checker_points in the profile");
    case MARKS_OVERRIDE:
        return read_points(title, cell, in->full_marks, &marks->override);
    case MARKS_LATE_BY:
        return read_delay(rules, title, cell, &marks->late_by);
    case MARKS_EXTENSION:
        problem = read_delay(rules, title, cell, &marks->extension);
        return problem || marks->extension.value >= 0
                   ? problem
                   : text_format("the extension ends before the deadline, %s", rules->deadline);
    default:
        return read_points(title, cell, rules->manual_points[role - MARKS_MANUAL],
                           &marks->manual[role - MARKS_MANUAL]);
    }
}

static char *read_marks_row(const marks_reader *in, const csv_row *cells, marks_sheet *sheet)
{
    marks_row row = {.line = cells->line};
    char *problem = NULL;
    for (size_t i = 0; i < cells->count && !problem; i++)
        if (*cells->cells[i].value)
            problem = read_mark(in, i < in->width ? in->roles[i] : MARKS_UNTITLED,
                                cells->cells[i].value, &row);
    if (problem || !row.student)
        return problem ? problem : text_copy("the row names no student");
    sheet->rows = must_grow(sheet->rows, sheet->count, sizeof *sheet->rows);
    sheet->rows[sheet->count++] = row;
    return NULL;
}

/* The first line that is not UTF-8, as one in UTF-16 or a Windows code page is not; or 0. */
static unsigned first_undecodable_line(const char *text, size_t length)
{
    unsigned line = 1;
    for (const char *at = text; at < text + length;) {
        const char *start = at;
        if (!*at || (text_next(&at) == 0xFFFD && !text_starts(start, "\xEF\xBF\xBD")))
            return line;
        line += *start == '\n' || (*start == '\r' && *at != '\n');
    }
    return 0;
}

static char *read_sheet(marks_reader *in, const char *text, marks_sheet *sheet, unsigned *line)
{
    const csv_row *row = find_titles(in, text, &sheet->table);
    *line = !row ? 1 : sheet->table.open_quote ? sheet->table.open_quote : row->line;
    if (!row)
        return text_copy("the first row must give the columns' titles, and one must be student");
    char *problem =
        sheet->table.open_quote ? text_copy("a quote is never closed") : read_titles(in, row);
    while (!problem && ++row < sheet->table.rows + sheet->table.count) {
        *line = row->line;
        problem = csv_row_is_blank(row) ? NULL : read_marks_row(in, row, sheet);
    }
    return problem;
}

bool marks_parse(const char *name, const char *text, size_t length, const course *c,
                 bool checkpoint, marks_sheet *sheet, char **error)
{
    *sheet = (marks_sheet){.path = text_copy(name)};
    marks_reader in = {course_rubric(c, checkpoint),
                       .full_marks = breakdown_full_marks(c, checkpoint)};
    text_list_add_words(&in.titles, "student checker comment extension late_by override notes");
    text_list_add_all(&in.titles, &in.rules->manual_names);
    unsigned line = first_undecodable_line(text, length);
    char *problem = line ? text_copy("this is not UTF-8 text; save the sheet as \"CSV UTF-8\"")
                         : read_sheet(&in, text, sheet, &line);
    text_list_free(&in.titles);
    free(in.roles);
    if (!problem)
        return true;
    *error = text_format("%s:%u: %s", name, line, problem);
    free(problem);
    marks_free(sheet);
    return false;
}

marks_sheet marks_load(const char *path, const course *c, bool checkpoint)
{
    size_t length;
    char *text = file_read(path, (size_t)MARKS_MAX_MB << 20, &length), *error;
    if (!text && errno == EFBIG)
        fatal("%s: the marks may be at most %d MB", path, MARKS_MAX_MB);
    if (!text)
        fatal_errno("cannot read the marks %s", path);
    marks_sheet sheet;
    if (!marks_parse(path, text, length, c, checkpoint, &sheet, &error))
        fatal("%s", error);
    free(text);
    return sheet;
}

static bool is_same_text(const char *own, const char *given)
{
    return own && strcasecmp(own, given) == 0;
}

/* grades.csv puts an apostrophe before a name that a spreadsheet would run. */
static bool has_row_name(const student *s, const char *name)
{
    return is_same_text(s->name, name) || (*name == '\'' && is_same_text(s->name, name + 1));
}

static bool has_other_name(const student *s, const char *name)
{
    bool has = is_same_text(s->id, name) || is_same_text(s->called, name);
    for (size_t i = 0; i < s->submitters.count; i++) {
        const submitter *p = &s->submitters.people[i];
        has |= is_same_text(p->name, name) || is_same_text(p->sid, name) ||
               is_same_text(p->email, name);
    }
    return has;
}

static bool has_recoded_name(const student *s, const char *name)
{
    return spelling_is_recoded(s->name, name);
}

/* Lists the names of those who pass the test, and returns the last of them. */
static student *find_named(roster *const rosters[2], const char *name,
                           bool (*test)(const student *, const char *), text_list *names)
{
    student *found = NULL;
    for (int which = 0; which < 2; which++)
        for (size_t i = 0; i < rosters[which]->count; i++)
            if (test(&rosters[which]->students[i], name)) {
                found = &rosters[which]->students[i];
                text_list_add(names, found->name);
            }
    return found;
}

void marks_hand_out(const marks_sheet *sheet, roster *now, roster *kept)
{
    roster *const rosters[] = {now, kept};
    size_t faults = 0;
    for (const marks_row *row = sheet->rows; row && row < sheet->rows + sheet->count; row++) {
        text_list names = {0};
        student *s = find_named(rosters, row->student, has_row_name, &names);
        s = s ? s : find_named(rosters, row->student, has_other_name, &names);
        s = s ? s : find_named(rosters, row->student, has_recoded_name, &names);
        char *list = text_list_join(&names, ", ");
        faults += names.count != 1 || s->marks_line;
        if (!s) {
            advise("%s:%u: no student is called \"%.200s\"", sheet->path, row->line, row->student);
        } else if (names.count > 1) {
            advise("%s:%u: \"%.200s\" could be any of: %.2000s", sheet->path, row->line,
                   row->student, list);
        } else if (s->marks_line) {
            advise("%s:%u: %s has a row already, on line %u", sheet->path, row->line, s->name,
                   s->marks_line);
        } else {
            s->marks = row->marks;
            s->marks_line = row->line;
        }
        free(list);
        text_list_free(&names);
    }
    if (faults)
        fatal("nothing was graded; give each student one row in %s, with the name or id that "
              "grades.csv has",
              sheet->path);
}

void marks_free(marks_sheet *sheet)
{
    csv_table_free(&sheet->table);
    free(sheet->path);
    free(sheet->rows);
    *sheet = (marks_sheet){0};
}

/* Finds the students, the column to fill and the points possible in an exported gradebook. */
#include "driver/grade/gradebook.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "driver/base/fatal.h"
#include "driver/base/files.h"

static const char DIGITS[] = "0123456789";

/* The words of a title that is certainly this lab's, and those of one that certainly is not. */
static const char LAB_WORDS[] =
    "malloc malloclab lab the a dynamic memory storage allocator assignment "
    "project homework hw pa p l final";
static const char OTHER_WORDS[] = "quiz exam style report writeup review survey";

static size_t column_titled(const csv_row *header, const char *title)
{
    for (size_t i = 0; i < header->count; i++)
        if (strcasecmp(header->cells[i].value, title) == 0)
            return i;
    return NO_COLUMN;
}

/* The number in Moodle's "Participant 123", in any language; NULL if the cell is not that. */
static const char *participant_number(const char *cell)
{
    const char *number = cell + strcspn(cell, DIGITS);
    return number > cell && *number && !number[strspn(number, DIGITS)] ? number : NULL;
}

/* Moodle translates its titles. Then the file is known by its first column, and by --column. */
static bool is_moodle_header(const csv_row *row, const csv_row *end, const char *column)
{
    return column_titled(row, "Identifier") != NO_COLUMN ||
           (column && column_titled(row, column) != NO_COLUMN && row + 1 < end &&
            participant_number(row[1].cells[0].value));
}

static bool find_header(gradebook *book, const char *column)
{
    for (const char *separator = ",;\t"; *separator; separator++) {
        book->separator = *separator;
        book->table = csv_table_parse(book->text, *separator);
        for (size_t i = 0; i < book->table.count; i++) {
            const csv_row *row = book->header = &book->table.rows[i];
            bool canvas = column_titled(row, "ID") != NO_COLUMN &&
                          (column_titled(row, "Student") != NO_COLUMN ||
                           column_titled(row, "LastName") != NO_COLUMN);
            book->platform = canvas ? NAMING_CANVAS : NAMING_MOODLE;
            if (canvas || is_moodle_header(row, book->table.rows + book->table.count, column))
                return true;
        }
        csv_table_free(&book->table);
    }
    return false;
}

/* The length of "Title" in Canvas's "Title (123)"; 0 for any other title. */
static size_t assignment_length(const char *title)
{
    const char *open = strrchr(title, '(');
    size_t digits = open && open > title ? strspn(open + 1, DIGITS) : 0;
    return digits && text_equal(open + 1 + digits, ")") ? (size_t)(open - title - 1) : 0;
}

static const csv_row *rows_end(const gradebook *book)
{
    return book->table.rows + book->table.count;
}

/* NULL or empty for a row that is no student's. */
static const char *id_in(const gradebook *book, const csv_row *row)
{
    const char *cell = csv_row_value(row, book->id_column);
    return book->platform == NAMING_CANVAS ? cell : participant_number(cell);
}

/* Canvas's row of points is known by its place, whatever has become of its label. */
static const csv_row *find_points(const gradebook *book)
{
    for (const csv_row *row = book->header + 1; row < rows_end(book) && !*id_in(book, row); row++)
        for (size_t i = 0; i < row->count; i++)
            if (strcasecmp(row->cells[i].value, "Points Possible") == 0 ||
                strpbrk(row->cells[i].value, DIGITS))
                return row;
    return NULL;
}

/* A real export numbers its assignments, and gives them points, unlike its notes and totals. */
static bool is_assignment(const gradebook *book, size_t column, bool any_numbered)
{
    const char *title = book->header->cells[column].value;
    if (any_numbered)
        return assignment_length(title) > 0;
    if (strcasestr(title, "malloc"))
        return true;
    if (book->points)
        return strpbrk(csv_row_value(book->points, column), DIGITS) != NULL;
    return *title && strcasecmp(title, "Notes") != 0 && !text_ends(title, " Score") &&
           !text_ends(title, " Points") && !text_ends(title, " Grade");
}

static bool holds_grades(const gradebook *book, size_t column)
{
    for (const csv_row *row = book->header + 1; row < rows_end(book); row++)
        if (*id_in(book, row) && *csv_row_value(row, column))
            return true;
    return false;
}

/* Whether the one likely column may be filled in without being named. */
static bool is_safe_guess(const gradebook *book)
{
    const char *title = book->header->cells[book->column].value;
    if (strcasestr(title, "malloc") && naming_has_only(title, LAB_WORDS))
        return true;
    return !naming_has_any(title, OTHER_WORDS) && !holds_grades(book, book->column);
}

static bool is_titled(const char *title, const char *wanted)
{
    size_t length = assignment_length(title);
    return strcasecmp(title, wanted) == 0 ||
           (strlen(wanted) == length && strncasecmp(title, wanted, length) == 0);
}

/* This and those below return NULL, or the cause of failure. */
static char *choose_assignment(gradebook *book, const char *wanted)
{
    const csv_row *header = book->header;
    bool any_numbered = false;
    for (size_t i = 0; i < header->count; i++)
        any_numbered |= assignment_length(header->cells[i].value) > 0;
    text_list titles = {0};
    size_t matches = 0;
    for (size_t i = any_numbered ? 0 : book->first_data; i < header->count; i++) {
        const char *title = header->cells[i].value;
        if (!is_assignment(book, i, any_numbered) && !(wanted && is_titled(title, wanted)))
            continue;
        bool match = wanted ? is_titled(title, wanted) : strcasestr(title, "malloc") != NULL;
        book->column = match || titles.count == 0 ? i : book->column;
        matches += match;
        text_list_add(&titles, title);
    }
    char *list = text_list_join(&titles, "\", \""), *problem = NULL;
    if (wanted && column_titled(header, wanted) < book->first_data && !assignment_length(wanted)) {
        problem =
            text_format("the column \"%s\" says who a student is, and takes no grade", wanted);
    } else if (titles.count == 0) {
        book->column = header->count;
        book->new_column = text_copy(wanted ? wanted : "Malloc Lab");
    } else if (matches != 1 && (wanted || titles.count > 1)) {
        problem = text_format("name the assignment to fill in with --column; the choices are: "
                              "\"%.2000s\"",
                              list);
    } else if (!wanted && !is_safe_guess(book)) {
        problem =
            text_format("\"%.200s\" may be another assignment's column; name it with --column "
                        "to overwrite it, or add this lab in Canvas and export again",
                        header->cells[book->column].value);
    }
    free(list);
    text_list_free(&titles);
    return problem;
}

static char *find_canvas_columns(gradebook *book, const char *wanted)
{
    static const char *const TITLES[] = {"Student",      "LastName",    "FirstName",
                                         "ID",           "SIS User ID", "SIS Login ID",
                                         "Root Account", "Section",     "Integration ID"};
    for (size_t i = 0; i < sizeof TITLES / sizeof *TITLES; i++) {
        size_t column = column_titled(book->header, TITLES[i]);
        if (column != NO_COLUMN && column >= book->first_data)
            book->first_data = column + 1;
    }
    book->id_column = column_titled(book->header, "ID");
    book->name_column = column_titled(book->header, "Student");
    if (book->name_column == NO_COLUMN)
        book->name_column = column_titled(book->header, "LastName");
    book->points = find_points(book);
    char *problem = choose_assignment(book, wanted);
    book->maximum_column = book->column;
    return problem;
}

static char *find_moodle_columns(gradebook *book, const char *wanted)
{
    const csv_row *header = book->header;
    size_t grade = column_titled(header, "Grade");
    book->column = wanted ? column_titled(header, wanted) : grade;
    if (book->column == NO_COLUMN)
        return text_format("there is no column \"%s\"; name it with --column",
                           wanted ? wanted : "Grade");
    if (grade != NO_COLUMN && grade != book->column)
        return text_format("Moodle takes grades from the column \"Grade\", not \"%s\"", wanted);
    book->id_column = column_titled(header, "Identifier");
    book->name_column = column_titled(header, "Full name");
    book->group_column = column_titled(header, "Group");
    book->maximum_column = column_titled(header, "Maximum Grade");
    if (book->id_column == NO_COLUMN) { /* translated, but in the usual order */
        book->id_column = 0;
        book->name_column = 1;
        book->group_column = book->column > 2 ? book->column - 1 : NO_COLUMN;
        book->maximum_column = book->column + 1;
    }
    if (book->maximum_column == NO_COLUMN)
        book->maximum_column = column_titled(header, "Scale");
    book->locked_column = column_titled(header, "Grade can be changed");
    book->first_data = book->id_column + 1;
    return NULL;
}

/* Canvas may leave the cell empty, and then there is no maximum. */
static char *read_maximum(const gradebook *book, const csv_row *row, double *maximum)
{
    const char *cell = csv_row_value(row, book->maximum_column);
    char *number = text_copy(cell), *comma = strchr(number, ','), *problem = NULL;
    bool could_be_thousands = comma && strlen(comma + 1) == 3;
    *maximum = NAN;
    if (book->platform == NAMING_MOODLE &&
        (strchr(cell, '\n') ||
         strcasecmp(csv_row_value(book->header, book->maximum_column), "Scale") == 0)) {
        for (char *end = number; (end = strpbrk(end, "\r\n"));)
            *end = *end == '\n' ? '/' : ' ';
        problem = text_format("the assignment is graded on the scale \"%.200s\", and Moodle would "
                              "skip numbers; set its grade type to Point, and download the "
                              "worksheet again",
                              number);
    } else if (*cell ||
               (book->platform == NAMING_MOODLE && book->maximum_column < book->header->count)) {
        if (comma)
            *comma = '.';
        if (could_be_thousands || !text_to_real(number, maximum) || *maximum < 0 || *maximum >= 1e9)
            problem =
                text_format("the points possible must be a plain number, not \"%.60s\"", cell);
    }
    free(number);
    return problem;
}

/* The mark in a number such as 45,50 or 1,045.5; or 0. */
static char decimal_mark_in(const char *cell)
{
    size_t length = strspn(cell, "-0123456789.,"), whole = length;
    while (whole > 0 && strchr(DIGITS, cell[whole - 1]))
        whole--;
    bool has = !cell[length] && whole > 1 && whole < length && length - whole != 3;
    return (char)(has && cell[whole - 1] != '-' ? cell[whole - 1] : 0);
}

/* That of the points possible, or else of the first number that shows one. */
static char find_decimal_mark(const gradebook *book)
{
    const csv_row *first = book->points ? book->points : book->entries[0].row;
    char mark = decimal_mark_in(csv_row_value(first, book->maximum_column));
    size_t from = book->platform == NAMING_CANVAS ? book->first_data : book->column;
    for (const csv_row *row = first; !mark && row < rows_end(book); row++)
        for (size_t i = from; !mark && i < row->count; i++)
            mark = decimal_mark_in(row->cells[i].value);
    return (char)(mark ? mark : '.');
}

static char *read_entries(gradebook *book, unsigned *line)
{
    size_t first_name = column_titled(book->header, "FirstName");
    double maximum = NAN;
    for (const csv_row *row = book->header + 1; row < rows_end(book); row++) {
        const char *id = id_in(book, row), *name = csv_row_value(row, book->name_column);
        bool is_student = id && *id;
        *line = row->line;
        if (is_student && row->count > book->header->count && *row->cells[row->count - 1].value)
            return text_copy("the row has more cells than the header; is a quote missing?");
        if (gradebook_is_formula(csv_row_value(row, book->column)))
            return text_copy("the grade is a formula; replace it with its value");
        char *problem = row == book->points || (is_student && book->platform == NAMING_MOODLE)
                            ? read_maximum(book, row, &maximum)
                            : NULL;
        if (problem)
            return problem;
        if (is_student) {
            const char *given = csv_row_value(row, first_name);
            book->entries = must_grow(book->entries, book->count, sizeof *book->entries);
            book->entries[book->count++] = (gradebook_entry){
                row, id, text_format("%s%s%s", name, *given ? ", " : "", given), maximum};
        }
    }
    if (book->count == 0)
        return text_copy("the gradebook lists no students");
    book->decimal_mark = find_decimal_mark(book);
    return NULL;
}

/* A negative number, and the dash that Moodle writes, are harmless. */
bool gradebook_is_formula(const char *value)
{
    if (!*value || !strchr("=+-@", *value))
        return false;
    return value[1 + (strchr("+-", *value) ? strspn(value + 1, "0123456789.,") : 0)] != '\0';
}

bool gradebook_parse(const char *name, const char *text, size_t length, const char *column,
                     gradebook *book, char **error)
{
    *book =
        (gradebook){.text = text_copy(text), .group_column = NO_COLUMN, .locked_column = NO_COLUMN};
    unsigned line = 1;
    char *problem;
    if (strlen(text) < length) {
        problem = text_copy("a NUL byte: a gradebook is CSV in UTF-8, as the platform exports it");
    } else if (!find_header(book, column)) {
        problem = text_copy("no header of a Canvas gradebook (Student, ID) or a Moodle worksheet "
                            "(Identifier, Grade); for Moodle in another language, name the grade "
                            "column with --column");
    } else if (book->table.open_quote) {
        line = book->table.open_quote;
        problem = text_copy("a quote is never closed");
    } else {
        line = book->header->line;
        problem = (book->platform == NAMING_CANVAS ? find_canvas_columns
                                                   : find_moodle_columns)(book, column);
        problem = problem ? problem : read_entries(book, &line);
    }
    if (!problem)
        return true;
    *error = text_format("%s:%u: %s", name, line, problem);
    free(problem);
    gradebook_free(book);
    return false;
}

gradebook gradebook_load(const char *path, const char *column)
{
    size_t length;
    char *text = file_read(path, (size_t)GRADEBOOK_MAX_MB << 20, &length), *error;
    if (!text && errno == EFBIG)
        fatal("%s: a gradebook may be at most %d MB", path, GRADEBOOK_MAX_MB);
    if (!text)
        fatal_errno("cannot read the gradebook %s", path);
    gradebook book;
    if (!gradebook_parse(path, text, length, column, &book, &error))
        fatal("%s", error);
    free(text);
    return book;
}

void gradebook_free(gradebook *book)
{
    csv_table_free(&book->table);
    free(book->text);
    free(book->new_column);
    for (size_t i = 0; i < book->count; i++)
        free(book->entries[i].name);
    free(book->entries);
    *book = (gradebook){0};
}

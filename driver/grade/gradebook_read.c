/* Finds the students, the column to fill and the points possible in an exported gradebook. */
#include "driver/grade/gradebook.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "driver/base/fatal.h"
#include "driver/base/files.h"

static const size_t NO_COLUMN = SIZE_MAX;
static const char DIGITS[] = "0123456789";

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
            bool canvas =
                column_titled(row, "Student") != NO_COLUMN && column_titled(row, "ID") != NO_COLUMN;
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

/* Canvas puts assignments after Section. A real export numbers them, unlike its totals. */
static text_list assignments_of(const csv_row *header)
{
    text_list numbered = {0}, all = {0};
    size_t section = column_titled(header, "Section");
    for (size_t i = 0; i < header->count; i++) {
        const char *title = header->cells[i].value;
        if (assignment_length(title))
            text_list_add(&numbered, title);
        if (i > section && *title && !text_ends(title, " Score") && !text_ends(title, " Points") &&
            !text_ends(title, " Grade"))
            text_list_add(&all, title);
    }
    text_list_free(numbered.count ? &all : &numbered);
    return numbered.count ? numbered : all;
}

/* These two return NULL, or the cause of failure. */
static char *choose_assignment(gradebook *book, const char *wanted)
{
    text_list titles = assignments_of(book->header);
    size_t matches = 0;
    for (size_t i = 0; i < titles.count; i++) {
        const char *title = titles.items[i];
        size_t length = assignment_length(title);
        if (wanted ? strlen(wanted) == length && strncasecmp(title, wanted, length) == 0
                   : titles.count == 1 || strcasestr(title, "malloc")) {
            book->column = column_titled(book->header, title);
            matches++;
        }
    }
    char *list = text_list_join(&titles, "\", \""), *problem = NULL;
    if (titles.count == 0) {
        book->column = book->header->count;
        book->new_column = text_copy(wanted ? wanted : "Malloc Lab");
    } else if (matches != 1) {
        problem = text_format("name the assignment to fill in with --column; the choices are: "
                              "\"%.2000s\"",
                              list);
    }
    free(list);
    text_list_free(&titles);
    return problem;
}

static char *choose_column(gradebook *book, const char *wanted)
{
    bool moodle = book->platform == NAMING_MOODLE;
    const char *title = wanted ? wanted : moodle ? "Grade" : NULL;
    book->column = title ? column_titled(book->header, title) : NO_COLUMN;
    if (book->column != NO_COLUMN)
        return NULL;
    return moodle ? text_format("there is no column \"%s\"; name it with --column", title)
                  : choose_assignment(book, wanted);
}

/* An empty cell gives no maximum. Returns NULL, or the cause of failure. */
static char *read_maximum(const char *cell, gradebook_entry *entry)
{
    char *number = text_copy(cell), *comma = strchr(number, ',');
    bool could_be_thousands = comma && strlen(comma + 1) == 3;
    if (comma)
        *comma = '.';
    entry->maximum = NAN;
    entry->decimal_comma = comma != NULL;
    bool fine = !*cell || (!could_be_thousands && text_to_real(number, &entry->maximum) &&
                           entry->maximum >= 0 && entry->maximum < 1e9);
    free(number);
    return fine ? NULL
                : text_format("the points possible must be a plain number, not \"%.60s\"", cell);
}

static char *read_entries(gradebook *book, unsigned *line)
{
    const csv_row *header = book->header;
    bool canvas = book->platform == NAMING_CANVAS;
    size_t id = column_titled(header, canvas ? "ID" : "Identifier");
    size_t name = column_titled(header, canvas ? "Student" : "Full name");
    size_t maximum = column_titled(header, "Maximum Grade");
    if (!canvas && id == NO_COLUMN) { /* translated, but in the usual order */
        id = 0;
        name = 1;
        maximum = book->column + 1;
    }
    gradebook_entry entry = {.maximum = NAN};
    for (const csv_row *row = header + 1; row < book->table.rows + book->table.count; row++) {
        entry.row = row;
        entry.name = csv_row_value(row, name);
        entry.id = canvas ? csv_row_value(row, id) : participant_number(csv_row_value(row, id));
        bool is_student = entry.id && *entry.id;
        /* Canvas's row of points is known by its place, whatever has become of its label. */
        bool points = canvas && !is_student && book->count == 0 &&
                      (strpbrk(csv_row_value(row, book->column), DIGITS) ||
                       strcasecmp(entry.name, "Points Possible") == 0);
        *line = row->line;
        char *problem = NULL;
        if (points || (is_student && !canvas))
            problem = read_maximum(csv_row_value(row, canvas ? book->column : maximum), &entry);
        if (!problem && is_student && row->count > header->count &&
            *row->cells[row->count - 1].value)
            problem = text_copy("the row has more cells than the header; is a quote missing?");
        if (problem)
            return problem;
        if (is_student) {
            book->entries = must_grow(book->entries, book->count, sizeof *book->entries);
            book->entries[book->count++] = entry;
        }
    }
    return book->count ? NULL : text_copy("the gradebook lists no students");
}

bool gradebook_parse(const char *name, const char *text, size_t length, const char *column,
                     gradebook *book, char **error)
{
    *book = (gradebook){.text = text_copy(text)};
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
        problem = choose_column(book, column);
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
    free(book->entries);
    *book = (gradebook){0};
}

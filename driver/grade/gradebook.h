/* A gradebook exported from Canvas, or a grading worksheet from Moodle, and a copy filled in. */
#ifndef GRADE_GRADEBOOK_H
#define GRADE_GRADEBOOK_H

#include "driver/grade/csv_table.h"
#include "driver/grade/outputs.h"

enum { GRADEBOOK_MAX_MB = 16 };

/* A column that the file does not have. Its cells read as empty. */
#define NO_COLUMN SIZE_MAX

/* One student's row. */
typedef struct {
    const csv_row *row;
    const char *id; /* belongs to the table */
    char *name;
    double maximum; /* NaN if the file gives none */
} gradebook_entry;

typedef struct {
    char *text;
    char separator, decimal_mark;
    csv_table table;
    naming_scheme platform;
    const csv_row *header;
    const csv_row *points; /* Canvas's row of points possible, or NULL */
    size_t id_column, name_column, group_column, maximum_column, locked_column;
    size_t first_data; /* the columns before it are needed to say who is who */
    size_t column;     /* to fill in */
    char *new_column;  /* its title, if the file does not have it yet */
    gradebook_entry *entries;
    size_t count;
} gradebook;

/*
 * `column` is the title of the column to fill, or NULL to work it out. On failure returns false
 * and sets *error to an allocated "NAME:LINE: cause".
 */
bool gradebook_parse(const char *name, const char *text, size_t length, const char *column,
                     gradebook *book, char **error);
gradebook gradebook_load(const char *path, const char *column); /* errors are fatal */
void gradebook_free(gradebook *book);

/* Whether a spreadsheet would run the cell. */
bool gradebook_is_formula(const char *value);

typedef struct {
    const student *student;
    size_t claims; /* how many students match the row */
} row_match;

/* One for each entry, allocated. Whoever matches no row is listed in `report`. */
row_match *gradebook_match(FILE *report, const gradebook *book, const roster *r);
void gradebook_put_finding(FILE *report, const char *name, const char *id, const char *remark);

/* Writes the copy to `out`, and to `report` whoever is in only the class or only the book. */
void gradebook_fill(FILE *out, FILE *report, const gradebook *book, const graded_class *graded);

#endif

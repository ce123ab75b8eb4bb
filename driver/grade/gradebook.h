/* A gradebook exported from Canvas, or a grading worksheet from Moodle, and a copy filled in. */
#ifndef GRADE_GRADEBOOK_H
#define GRADE_GRADEBOOK_H

#include "driver/grade/csv_table.h"
#include "driver/grade/sheets.h"

enum { GRADEBOOK_MAX_MB = 16 };

/* One student's row. Its strings belong to the table. */
typedef struct {
    const csv_row *row;
    const char *id, *name;
    double maximum; /* NaN if the file gives none */
    bool decimal_comma;
} gradebook_entry;

typedef struct {
    char *text;
    char separator;
    csv_table table;
    naming_scheme platform;
    const csv_row *header;
    size_t column;    /* to fill in */
    char *new_column; /* its title, if the file does not have it yet */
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

/* Writes the copy to `out`, and to `report` whoever is in only the class or only the book. */
void gradebook_fill(FILE *out, FILE *report, const gradebook *book, const graded_class *graded);

#endif

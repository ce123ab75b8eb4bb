/* The staff's own CSV of marks, comments, extensions and overrides. It is only ever read. */
#ifndef GRADE_MARKS_H
#define GRADE_MARKS_H

#include "driver/grade/csv_table.h"
#include "driver/grade/student.h"

enum { MARKS_MAX_MB = 16 };

typedef struct {
    const char *student; /* this and the comment belong to the table */
    unsigned line;
    staff_marks marks;
} marks_row;

/* {0} is no file. */
typedef struct {
    char *path;
    csv_table table;
    marks_row *rows;
    size_t count;
} marks_sheet;

/* On failure returns false and sets *error to an allocated "NAME:LINE: cause". */
bool marks_parse(const char *name, const char *text, size_t length, const course *c,
                 bool checkpoint, marks_sheet *sheet, char **error);
marks_sheet marks_load(const char *path, const course *c, bool checkpoint); /* errors are fatal */

/*
 * Gives each row to its student, in either roster. The sheet must outlast them. It is fatal, once
 * all are listed, if any row is not of exactly one student.
 */
void marks_hand_out(const marks_sheet *sheet, roster *now, roster *kept);

void marks_free(marks_sheet *sheet);

#endif

/* Reads CSV, keeping each cell's place in the text so that a copy can differ in only a few. */
#ifndef GRADE_CSV_TABLE_H
#define GRADE_CSV_TABLE_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    char *value;       /* unquoted and trimmed */
    size_t start, end; /* in the text, with any quotes */
} csv_cell;

typedef struct {
    csv_cell *cells;
    size_t count; /* at least 1 */
    unsigned line;
} csv_row;

typedef struct {
    csv_row *rows;
    size_t count;
    unsigned open_quote; /* the line of a quote that is never closed, or 0 */
} csv_table;

csv_table csv_table_parse(const char *text, char separator);
void csv_table_free(csv_table *table);

/* Empty past the row's end. */
const char *csv_row_value(const csv_row *row, size_t column);
bool csv_row_is_blank(const csv_row *row);

#endif

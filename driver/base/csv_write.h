/* Writes CSV as RFC 4180 has it. */
#ifndef BASE_CSV_WRITE_H
#define BASE_CSV_WRITE_H

#include <stdbool.h>
#include <stdio.h>

typedef struct {
    FILE *out;
    char separator;
    bool in_row;
} csv_writer;

/* Text that a spreadsheet would run as a formula gets a leading apostrophe. NULL is empty. */
void csv_put_text(csv_writer *csv, const char *text);
void csv_put_real(csv_writer *csv, double value, int decimals); /* NaN is empty */
void csv_end_row(csv_writer *csv);

#endif

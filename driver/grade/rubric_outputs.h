/* What a rubric adds to grades.csv and to the summary. With no breakdown, that is nothing. */
#ifndef GRADE_RUBRIC_OUTPUTS_H
#define GRADE_RUBRIC_OUTPUTS_H

#include "driver/base/csv_write.h"
#include "driver/grade/student.h"

void rubric_put_titles(csv_writer *csv, const breakdown *any);
void rubric_put_cells(csv_writer *csv, const student *s);

/* What still waits for staff, and who could not be held to the deadline. */
void rubric_put_summary(FILE *out, const roster *r);

#endif

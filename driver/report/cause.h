/* The part of a failure's report that tells its cause. */
#ifndef REPORT_CAUSE_H
#define REPORT_CAUSE_H

#include "driver/diagnose/evidence.h"

enum { REPORT_LABEL_COLUMNS = 9 };

/* Labelled lines, each after a newline, as in the rest of a report. */
void report_cause(FILE *out, const build *b, const evidence *against);

/* The heap before the harmful call, and after each of its stores. Empty if they were not kept. */
text_list report_cause_steps(const build *b, const evidence *against);

/* "mm.c:12 in place", and the line's text if it may be quoted. */
void report_place(FILE *out, const build_request *built, const code_place *place);

#endif

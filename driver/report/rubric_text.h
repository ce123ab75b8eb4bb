/* A breakdown in words. */
#ifndef REPORT_RUBRIC_TEXT_H
#define REPORT_RUBRIC_TEXT_H

#include "driver/result/rubric_score.h"

/* Gives a scored result its breakdown, with the reason for each item. */
void explain_breakdown(result *r, const course *c, bool checkpoint, const circumstances *of);

/* "Style" for style, as the platforms show it. Allocated. */
char *report_item_title(const breakdown_item *item);

/* A line for each item, the grade and the staff's comment; nothing if there is no breakdown. */
void report_breakdown(FILE *out, const breakdown *b);

#endif

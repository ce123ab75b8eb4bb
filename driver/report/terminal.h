/* One result for a reader: the lines of the course's own driver, and the failures explained. */
#ifndef REPORT_TERMINAL_H
#define REPORT_TERMINAL_H

#include "driver/course/course.h"
#include "driver/result/result.h"

/* Prints the team lines. Returns false, after the complaint, if the team is not filled in. */
bool report_team(FILE *out, const result *r);

/* Each failure and then the notes. A failure that repeats an earlier one gets only its first line.
 */
void report_failures(FILE *out, const result *r);

/* What the allocator printed, each line marked as its own. */
void report_printed(FILE *out, const result *r);

/* The table of traces, under "Results for TITLE malloc:". */
void report_table(FILE *out, const char *title, const result *r, const course *c);

/* Each valid trace's heap, split into payload and kinds of waste. */
void report_waste(FILE *out, const result *r);

/* The relative index and the course's index line, or the count of errors. */
void report_indexes(FILE *out, const result *r, const course *c, bool checkpoint);

/* One line, for a valid allocator: which index is the score, and where most of it was lost. */
void report_largest_loss(FILE *out, const result *r, const course *c, bool checkpoint);

/* What -g and -A add. */
void report_grader_lines(FILE *out, const result *r);
void report_autograder_line(FILE *out, const result *r, const course *c, bool checkpoint);

#endif

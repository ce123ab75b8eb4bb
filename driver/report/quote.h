/* Shows text that an allocator's author chose, so that it cannot pass for the driver's own. */
#ifndef REPORT_QUOTE_H
#define REPORT_QUOTE_H

#include <stdio.h>

/* A copy with a backslash in each phrase that grading scripts look for. Allocated. */
char *quote_defused(const char *text);

/* Defused, and safe for a terminal: on the current line, or as lines that each get `prefix`. */
void quote_inline(FILE *out, const char *text);
void quote_lines(FILE *out, const char *prefix, const char *text);

#endif

/* What only a terminal gets: a line of progress, and colour. */
#ifndef BASE_PROGRESS_H
#define BASE_PROGRESS_H

#include <stdio.h>

/* Redraws "doing: done/total item" on stderr. */
void progress_show(const char *doing, size_t done, size_t total, const char *item);
void progress_clear(void);

typedef enum { COLOUR_PLAIN, COLOUR_BOLD, COLOUR_DIM, COLOUR_RED, COLOUR_GREEN } colour;

/* The escape for `which`, or "" when `out` is not a terminal or NO_COLOR is set. */
const char *colour_code(FILE *out, colour which);

#endif

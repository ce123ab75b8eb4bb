/* Dates and lengths of time, as people and platforms write them. No time zone is ever assumed. */
#ifndef BASE_MOMENT_H
#define BASE_MOMENT_H

#include <stdbool.h>

enum { MINUTE_SECONDS = 60, HOUR_SECONDS = 3600, DAY_SECONDS = 86400 };

#define MOMENT_EXAMPLE "2026-11-05 23:59 -05:00"

/*
 * YYYY-MM-DD HH:MM[:SS[.F]] and Z, UTC or an offset, into whole seconds since 1970. With no seconds
 * given it is the minute's last, so that 23:59:30 meets a deadline of 23:59.
 */
bool moment_parse(const char *text, double *seconds);

/* The inverse, in UTC; allocated. */
char *moment_text(double seconds);

/* "day", "hours", "min" and the like, in seconds; 0 for any other word. */
double moment_unit(const char *word);
const char *moment_unit_name(double seconds); /* the inverse */

/* "2 days", "1.5 hours", "36h" or "0", into seconds. */
bool moment_parse_span(const char *text, double *seconds);

/* "1 day 3 hours", allocated. It is rounded up to a minute. */
char *moment_span_text(double seconds);

#endif

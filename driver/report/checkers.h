/* Says which checks -D made, and which of the allocator's own it could not. */
#ifndef REPORT_CHECKERS_H
#define REPORT_CHECKERS_H

#include "driver/judge/entry.h"

/* One line, allocated; NULL unless the entry was run under -D. */
char *checkers_note(const judge_entry *e);

#endif

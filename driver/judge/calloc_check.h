/* Tests mm_calloc, which some courses require and no trace calls. */
#ifndef JUDGE_CALLOC_CHECK_H
#define JUDGE_CALLOC_CHECK_H

#include "driver/judge/entry.h"

/* For an entry that has passed its traces. A fault becomes the failure of the whole. */
void calloc_check(const run_settings *settings, judge_entry *e);

#endif

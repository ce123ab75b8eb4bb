/* Settles which word size an allocator is judged at, and notes how it fares at the other. */
#ifndef JUDGE_WORD_SIZE_H
#define JUDGE_WORD_SIZE_H

#include "driver/judge/suite_check.h"

/* Takes over an attempt that has just begun. Returns the one to finish and report. */
suite_check *word_size_settle(suite_check *first);

#endif

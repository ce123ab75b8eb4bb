/* What a call did wrong, in a sentence. Each states only what was seen. */
#ifndef REPORT_BREACH_WORDS_H
#define REPORT_BREACH_WORDS_H

#include "driver/diagnose/cause.h"
#include "driver/report/describe.h"

/* The rest of a sentence that the call begins. `heap_limit` is the course's. */
void breach_put_deed(const narrator *n, const named_breach *b, uint64_t heap_limit);

#endif

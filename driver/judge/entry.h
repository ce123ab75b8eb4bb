/* One allocator in a run: its build, its result, and the evidence behind each failure. */
#ifndef JUDGE_ENTRY_H
#define JUDGE_ENTRY_H

#include "driver/diagnose/evidence.h"
#include "driver/trace/suite.h"

typedef struct judge_entry {
    const trace_suite *suite;
    build build;
    result result;
    evidence **evidence;        /* for each trace; NULL unless it failed in this process */
    evidence *against_calloc;   /* from the driver's own test of it; or NULL */
    bool calloc_is_stub;        /* it only returns NULL, as the course's starter does */
    inspection_reach inspected; /* under -D */
    uint64_t resident_at_start; /* of its process, before a weighed replay; 0 if none was */
    struct judge_entry *other;  /* at the other word size, if there is anything to say of that */
} judge_entry;

/* Builds the allocator, which must outlast the entry, and sees that it starts. */
judge_entry entry_begin(const run_settings *settings, const trace_suite *suite, const allocator *a,
                        unsigned bits, build_mode mode);

/* For a result that was checked earlier, perhaps by another process. Takes it over. */
judge_entry entry_resume(const run_settings *settings, const trace_suite *suite, const allocator *a,
                         result checked);

/* Fails a trace, and takes the evidence over. */
void entry_fail(judge_entry *e, size_t index, evidence *against);

/* The same, for what went wrong only while it was measured. */
void entry_fail_late(judge_entry *e, const trial *t, const finding *found, answer stock_passes);
void entry_free(judge_entry *e);

#endif

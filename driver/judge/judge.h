/* Judging: check an allocator on a suite, then time it beside libc and any others. */
#ifndef JUDGE_JUDGE_H
#define JUDGE_JUDGE_H

#include "driver/allocator/allocator.h"
#include "driver/result/result.h"
#include "driver/trace/suite.h"

typedef struct {
    const course *course;
    unsigned bits;  /* 0 to check both word sizes */
    double timeout; /* 0 for the defaults */
    bool strict, check_always, trust, checkpoint;
    bool no_fork;  /* run what is linked in within this process */
    bool stopping; /* raise SIGTRAP before `stop_line`; line 0 is mm_init */
    uint64_t stop_line;
    bool quiet;          /* show no progress */
    bool undiagnosed;    /* report symptoms only, without further replays */
    double *meter;       /* if not NULL, adds up the seconds that the allocator itself takes */
    uint32_t map_cells;  /* if not 0, keep a heap map of each trace, reducible to this size */
    text_list arguments; /* the options that another run needs to see the same failure */
} judge_settings;

typedef struct {
    subject subject;
    result result;
} judge_entry;

/*
 * Builds the subject, at whichever word size suits it, and replays every trace with the checks
 * on. Takes the subject over. The result is scored, but has no speed yet.
 */
judge_entry judge_check(const judge_settings *settings, const trace_suite *suite, subject s);

/* For a subject checked earlier, perhaps by another process: builds it again, from the cache. */
judge_entry judge_resume(const judge_settings *settings, subject s, result checked);

typedef enum {
    TIMING_QUICK,    /* for each of a class */
    TIMING_ORDINARY, /* also times the valid traces of an allocator that failed others */
    TIMING_THOROUGH, /* for a comparison */
} timing_effort;

/*
 * Times the entries in turns, never at once, and scores them. libc takes its turn whether or
 * not it is one of them. A entry can still fail here, by behaving differently. While noise
 * leaves a grade in doubt it goes on, for up to `spare_seconds`; a doubt that remains gets a note.
 */
void judge_time(const judge_settings *settings, const trace_suite *suite, judge_entry *entries,
                size_t count, timing_effort effort, double spare_seconds);

/* Under a debugger: becomes the subject's runner, and replays one trace. */
_Noreturn void judge_hand_over(const judge_settings *settings, const subject *s, const trace *t);

void judge_entry_free(judge_entry *c);

#endif

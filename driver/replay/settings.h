/* What the options ask of a run. */
#ifndef REPLAY_SETTINGS_H
#define REPLAY_SETTINGS_H

#include "driver/allocator/build.h"
#include "runner/protocol.h"

/* Takes the events of a traced replay as they come. `hear` returns false to end the replay. */
typedef struct {
    bool (*hear)(void *context, const runner_event *events, size_t count);
    void *context;
} event_listener;

typedef struct {
    const course *course;
    unsigned bits;  /* 0 to check both word sizes */
    double timeout; /* 0 for the defaults */
    bool strict, check_always, checkpoint;
    bool as_program;    /* time one replay in each new process, and weigh another */
    bool counting;      /* the result is to have steps */
    bool explains_time; /* and an account of where its time went */
    bool marks_checker; /* fill in result.checker: the rubric has points for it, or may gain them */
    bool linked;        /* use BUILD_LINKED */
    bool no_fork;       /* run what is linked in within this process */
    bool stopping;      /* raise SIGTRAP before `stop_line`; line 0 is mm_init */
    uint64_t stop_line;
    bool quiet;                     /* show no progress */
    bool undiagnosed;               /* report symptoms only, without further replays */
    const event_listener *listener; /* or NULL */
    bool shrunk;                    /* the trace is one that shrink has just made */
    double *meter;       /* if not NULL, adds up the seconds that the allocator itself takes */
    uint32_t map_cells;  /* if not 0, keep a heap map of each trace, reducible to this size */
    text_list arguments; /* the options that another run needs to see the same failure */
} run_settings;

/* For what an allocator that only the strict checks fail would score without them. */
static inline run_settings run_settings_under_stock(run_settings settings, unsigned bits)
{
    settings.bits = bits;
    settings.undiagnosed = true;
    settings.strict = settings.check_always = settings.marks_checker = false;
    settings.map_cells = 0;
    return settings;
}

#endif

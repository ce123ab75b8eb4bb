/* What every judging command makes of its options: a course, a suite, and settings. */
#ifndef COMMANDS_SETUP_H
#define COMMANDS_SETUP_H

#include "driver/commands/options.h"
#include "driver/judge/judge.h"
#include "driver/report/explain.h"

typedef struct {
    course course; /* with --heap and --cc applied */
    trace_suite suite;
    run_settings settings;
    audience readers;
} lab_setup;

/* Allocated, because the settings point at the course. Bad options or traces are fatal. */
lab_setup *setup_from(const options *given);
void setup_free(lab_setup *lab);

/* For a command that scores: counts the allocators that the profile's ramps are relative to. */
void setup_count_references(lab_setup *lab, const options *given);

/* The allocator that `choice` names. With no --course, the lab's mm.c is built for its own. */
allocator setup_allocator(lab_setup *lab, const options *given, const char *choice);

/* How it would first be built. */
build_request setup_request(const lab_setup *lab, const allocator *a);

/* Says which --define changes nothing, or is overridden by a source file. */
void setup_report_idle_defines(const lab_setup *lab, const options *given, const allocator *chosen,
                               size_t count);

/* Refuses operands, for a command that takes none. */
void setup_refuse_operands(const options *given);

#endif

/* What every judging command makes of its options: a course, a suite, and settings. */
#ifndef COMMANDS_SETUP_H
#define COMMANDS_SETUP_H

#include "driver/commands/options.h"
#include "driver/judge/judge.h"

typedef struct {
    course course; /* with --heap and --cc applied */
    trace_suite suite;
    judge_settings settings;
} lab_setup;

/* Allocated, because the settings point at the course. Bad options or traces are fatal. */
lab_setup *setup_from(const options *given);
void setup_free(lab_setup *lab);

/* Refuses operands, for a command that takes none. */
void setup_refuse_operands(const options *given);

#endif

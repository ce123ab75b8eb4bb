/* Turns a process into a runner, within its limits. */
#ifndef REPLAY_LAUNCH_H
#define REPLAY_LAUNCH_H

#include "driver/replay/settings.h"
#include "driver/trace/trace.h"

/* An allocator on a trace. */
typedef struct {
    const run_settings *settings;
    const build *build;
    const trace *trace;
    double patience; /* if not 0, the CPU seconds that one call may take, whatever the settings */
} trial;

typedef struct {
    const build *build;
    const trace *trace;
    int shared_fd;
    runner_page *page; /* the shared file, mapped up to the operations */
} launch;

/* Whether the driver holds the allocator's code already, so that no program need be executed. */
bool launch_is_built_in(const build *b);
bool launch_is_confined(const build *b);

launch launch_prepare(const trial *given, uint32_t flags);
runner_job launch_job(const launch *l); /* for an allocator that is built in */
_Noreturn void launch_runner(const launch *l, int channel_fd, int output_fd);
void launch_free(launch *l);

#endif

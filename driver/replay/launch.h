/* Turns a process into a runner, within its limits. */
#ifndef REPLAY_LAUNCH_H
#define REPLAY_LAUNCH_H

#include "driver/allocator/allocator.h"
#include "driver/trace/trace.h"

typedef struct {
    const subject *subject;
    const trace *trace;
    int shared_fd;
    runner_page *page; /* the shared file, mapped up to the operations */
} launch;

/* Whether the driver holds the subject's code already, so that no program need be executed. */
bool launch_is_built_in(const subject *s);

launch launch_prepare(const subject *s, const trace *t, const course *c, uint32_t extra_flags);
runner_job launch_job(const launch *l); /* for a subject that is built in */
_Noreturn void launch_runner(const launch *l, int channel_fd, int output_fd);
void launch_free(launch *l);

#endif

/* One runner, replaying one trace: starts it, confines it, sends requests, and enforces limits. */
#ifndef REPLAY_RUNNER_PROCESS_H
#define REPLAY_RUNNER_PROCESS_H

#include <sys/types.h>

#include "driver/replay/launch.h"
#include "driver/replay/placement.h"
#include "driver/replay/printed.h"

enum { REPLAY_SECONDS = 60, REPLAY_OUTPUT_MB = 64, REPLAY_MEMORY_MB = 2048 };

typedef struct {
    runner_report report; /* with every count and index in range */
    failure_kind limit; /* FAIL_HANG, FAIL_TIMEOUT, FAIL_OUTPUT or FAIL_MEMORY, if it was stopped */
    double limit_seconds;
    bool asleep;    /* the call that hung was using no CPU */
    double seconds; /* its CPU time and sleep, if it ran in a child */
    double seconds_asleep;
    bool died;   /* it ended without a reply */
    bool killed; /* by a signal that the machine or a user may have sent */
    int wait_status;
    printed_text printed;
} runner_reply;

typedef struct runner_process runner_process;

runner_process *runner_process_open(const trial *t, uint32_t setup_flags); /* beyond the build's */

/* After any reply but STOP_DONE the runner is gone, and only its log and page can be read. */
runner_reply runner_process_request(runner_process *s, const runner_request *request);

/* What the machine did to keep the runner from its work, allocated; NULL if nothing is known. */
char *runner_process_excuse(const runner_process *s, const runner_reply *reply);

runner_job runner_process_job(const runner_process *s); /* for what the runner wrote there */
heap_log runner_process_log(const runner_process *s, const runner_report *report);
const runner_page *runner_process_page(const runner_process *s);
pid_t runner_process_id(const runner_process *s);
void runner_process_close(runner_process *s);

/* Makes a report safe to index with, whatever the allocator wrote over it. */
void runner_process_bring_into_range(const trial *t, runner_report *report);

/* Replaces this process with the runner, which carries out `requests` and exits. */
_Noreturn void runner_process_hand_over(const trial *t, const runner_request *requests,
                                        size_t count);

#endif

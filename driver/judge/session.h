/* One runner, replaying one trace: starts it, confines it, sends requests, and enforces limits. */
#ifndef JUDGE_SESSION_H
#define JUDGE_SESSION_H

#include "driver/judge/judge.h"
#include "driver/judge/placement.h"
#include "driver/judge/printed.h"

enum { SESSION_SECONDS = 60, SESSION_OUTPUT_MB = 64, SESSION_MEMORY_MB = 2048 };

/* An allocator on a trace. */
typedef struct {
    const judge_settings *settings;
    const subject *subject;
    const trace *trace;
    double patience; /* if not 0, the CPU seconds that one call may take, whatever the settings */
} trial;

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
} session_reply;

typedef struct session session;

session *session_open(const trial *t);

/* After any reply but STOP_DONE the runner is gone, and only its log and page can be read. */
session_reply session_request(session *s, const runner_request *request);
heap_log session_log(const session *s, const runner_report *report);
const runner_page *session_page(const session *s);
void session_close(session *s);

/* Makes a report safe to index with, whatever the allocator wrote over it. */
void session_bring_into_range(const trial *t, runner_report *report);

/* Replaces this process with the runner, which carries out `requests` and exits. */
_Noreturn void session_hand_over(const trial *t, const runner_request *requests, size_t count);

#endif

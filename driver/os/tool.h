/* Runs another program, such as the compiler, within limits, and keeps what it prints. */
#ifndef OS_TOOL_H
#define OS_TOOL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Waiting for a core counts as neither CPU time nor being blocked. */
enum { TOOL_CPU_SECONDS = 20, TOOL_BLOCKED_SECONDS = 40, TOOL_MEMORY_MB = 2048, TOOL_FILE_MB = 64 };

typedef struct {
    char *const *argv;
    const char *scratch;   /* its working and temporary folder; NULL keeps the driver's */
    char *const *readable; /* if not NULL, all that it may read; it may write only to `scratch` */
} tool_call;

typedef struct {
    bool succeeded;
    bool timed_out;   /* it was blocked for too long */
    char *output;     /* the first 256 KiB of stdout and stderr; the caller frees it */
    uint64_t printed; /* how many bytes those came to in all */
    int status;       /* its exit status, or minus the signal that ended it */
} tool_outcome;

tool_outcome tool_run(const tool_call *call);

/* The same, but about `kept` bytes of output are kept, and it is ended once it prints over `most`.
 */
tool_outcome tool_run_within(const tool_call *call, size_t kept, uint64_t most);

/* The absolute path of a program, searched for as a shell would. Allocated; NULL if absent. */
char *tool_find(const char *name);

/* Seconds on a clock that never steps back. */
double tool_clock(void);

/* For a child about to run something else: caps an RLIMIT_, whose type libcs disagree on. */
void tool_limit(unsigned char resource, uint64_t limit);

#endif

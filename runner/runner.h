/* The runner: replays a trace through one allocator, and reports without judging. */
#ifndef RUNNER_RUNNER_H
#define RUNNER_RUNNER_H

#include <stdbool.h>

#include "runner/protocol.h"

typedef struct {
    int (*init)(void); /* NULL for an allocator that does not use the simulated heap */
    void *(*allocate)(size_t size);
    void (*release)(void *ptr);
    void *(*resize)(void *ptr, size_t size);
    int (*check)(int argument); /* may be NULL */
    char *const *team;          /* TEAM_FIELDS strings, or NULL */
} runner_allocator;

/* The mm_ functions that this executable was linked with. */
runner_allocator runner_linked_allocator(void);

typedef struct {
    runner_allocator allocator;
    runner_page *page;
    uint64_t *addresses;
    heap_growth *growths;
    const trace_op *ops;
} runner_job;

/* The job whose shared file is mapped at `shared`. The operations may be kept elsewhere. */
runner_job runner_job_at(runner_allocator allocator, void *shared, uint32_t op_count);

/* For a caller that stays in one process. runner_begin returns false with the reason reported. */
bool runner_begin(const runner_job *job);
void runner_execute(const runner_request *request);
void runner_end(void);

/* For a process of its own: begins, then answers requests until the driver hangs up. */
_Noreturn void runner_serve(const runner_job *job);

/* The same, for a new executable that finds its job in RUNNER_SHARED_FD. */
_Noreturn void runner_serve_shared(runner_allocator allocator);

#endif

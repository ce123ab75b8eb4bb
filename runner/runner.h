/* The runner: replays a trace through one allocator, and reports without judging. */
#ifndef RUNNER_RUNNER_H
#define RUNNER_RUNNER_H

#include <stdbool.h>

#include "runner/protocol.h"

typedef struct {
    bool (*init)(int *returned); /* true for success; NULL if it has no simulated heap */
    void *(*allocate)(size_t size);
    void (*release)(void *ptr);
    void *(*resize)(void *ptr, size_t size);
    int (*check)(int argument);
    char *const *team;         /* TEAM_FIELDS strings, or NULL */
    size_t (*heap_used)(void); /* the bytes that utilization divides by */
    int (*mm_check)(int argument);
    void *(*allocate_zeroed)(size_t count, size_t size);
} runner_allocator;

/* The allocator that this executable was linked with, through a course's interface. */
runner_allocator runner_classic_adapter(void);
runner_allocator runner_cmu16_adapter(void);
runner_allocator runner_segment_adapter(void);

static inline runner_allocator runner_adapter(adapter_kind kind)
{
    return kind == ADAPTER_SEGMENT ? runner_segment_adapter()
           : kind == ADAPTER_CMU16 ? runner_cmu16_adapter()
                                   : runner_classic_adapter();
}

typedef struct {
    runner_allocator allocator;
    runner_page *page;
    uint64_t *addresses;
    heap_growth *growths;
    runner_event *events;
    const trace_op *ops;
    uint64_t *steps; /* for each operation, and last for mm_init */
    site_tally *sites;
} runner_job;

/* The job whose shared file is mapped at `shared`. The operations may be kept elsewhere. */
runner_job runner_job_at(runner_allocator allocator, void *shared, uint32_t op_count);

/* For a caller that stays in one process. runner_begin returns false with the reason reported. */
bool runner_begin(const runner_job *job);
void runner_execute(const runner_request *request);
void runner_end(void);

/* For a process of its own: begins, then answers requests until the driver hangs up. */
_Noreturn void runner_serve(const runner_job *job);

/* The same, for a new executable that finds its job in RUNNER_SHARED_FD. `peer` may be NULL. */
_Noreturn void runner_serve_shared(const runner_allocator *peer);

#endif

/* What the runner's parts share. Every name starts with runner_, which no allocator may use. */
#ifndef RUNNER_INTERNAL_H
#define RUNNER_INTERNAL_H

#include "runner/instrument.h"
#include "runner/os/os.h"
#include "runner/runner.h"

typedef struct {
    uintptr_t start, end;
} address_range;

enum { IMAGE_MAX_RANGES = 8 };

/* The executable, as it was loaded. */
typedef struct {
    uintptr_t bias; /* what was added to the addresses in its file */
    address_range code, variables[IMAGE_MAX_RANGES];
    size_t variable_count;
} runner_image;

runner_image runner_find_image(void);

/* The job in hand. The setup is a private copy, out of the way of a stray store. */
typedef struct {
    runner_job job;
    runner_setup setup;
    runner_report *report;
    runner_request request;
    unsigned char *heap;
    size_t page_size;
    runner_image image;
    uint64_t *live;           /* a bit for each block */
    runner_observer observer; /* of an instrumented build; any of its functions may be NULL */
} runner_state;

extern runner_state runner_now;

static inline bool runner_checks(uint32_t checks)
{
    return (runner_now.request.checks & checks) != 0;
}

static inline bool runner_set_up(uint32_t flags)
{
    return (runner_now.setup.flags & flags) != 0;
}

/* Whether all of the heap is the allocator's from the start, so that the break is no bound. */
static inline bool runner_has_segment(void)
{
    return runner_now.setup.adapter == ADAPTER_SEGMENT;
}

/* runner.c: abandons the request, from any depth or from a signal handler. */
_Noreturn void runner_stop_with(runner_stop stop);
_Noreturn void runner_give_up(runner_stop stop); /* the machine has failed, as errno says */
void runner_init_allocator(void);
uint64_t runner_digest(void);
void *runner_map(size_t size); /* for good, and not from malloc, which may be a peer's; or NULL */

/* adapter_segment.c: stands in for heap.c's preparing and erasing. */
void runner_segment_clear(size_t warm_bytes);

/* checked.c, counted.c and timed.c */
void runner_replay_checked(void);
void runner_replay_counted(void);
void runner_replay_timed(void);

/* as_program.c. Preparing touches the runner's own memory, which is neither timed nor weighed. */
void runner_as_program_prepare(void);
void runner_as_program_replay(void);
void runner_as_program_finish(void);
void runner_replay_weighed(void);

/* traced.c: logs events during the calls of a checked replay. */
void runner_trace_begin(void);
void runner_trace_call(void);
void runner_trace_return(uint64_t result);
void runner_trace_settle(void); /* completes the last event */

/* heap.c: prepares the heap for a request, and guards the bytes around it. */
bool runner_heap_map(void);
void runner_heap_prepare(void);
void runner_heap_measure(void);
bool runner_heap_let_through(uintptr_t address); /* a faulting store; false if it is a crash */
void runner_heap_verify_bounds(void);
void runner_heap_drop_pages(void); /* under SETUP_SBRK_OPENS_PAGES, ends a timed replay */
void runner_heap_erase(void);
bool runner_heap_is_filled(int64_t offset);

/* forget.c. The variables are all of the executable's, so the runner's own go back too. */
bool runner_forget_begin(void);
void runner_forget_end(void);
void runner_save_variables(void);
void runner_restore_variables(void);
void runner_forget_heap(unsigned char *start, size_t size); /* zeros that stay in memory */
void runner_forget_stack(void);                             /* below the caller's frame */

/* payload.c: the bytes that a block holds. Only the first runner_payload_span(size) are used. */
void runner_payload_prepare(void);
size_t runner_payload_span(uint64_t size);
void runner_payload_fill(unsigned char *payload, uint16_t seed, size_t from, size_t to);
void runner_payload_verify(const unsigned char *payload, uint32_t block, size_t from, size_t to,
                           runner_stop complaint);

/* crash.c: turns signals and calls to exit into reports. */
bool runner_crash_catch(void);
void runner_crash_release(void);
void runner_capture_stack(call_stack *stack, void *context);

/* macOS raises SIGBUS for a page that is protected. */
static inline bool runner_is_access(int signal_number)
{
    return signal_number == SIGSEGV || signal_number == SIGBUS;
}

/* watch.c: catches the stores to a few bytes. The handlers return false for other signals. */
void runner_watch_arm(void);
void runner_watch_disarm(void);
bool runner_watch_handle(int number, const siginfo_t *info, void *context);

#endif

/*
 * A replay as a program would make it: once, in a new process, with every payload written. It is
 * either timed, or weighed: paused for the driver to count the pages that are resident.
 */
#include "runner/internal.h"

#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

static __attribute__((noinline)) void touch_stack(void)
{
    char stack[32 * 1024];
    memset(stack, 0, sizeof stack);
    __asm__ volatile("" : : "r"(stack) : "memory");
}

void runner_as_program_prepare(void)
{
    const volatile char *ops = (const volatile char *)runner_now.job.ops;
    size_t count = runner_now.setup.op_count;
    for (size_t at = 0; at < count * sizeof(trace_op); at += runner_now.page_size)
        (void)ops[at];
    memset(runner_now.job.addresses, 0, (count + 1) * sizeof *runner_now.job.addresses);
    touch_stack();
}

static inline uint64_t size_before(const trace_op *op)
{
    return op->kind != OP_ALLOC && op->from < runner_now.setup.op_count
               ? runner_now.job.ops[op->from].size
               : 0;
}

static inline void make_call(uint32_t index)
{
    const runner_job *job = &runner_now.job;
    const trace_op *op = &job->ops[index];
    runner_now.report->op = index;
    if (op->kind == OP_ALLOC)
        job->addresses[index] = (uintptr_t)job->allocator.allocate((size_t)op->size);
    else if (op->kind == OP_FREE)
        job->allocator.release((void *)(uintptr_t)job->addresses[op->from]);
    else
        job->addresses[index] = (uintptr_t)job->allocator.resize(
            (void *)(uintptr_t)job->addresses[op->from], (size_t)op->size);
}

/* Only the bytes that the block has gained. A NULL is left for the driver to judge. */
static inline void write_payload(uint32_t index)
{
    const trace_op *op = &runner_now.job.ops[index];
    unsigned char *payload = (unsigned char *)(uintptr_t)runner_now.job.addresses[index];
    if (!payload)
        return;
    uint64_t kept = size_before(op);
    if (op->size > kept)
        memset(payload + kept, op->seed | 1, (size_t)(op->size - kept));
}

__attribute__((aligned(256))) void runner_as_program_replay(void)
{
    for (uint32_t i = 0; i < runner_now.setup.op_count; i++) {
        make_call(i);
        write_payload(i);
    }
}

void runner_as_program_finish(void)
{
    runner_now.report->op = runner_now.report->logged = runner_now.setup.op_count;
    if (runner_now.heap) {
        runner_heap_measure();
        runner_now.report->digest = runner_digest();
    }
}

/* What has happened since the last pause. Memory becomes resident only by a page fault. */
typedef struct {
    uint64_t faults_then, freed_bytes;
} interval;

static uint64_t fault_count(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return (uint64_t)usage.ru_minflt + (uint64_t)usage.ru_majflt;
}

static uint64_t faults_in(const interval *since)
{
    return fault_count() - since->faults_then;
}

static interval pause_for_driver(uint64_t copied_pages)
{
    char byte = CHANNEL_EVENTS;
    runner_now.report->copied_pages = copied_pages;
    if (write(RUNNER_CHANNEL_FD, &byte, 1) != 1 || read(RUNNER_CHANNEL_FD, &byte, 1) != 1)
        _exit(2);
    runner_now.report->copied_pages = 0;
    return (interval){fault_count(), 0};
}

/* A realloc that copies holds both blocks, and may give the old one back before it returns. */
static void weigh_realloc(uint32_t index, uint64_t kept_pages, interval *since)
{
    uint64_t faults = faults_in(since);
    if (faults + kept_pages <= runner_now.report->spare_pages) {
        make_call(index);
        return;
    }
    if (faults + since->freed_bytes / runner_now.page_size > kept_pages / WEIGHING_PARTS)
        *since = pause_for_driver(0);
    uint64_t before = fault_count();
    make_call(index);
    uint64_t copied = fault_count() - before;
    if (copied > 0)
        *since = pause_for_driver(copied < kept_pages ? copied : kept_pages);
}

void runner_replay_weighed(void)
{
    runner_as_program_prepare();
    interval since = pause_for_driver(0);
    if (runner_now.heap)
        runner_init_allocator();
    for (uint32_t i = 0; i < runner_now.setup.op_count; i++) {
        const trace_op *op = &runner_now.job.ops[i];
        uint64_t old_size = size_before(op), kept = op->size < old_size ? op->size : old_size;
        uint64_t kept_pages = kept / runner_now.page_size;
        if (op->kind == OP_REALLOC && kept_pages > 0)
            weigh_realloc(i, kept_pages, &since);
        else
            make_call(i);
        write_payload(i);
        bool stayed = runner_now.job.addresses[i] == runner_now.job.addresses[op->from];
        since.freed_bytes += stayed ? old_size - kept : old_size;
        if (i == runner_now.request.audit_op || faults_in(&since) > runner_now.report->spare_pages)
            since = pause_for_driver(0);
    }
    pause_for_driver(0);
    runner_as_program_finish();
}

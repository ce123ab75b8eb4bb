/* The timed replay: one bare loop for every allocator, libc and its peers included. */
#include "runner/internal.h"

#include <string.h>
#include <sys/resource.h>
#include <time.h>

/* A sample of a short trace holds enough replays to dwarf the cost of reading the clock. */
enum { OPS_PER_SAMPLE = 2000 };

/* A sample that beats the best by one part in this many shows that it has not settled yet. */
enum { GAIN_SHARE = 50 };

static uint64_t read_clock(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

/*
 * Each result has its own slot, so that the addresses can be judged once the clock has stopped.
 *
 * The loop has a fixed place, in the upper half of 256 aligned bytes. Across their middle, an Ice
 * Lake takes a nanosecond more for each call into a shared library, which slows only the peers.
 */
static __attribute__((noinline, aligned(256))) void replay(void)
{
    void *(*const allocate)(size_t) = runner_now.job.allocator.allocate;
    void (*const release)(void *) = runner_now.job.allocator.release;
    const trace_op *op = runner_now.job.ops;
    uint64_t *const slots = runner_now.job.addresses;
    uint32_t *const position = &runner_now.report->op;
    const uint32_t count = runner_now.setup.op_count;

    __asm__ volatile(".balign 128");
    for (uint32_t i = 0; i < count; i++, op++) {
        *position = i;
        if (op->kind == OP_ALLOC)
            slots[i] = (uintptr_t)allocate((size_t)op->size);
        else if (op->kind == OP_FREE)
            release((void *)(uintptr_t)slots[op->from]);
        else
            slots[i] = (uintptr_t)runner_now.job.allocator.resize(
                (void *)(uintptr_t)slots[op->from], (size_t)op->size);
    }
}

/* An allocator with no mm_init must be handed back what the trace leaves live. */
static bool mark_leftovers(void)
{
    uint32_t count = runner_now.setup.op_count, leftovers = 0;
    for (uint32_t i = 0; i < count; i++) {
        const trace_op *op = &runner_now.job.ops[i];
        runner_now.live[op->from / 64] &= ~(UINT64_C(1) << op->from % 64);
        runner_now.live[i / 64] |= (uint64_t)(op->kind != OP_FREE) << i % 64;
        leftovers += (uint32_t)((op->kind != OP_FREE) - (op->from < count));
    }
    return leftovers > 0;
}

static void release_leftovers(void)
{
    for (uint32_t word = 0; word <= runner_now.setup.op_count / 64; word++)
        for (uint64_t bits = runner_now.live[word]; bits; bits &= bits - 1) {
            uint32_t block = word * 64 + (uint32_t)__builtin_ctzll(bits);
            runner_now.job.allocator.release((void *)(uintptr_t)runner_now.job.addresses[block]);
        }
}

/* The simulated heap's pages are touched before the clock starts; so must a peer's be. */
static void warm_peer(uint64_t bytes)
{
    enum { PIECE = 32 * 1024, MOST_BYTES = 256 << 20 };
    void **last = NULL;
    for (uint64_t done = 0; done < bytes && done < MOST_BYTES; done += PIECE) {
        void **piece = runner_now.job.allocator.allocate(PIECE);
        if (!piece)
            break;
        for (size_t at = 0; at < PIECE / sizeof *piece; at += 4096 / sizeof *piece)
            piece[at] = last;
        last = piece;
    }
    for (void **next; last; last = next) {
        next = *last;
        runner_now.job.allocator.release(last);
    }
}

/* Nanoseconds for `repeats` replays, less any time that went to other processes. */
static uint64_t take_sample(uint32_t repeats)
{
    struct rusage before, after;
    getrusage(RUSAGE_SELF, &before);
    uint64_t cpu = read_clock(CLOCK_THREAD_CPUTIME_ID), wall = read_clock(CLOCK_MONOTONIC);
    do {
        if (runner_now.heap)
            runner_init_allocator();
        replay();
    } while (--repeats > 0);
    wall = read_clock(CLOCK_MONOTONIC) - wall;
    cpu = read_clock(CLOCK_THREAD_CPUTIME_ID) - cpu;
    getrusage(RUSAGE_SELF, &after);
    bool preempted = after.ru_nivcsw > before.ru_nivcsw && after.ru_nvcsw == before.ru_nvcsw;
    return preempted && cpu > 0 && cpu < wall ? cpu : wall;
}

static bool goes_on(uint64_t elapsed_ns, unsigned steady)
{
    const runner_request *request = &runner_now.request;
    return elapsed_ns <= request->budget_ns ||
           (steady < request->steady_samples && elapsed_ns < request->settling_ns);
}

void runner_replay_timed(void)
{
    runner_report *report = runner_now.report;
    uint32_t count = runner_now.setup.op_count;
    bool leftovers = !runner_now.heap && mark_leftovers();
    uint32_t repeats = leftovers || count == 0 ? 1 : OPS_PER_SAMPLE / count + 1;
    memset(runner_now.job.addresses, 0, count * sizeof *runner_now.job.addresses); /* warms them */

    if (!runner_now.heap)
        warm_peer(runner_now.request.warm_bytes);

    report->best_ps = UINT64_MAX;
    uint64_t start = read_clock(CLOCK_MONOTONIC), elapsed = 0;
    for (unsigned steady = 0; goes_on(elapsed, steady); steady++) {
        uint64_t sample_ps = take_sample(repeats) * 1000 / repeats;
        if (sample_ps < report->best_ps - report->best_ps / GAIN_SHARE)
            steady = 0;
        report->best_ps = sample_ps < report->best_ps ? sample_ps : report->best_ps;
        report->op = report->logged = count;
        if (leftovers)
            release_leftovers();
        if (runner_now.heap) {
            runner_heap_measure();
            report->digest = runner_digest();
            if (report->digest != runner_now.request.trusted_digest)
                return;
        }
        elapsed = read_clock(CLOCK_MONOTONIC) - start;
    }
}

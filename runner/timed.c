/* The timed replay: one bare loop for every allocator, libc and its peers included. */
#include "runner/internal.h"

#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>

/* A sample of a short trace is the mean of several replays, since the clock moves in steps. */
enum { OPS_PER_SAMPLE = 2000, MOST_REPEATS = 32, LONGEST_SAMPLE_NS = 500000 };

/* A sample that beats the best by one part in this many shows that it has not settled yet. */
enum { GAIN_SHARE = 50 };

/* A turn may last this many times its budget, with all that is done between its replays. */
enum { WALL_ALLOWANCE = 3 };

static uint64_t read_clock(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

/* Under the stock checks it is no failure, but it saves no time: the copy is made here. */
static __attribute__((noinline)) void copy_was_skipped(const trace_op *op, unsigned char *moved,
                                                       size_t kept, size_t at, unsigned char mark)
{
    runner_report *report = runner_now.report;
    if (!runner_checks(CHECK_AT_REALLOC)) {
        memmove(moved, (void *)(uintptr_t)runner_now.job.addresses[op->from], kept);
        return;
    }
    report->block = op->from;
    report->offset = (int64_t)at;
    report->expected = mark;
    report->found = moved[at];
    runner_stop_with(STOP_REALLOC_DATA);
}

/* No payload is written but one byte, at a place that realloc cannot foresee and so must copy. */
static inline void *resize(const trace_op *op, unsigned char *old, uint32_t random)
{
    uint64_t old_size = old ? runner_now.job.ops[op->from].size : 0;
    size_t kept = (size_t)(op->size < old_size ? op->size : old_size);
    size_t at = (size_t)((uint64_t)(uint32_t)kept * random >> 32);
    unsigned char mark = (unsigned char)(random | 1);
    if (kept > 0)
        old[at] = mark;
    unsigned char *moved = runner_now.job.allocator.resize(old, (size_t)op->size);
    if (kept > 0 && moved && moved != old && moved[at] != mark)
        copy_was_skipped(op, moved, kept, at, mark);
    return moved;
}

/*
 * Each result has its own slot, so that the addresses can be judged once the clock has stopped.
 *
 * The loop has a fixed place, in the upper half of 256 aligned bytes. Across their middle, an Ice
 * Lake takes a nanosecond more for each call into a shared library, which slows only the peers.
 */
static __attribute__((noinline, aligned(256))) void replay(uint32_t secret)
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
            slots[i] = (uintptr_t)resize(op, (void *)(uintptr_t)slots[op->from],
                                         (i + secret) * 0x9e3779b1);
    }
}

/* An allocator with no mm_init must be handed back what the trace leaves live. */
static void mark_leftovers(void)
{
    for (uint32_t i = 0; i < runner_now.setup.op_count; i++) {
        const trace_op *op = &runner_now.job.ops[i];
        runner_now.live[op->from / 64] &= ~(UINT64_C(1) << op->from % 64);
        runner_now.live[i / 64] |= (uint64_t)(op->kind != OP_FREE) << i % 64;
    }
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

/* Times of one replay, or their mean over a sample. */
typedef struct {
    uint64_t replay_ps; /* less any time that went to other processes */
    uint64_t clock_ps;  /* how much of that it takes to read the clock */
} timing;

static __attribute__((noinline)) timing time_replay(uint32_t secret)
{
    /* Puts the allocator's frames below those of start_over, and so within what it clears. */
    char gap[1024];
    __asm__ volatile("" : : "r"(gap));
    struct rusage before, after;
    getrusage(RUSAGE_SELF, &before);
    uint64_t cpu = read_clock(CLOCK_THREAD_CPUTIME_ID);
    read_clock(CLOCK_MONOTONIC); /* the first reading after a system call is slower */
    uint64_t ready = read_clock(CLOCK_MONOTONIC), start = read_clock(CLOCK_MONOTONIC);
    if (runner_now.heap)
        runner_init_allocator();
    if (runner_set_up(SETUP_AS_PROGRAM))
        runner_as_program_replay();
    else
        replay(secret);
    if (runner_set_up(SETUP_SBRK_OPENS_PAGES))
        runner_heap_drop_pages();
    uint64_t wall = read_clock(CLOCK_MONOTONIC) - start;
    cpu = read_clock(CLOCK_THREAD_CPUTIME_ID) - cpu;
    getrusage(RUSAGE_SELF, &after);
    bool preempted = after.ru_nivcsw > before.ru_nivcsw && after.ru_nvcsw == before.ru_nvcsw;
    return (timing){1000 * (preempted && cpu > 0 && cpu < wall ? cpu : wall),
                    1000 * (start - ready)};
}

/* Puts the allocator back as it was. Returns whether another replay may follow. */
static bool start_over(void)
{
    runner_report *report = runner_now.report;
    report->op = report->logged = runner_now.setup.op_count;
    if (!runner_now.heap) {
        release_leftovers();
        return true;
    }
    runner_heap_measure();
    runner_heap_verify_bounds();
    if (runner_set_up(SETUP_ONE_REPLAY)) {
        report->digest = runner_digest();
        return false;
    }
    fflush(stdout);
    runner_heap_erase();
    runner_forget_stack();
    runner_restore_variables();

    /* The search of the heap may have pushed the trace out of the cache; a peer's stays there. */
    for (uint32_t i = 0; i < runner_now.setup.op_count; i += 4)
        __builtin_prefetch(&runner_now.job.ops[i]);
    report->digest = runner_digest();
    return report->digest == runner_now.request.trusted_digest;
}

static bool take_sample(timing *mean, uint32_t secret)
{
    uint64_t start = read_clock(CLOCK_MONOTONIC), repeats = 0;
    timing sum = {0};
    bool more;
    do {
        timing one = time_replay(secret);
        sum = (timing){sum.replay_ps + one.replay_ps, sum.clock_ps + one.clock_ps};
        more = start_over();
    } while (++repeats * runner_now.setup.op_count <= OPS_PER_SAMPLE && repeats < MOST_REPEATS &&
             more && read_clock(CLOCK_MONOTONIC) - start < LONGEST_SAMPLE_NS);
    *mean = (timing){sum.replay_ps / repeats, sum.clock_ps / repeats};
    return more;
}

/* Starting over is not charged, within reason: the processor learns a trace over many replays. */
static bool goes_on(uint64_t replays_ns, uint64_t wall_ns, unsigned steady)
{
    const runner_request *request = &runner_now.request;
    uint64_t elapsed_ns =
        replays_ns > wall_ns / WALL_ALLOWANCE ? replays_ns : wall_ns / WALL_ALLOWANCE;
    return elapsed_ns <= request->budget_ns ||
           (steady < request->steady_samples && elapsed_ns < request->settling_ns);
}

static void time_as_program(void)
{
    runner_as_program_prepare();
    timing once = time_replay(0);
    runner_as_program_finish();
    runner_now.report->best_ps =
        once.replay_ps > once.clock_ps ? once.replay_ps - once.clock_ps : 0;
}

void runner_replay_timed(void)
{
    if (runner_set_up(SETUP_AS_PROGRAM)) {
        time_as_program();
        return;
    }
    uint32_t count = runner_now.setup.op_count;
    memset(runner_now.job.addresses, 0, count * sizeof *runner_now.job.addresses); /* warms them */
    if (runner_now.heap) {
        runner_save_variables();
    } else {
        mark_leftovers();
        warm_peer(runner_now.request.warm_bytes);
    }

    timing best = {UINT64_MAX, UINT64_MAX}, sample;
    uint64_t start = read_clock(CLOCK_MONOTONIC), replays_ns = 0;
    bool more = true;
    for (unsigned steady = 0; more; steady++) {
        more = take_sample(&sample, (uint32_t)start);
        if (sample.replay_ps < best.replay_ps - best.replay_ps / GAIN_SHARE)
            steady = 0;
        best.replay_ps = sample.replay_ps < best.replay_ps ? sample.replay_ps : best.replay_ps;
        best.clock_ps = sample.clock_ps < best.clock_ps ? sample.clock_ps : best.clock_ps;
        replays_ns += sample.replay_ps / 1000;
        more = more && goes_on(replays_ns, read_clock(CLOCK_MONOTONIC) - start, steady + 1);
    }
    runner_now.report->best_ps =
        best.replay_ps > best.clock_ps ? best.replay_ps - best.clock_ps : 0;
}

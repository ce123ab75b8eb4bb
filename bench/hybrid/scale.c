/*
 * The mean cost of a call, and the slowest single call, as the number of live blocks grows tenfold.
 *
 * The blocks are allocated, replaced at random twice over, and all freed in random order. Then as
 * many bytes are asked for in larger blocks, which must be made from what the others left.
 */
#define _POSIX_C_SOURCE 200809L
#include <stdint.h>
#include <stdlib.h>
#include <time.h>

#include "memlib.h"
#include "mm.h"
#include "tests/random.h"

enum { LIVE_MIN = 10000, LIVE_MAX = 1000000, RUNS = 3, LATE_BYTES = 8000, CALLS_PER_BLOCK = 8 };

typedef struct {
    uint32_t id;
    uint32_t size; /* 0 to free */
} call;

typedef struct {
    void *(*allocate)(size_t);
    void (*release)(void *);
} allocator;

static call calls[LIVE_MAX * CALLS_PER_BLOCK];
static float quickest[LIVE_MAX * CALLS_PER_BLOCK]; /* each call's best time over the runs */
static void *blocks[LIVE_MAX];

/* Nine in ten are of up to 128 bytes, and the rest of up to 4 KiB. */
static uint32_t random_size(void)
{
    return 1 + random_below(random_below(10) ? 128 : 4096);
}

/* Returns how many calls there are. They leave nothing allocated. */
static size_t plan(uint32_t live)
{
    size_t count = 0, bytes = 0;
    for (uint32_t id = 0; id < live; id++) {
        calls[count] = (call){id, random_size()};
        bytes += calls[count++].size;
    }
    for (uint32_t i = 0; i < 2 * live; i++) {
        uint32_t id = random_below(live);
        calls[count++] = (call){id, 0};
        calls[count++] = (call){id, random_size()};
    }
    for (uint32_t id = 0; id < live; id++) {
        size_t other = count + random_below(id + 1);
        calls[count + id] = calls[other];
        calls[other] = (call){id, 0};
    }
    count += live;
    for (uint32_t id = 0; id < bytes / LATE_BYTES; id++)
        calls[count++] = (call){id, LATE_BYTES};
    for (uint32_t id = 0; id < bytes / LATE_BYTES; id++)
        calls[count++] = (call){id, 0};
    return count;
}

static double nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static void make_call(allocator with, call next)
{
    if (next.size == 0) {
        with.release(blocks[next.id]);
        return;
    }
    blocks[next.id] = with.allocate(next.size);
    if (!blocks[next.id]) {
        fputs("scale: out of memory\n", stderr);
        exit(EXIT_FAILURE);
    }
}

static void restart(void)
{
    mem_reset_brk();
    if (mm_init() != 0)
        exit(EXIT_FAILURE);
}

static double mean_call(allocator with, size_t count)
{
    double best = 0;
    for (int run = 0; run < RUNS; run++) {
        restart();
        double start = nanoseconds();
        for (size_t i = 0; i < count; i++)
            make_call(with, calls[i]);
        double elapsed = nanoseconds() - start;
        best = run == 0 || elapsed < best ? elapsed : best;
    }
    return best / (double)count;
}

/* A call's best time over the runs leaves out interrupts, which seldom hit the same call twice. */
static double slowest_call(allocator with, size_t count)
{
    for (int run = 0; run < RUNS; run++) {
        restart();
        double before = nanoseconds();
        for (size_t i = 0; i < count; i++) {
            make_call(with, calls[i]);
            double after = nanoseconds();
            if (run == 0 || after - before < quickest[i])
                quickest[i] = (float)(after - before);
            before = after;
        }
    }
    float slowest = 0;
    for (size_t i = 0; i < count; i++)
        slowest = quickest[i] > slowest ? quickest[i] : slowest;
    return slowest;
}

int main(void)
{
    const allocator ours = {mm_malloc, mm_free}, libc = {malloc, free};
    if (mem_init_sized(1 << 30, NULL) != 0) {
        perror("scale: cannot map the heap");
        return EXIT_FAILURE;
    }
    puts("| Live blocks | hybrid: ns per call | slowest call, us | libc: ns per call | "
         "slowest call, us |\n|--:|--:|--:|--:|--:|");
    for (uint32_t live = LIVE_MIN; live <= LIVE_MAX; live *= 10) {
        size_t count = plan(live);
        printf("| %lu | %.1f | %.0f | %.1f | %.0f |\n", (unsigned long)live, mean_call(ours, count),
               slowest_call(ours, count) / 1000, mean_call(libc, count),
               slowest_call(libc, count) / 1000);
    }
    return 0;
}

/*
 * The mean utilization, in percent, over seeded workloads whose sizes change from phase to phase.
 * The argument names how a phase goes. Blocks are freed in random order, whatever their phase.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "memlib.h"
#include "mm.h"
#include "tests/random.h"

enum { WORKLOADS = 200, LIVE_MAX = 1 << 16, FEW_MAX = 5, HEAP_BYTES = 256 << 20 };

static struct {
    struct {
        void *address;
        size_t size;
    } blocks[LIVE_MAX];
    size_t count, bytes, peak;
} live;

/* The sizes of the current phase. */
static struct {
    enum { FEW, BAND, UNIFORM, SKEWED, SHAPES } shape;
    size_t octave, few[FEW_MAX], few_count;
} sizes;

static size_t random_in_octave(size_t octave)
{
    return random_between((size_t)1 << octave, (size_t)2 << octave);
}

static void change_sizes(void)
{
    sizes.shape = random_between(0, SHAPES - 1);
    sizes.octave = random_between(4, 11);
    sizes.few_count = random_between(1, FEW_MAX);
    for (size_t i = 0; i < sizes.few_count; i++)
        sizes.few[i] = random_in_octave(random_between(3, sizes.octave));
}

static size_t random_size(void)
{
    switch (sizes.shape) {
    case FEW:
        return sizes.few[random_between(0, sizes.few_count - 1)];
    case BAND:
        return random_in_octave(sizes.octave);
    case UNIFORM:
        return random_between(1, (size_t)2 << sizes.octave);
    default:
        return random_in_octave(random_between(2, sizes.octave));
    }
}

static void allocate_one(void)
{
    size_t size = random_size();
    if (live.count == LIVE_MAX || !(live.blocks[live.count].address = mm_malloc(size))) {
        fputs("phases: out of room\n", stderr);
        exit(EXIT_FAILURE);
    }
    live.blocks[live.count++].size = size;
    live.bytes += size;
    live.peak = live.bytes > live.peak ? live.bytes : live.peak;
}

static void free_one(void)
{
    size_t i = random_between(0, live.count - 1);
    mm_free(live.blocks[i].address);
    live.bytes -= live.blocks[i].size;
    live.blocks[i] = live.blocks[--live.count];
}

static void step(size_t allocating_percent)
{
    if (live.count == 0 || random_between(1, 100) <= allocating_percent)
        allocate_one();
    else
        free_one();
}

/* The blocks grow towards a level, and then half or more of them are freed. */
static void culled(size_t steps, size_t level)
{
    for (size_t i = 0; i < 2 * steps && live.bytes < level; i++)
        step(70);
    for (size_t kept = live.count * random_between(2, 50) / 100; live.count > kept;)
        free_one();
}

/* New blocks replace old ones at that level. */
static void steady(size_t steps, size_t level)
{
    for (size_t i = 0; i < steps; i++)
        step(live.bytes < level ? 100 : 0);
}

/* The heap grows or shrinks at a rate of the phase's own. */
static void drifting(size_t steps, size_t level)
{
    (void)level;
    size_t allocating_percent = random_between(30, 90);
    for (size_t i = 0; i < steps; i++)
        step(allocating_percent);
}

static double mean_utilization(void (*phase)(size_t steps, size_t level))
{
    double total = 0;
    for (int workload = 0; workload < WORKLOADS; workload++) {
        mem_reset_brk();
        if (mm_init() != 0)
            exit(EXIT_FAILURE);
        live.count = live.bytes = live.peak = 0;
        size_t steps = random_between(500, 5000), level = random_in_octave(random_between(16, 20));
        for (size_t phases = random_between(4, 10); phases > 0; phases--) {
            change_sizes();
            phase(steps, level);
        }
        total += (double)live.peak / (double)mem_heapsize();
    }
    return total / WORKLOADS;
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*phase)(size_t steps, size_t level);
    } kinds[] = {{"culled", culled}, {"steady", steady}, {"drifting", drifting}};
    for (size_t i = 0; argc == 2 && i < sizeof kinds / sizeof *kinds; i++) {
        if (strcmp(argv[1], kinds[i].name) == 0 && mem_init_sized(HEAP_BYTES, NULL) == 0) {
            printf("%.2f\n", 100 * mean_utilization(kinds[i].phase));
            return 0;
        }
    }
    return 2;
}

/*
 * The counted replay: a checked one, in which all that an instrumented allocator does is charged in
 * steps. Only offsets within the heap are looked at, so no address can change the count.
 * A profile is slower: it also keeps the steps of each operation, and of each place in the code.
 */
#include "runner/internal.h"

#include <string.h>

/* A direct-mapped cache of the heap. Variables and the stack are taken to be in it always. */
enum { CACHE_LINE_BYTES = 64, CACHE_LINES = 512 };

/* A load this far from the one before it is taken to be in another block. */
enum { LEAP_BYTES = 8 };

/* The line that each place holds, counting from 1. */
static uint32_t cache[CACHE_LINES];
static site_tally *latest_block; /* NULL unless this is a profile */

static uint64_t unplaced_steps; /* all of them, unless this is a profile */

static site_tally *charge_site(uintptr_t code, uint64_t steps)
{
    uint32_t op = runner_now.report->op, count = runner_now.setup.op_count;
    site_tally *site = &runner_now.job.sites[(code - runner_now.image.code.start) / 4 % SITE_SLOTS];
    site->code = code - runner_now.image.bias;
    site->steps += steps;
    runner_now.job.steps[op < count ? op : count] += steps;
    return site;
}

static void charge(uintptr_t code, uint64_t steps)
{
    if (latest_block)
        charge_site(code, steps);
    else
        unplaced_steps += steps;
}

static void count_block(uintptr_t code)
{
    (void)code;
    unplaced_steps++;
}

static void profile_block(uintptr_t code)
{
    uint32_t op = runner_now.report->op;
    latest_block = charge_site(code, 1);
    if (op < runner_now.setup.op_count)
        latest_block->runs[runner_now.job.ops[op].kind]++;
}

static void count_call(uintptr_t code)
{
    charge(code, STEPS_PER_FUNCTION);
}

/* Long runs of bytes are paid for by length alone, since a processor fetches them ahead. */
static void count_access(uintptr_t code, uintptr_t address, size_t size)
{
    uintptr_t offset = address - (uintptr_t)runner_now.heap, line = offset / CACHE_LINE_BYTES;
    if (size >= BYTES_PER_STEP)
        charge(code, size / BYTES_PER_STEP);
    if (offset < runner_now.setup.heap_limit && cache[line % CACHE_LINES] != (uint32_t)line + 1) {
        cache[line % CACHE_LINES] = (uint32_t)line + 1;
        charge(code, STEPS_PER_MISS);
    }
}

static void profile_load(uintptr_t code, uintptr_t address, size_t size)
{
    uintptr_t offset = address - (uintptr_t)runner_now.heap;
    count_access(code, address, size);
    if (offset >= runner_now.setup.heap_limit ||
        latest_block->loader > code - runner_now.image.bias)
        return;
    uint32_t stride = (uint32_t)offset - latest_block->loaded;
    latest_block->loader = (uint32_t)(code - runner_now.image.bias);
    latest_block->loaded = (uint32_t)offset;
    latest_block->leaps += stride + LEAP_BYTES > 2 * LEAP_BYTES;
}

static void count_fill(uintptr_t code, uintptr_t to, int byte, size_t size)
{
    (void)byte;
    charge(code, STEPS_PER_FUNCTION);
    count_access(code, to, size);
}

static void count_copy(uintptr_t code, uintptr_t to, uintptr_t from, size_t size, bool may_overlap)
{
    (void)may_overlap;
    count_access(code, from, 1);
    count_fill(code, to, 0, size);
}

static void count_library(uintptr_t code, uint64_t steps)
{
    charge(code, STEPS_PER_FUNCTION + steps);
}

void runner_replay_counted(void)
{
    memset(cache, 0, sizeof cache);
    bool profiles = runner_now.request.kind == REQUEST_PROFILE;
    latest_block = profiles ? runner_now.job.sites : NULL;
    unplaced_steps = 0;
    runner_now.observer = (runner_observer){.block = profiles ? profile_block : count_block,
                                            .enter = count_call,
                                            .load = profiles ? profile_load : count_access,
                                            .store = count_access,
                                            .copy = count_copy,
                                            .fill = count_fill,
                                            .library = count_library};
    runner_replay_checked();
    runner_now.job.steps[runner_now.setup.op_count] += unplaced_steps;
}

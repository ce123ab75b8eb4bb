/*
 * Keeps garbage in every byte that the allocator has not been given yet. New memory is then
 * never zero by luck, and a store just outside the heap leaves a mark:
 *
 *   | garbage | heap ............ break | garbage ... filled | untouched
 */
#include "runner/internal.h"

#include <string.h>

#include "memlib.h"
#include "runner/memlib_hooks.h"

/* Filling all of a vast, sparsely used heap would take more memory than the machine has. */
enum { FILL_LIMIT = 256 << 20 };

/* How far past the break to look after each call; less far on a long trace, for speed. */
enum { NEAR_BREAK = 4096 + 64, LONG_TRACE = 50000 };

static size_t filled; /* how far past the heap's start the garbage reaches */
static size_t used;   /* how far any replay has moved the break */

/* Between them the two values set and clear every flag bit, and neither makes a valid pointer. */
static unsigned char garbage(void)
{
    return runner_checks(CHECK_INVERTED) ? GARBAGE_BYTE ^ 0xff : GARBAGE_BYTE;
}

static size_t at_most(size_t value, size_t limit)
{
    return value < limit ? value : limit;
}

static void verify_garbage(ptrdiff_t from, ptrdiff_t to)
{
    const unsigned char *at = runner_now.heap + from;
    if (from >= to || (*at == garbage() && memcmp(at, at + 1, (size_t)(to - from - 1)) == 0))
        return;
    while (*at == garbage())
        at++;
    runner_now.report->offset = at - runner_now.heap;
    runner_now.report->expected = garbage();
    runner_now.report->found = *at;
    runner_stop_with(STOP_GUARD);
}

static void fill_past(size_t size)
{
    size_t goal = at_most(size, FILL_LIMIT) + MEMLIB_MARGIN;
    if (goal > filled) {
        memset(runner_now.heap + filled, garbage(), goal - filled);
        filled = goal;
    }
}

static void on_growing(size_t old_size, size_t new_size)
{
    (void)old_size;
    fill_past(new_size);
}

static void on_refused(intptr_t increment)
{
    runner_now.report->refused_sbrk = increment;
}

static void on_resetting(bool fresh)
{
    runner_heap_measure();
    if (runner_checks(CHECK_BOUNDS)) {
        if (mem_heapsize() > 0) {
            runner_capture_stack(&runner_now.report->stack, NULL);
            runner_stop_with(STOP_BREAK_RESET);
        }
    } else if (fresh) {
        memset(runner_now.heap, 0, at_most(used, FILL_LIMIT)); /* the stock mem_init maps anew */
    }
    memlib_rewind();
}

bool runner_heap_map(void)
{
    const runner_setup *setup = &runner_now.setup;
    if (mem_init_sized(setup->heap_limit < SIZE_MAX ? (size_t)setup->heap_limit : SIZE_MAX,
                       (void *)(uintptr_t)setup->heap_address) != 0)
        return false;
    runner_now.heap = mem_heap_lo();
    filled = used = 0;
    return true;
}

void runner_heap_prepare(void)
{
    bool guarded = runner_checks(CHECK_GARBAGE);
    memlib_rewind();
    memlib_set_hooks((memlib_hooks){.growing = guarded ? on_growing : NULL,
                                    .refused = on_refused,
                                    .resetting = on_resetting,
                                    .fail_with_null = runner_set_up(SETUP_NULL_SBRK)});
    if (guarded) {
        memset(runner_now.heap - MEMLIB_MARGIN, garbage(), MEMLIB_MARGIN);
        filled = 0;
        fill_past(used);
    }
    size_t warm = at_most((size_t)runner_now.request.warm_bytes, FILL_LIMIT);
    if (warm > used)
        memset(runner_now.heap + used, 0, warm - used);
}

void runner_heap_measure(void)
{
    size_t size = mem_heapsize();
    if (size > runner_now.report->heap_size)
        runner_now.report->heap_size = size;
    if (size > used)
        used = size;
}

/*
 * After every call, since a later one may grow the heap over the mark. Growing over it within the
 * same call does no harm, and is let pass.
 */
void runner_heap_verify_break(void)
{
    size_t size = mem_heapsize();
    size_t reach = runner_now.setup.op_count <= LONG_TRACE ? NEAR_BREAK : NEAR_BREAK / 16;
    if (runner_checks(CHECK_GARBAGE) && size < filled)
        verify_garbage((ptrdiff_t)size, (ptrdiff_t)at_most(size + reach, filled));
}

void runner_heap_verify_guards(void)
{
    if (runner_checks(CHECK_GARBAGE)) {
        verify_garbage(-MEMLIB_MARGIN, 0);
        verify_garbage((ptrdiff_t)mem_heapsize(), (ptrdiff_t)filled);
    }
}

bool runner_heap_is_filled(int64_t offset)
{
    return offset < (int64_t)filled || offset < (int64_t)mem_heapsize();
}

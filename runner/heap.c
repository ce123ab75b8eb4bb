/*
 * Keeps the allocator inside its heap. Every byte that it has not been given yet holds garbage, so
 * new memory is never zero by luck and a store outside the heap leaves a mark:
 *
 *   | garbage | heap ............ break | garbage ........... filled | zeros
 *             |<---------- writable ------->|
 *
 * All other pages are read-only. A store to one is let through, since the same call may yet grow
 * the heap over it; the fault only says that there is more to look at when the call returns.
 */
#include "runner/internal.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "memlib.h"
#include "runner/memlib_hooks.h"

/* Filling all of a vast, sparsely used heap would take more memory than the machine has. */
enum { FILL_LIMIT = 256 << 20 };

/* Offsets from the heap's start. */
static size_t end;      /* of all that is mapped */
static size_t filled;   /* how far the garbage reaches */
static size_t writable; /* a whole number of pages */
static size_t used;     /* how far any replay has moved the break */

static bool fenced;  /* the pages outside the heap are read-only */
static bool strayed; /* and a store has met one */

/* Between them the two values set and clear every flag bit, and neither makes a valid pointer. */
static unsigned char garbage(void)
{
    if (!runner_checks(CHECK_GARBAGE))
        return 0;
    return runner_checks(CHECK_INVERTED) ? GARBAGE_BYTE ^ 0xff : GARBAGE_BYTE;
}

static size_t at_most(size_t value, size_t limit)
{
    return value < limit ? value : limit;
}

static size_t round_up(size_t size, size_t unit)
{
    return (size + unit - 1) & ~(unit - 1);
}

static void protect(ptrdiff_t from, ptrdiff_t to, bool open)
{
    if (from < to &&
        mprotect(runner_now.heap + from, (size_t)(to - from), PROT_READ | (open ? PROT_WRITE : 0)))
        runner_give_up(STOP_NO_HEAP);
}

static void set_writable(size_t size)
{
    size_t goal = fenced ? round_up(size, runner_now.page_size) : end;
    protect((ptrdiff_t)writable, (ptrdiff_t)goal, true);
    protect((ptrdiff_t)goal, (ptrdiff_t)writable, false);
    writable = goal;
}

static void fence_at(size_t size)
{
    protect(-MEMLIB_MARGIN, 0, !fenced);
    set_writable(size);
    strayed = false;
}

/* Makes `size` bytes writable, with garbage in them and for a margin beyond. */
static void open_to(size_t size)
{
    size_t goal = at_most(round_up(at_most(size, FILL_LIMIT), MEMLIB_MARGIN) + MEMLIB_MARGIN, end);
    size_t wanted = size > writable ? size : writable;
    if (runner_checks(CHECK_GARBAGE) && goal > filled) {
        set_writable(goal > wanted ? goal : wanted);
        memset(runner_now.heap + filled, garbage(), goal - filled);
        filled = goal;
    }
    set_writable(wanted);
}

static void on_growing(size_t old_size, size_t new_size)
{
    (void)old_size;
    open_to(new_size);
}

static void pay_for_growth(size_t old_size, size_t new_size)
{
    if (runner_set_up(SETUP_SBRK_CALLS))
        getpid();
    else if (runner_set_up(SETUP_SBRK_MOVES_BREAK))
        runner_raise_break(new_size - old_size);
    else if (new_size > writable)
        set_writable(new_size);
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
    writable = end = round_up((size_t)setup->heap_limit, MEMLIB_MARGIN) + MEMLIB_MARGIN;
    filled = used = 0;
    return true;
}

void runner_heap_prepare(void)
{
    const runner_request *request = &runner_now.request;
    bool timed = request->kind == REQUEST_TIME;
    memlib_rewind();
    if (runner_has_segment()) {
        runner_segment_clear((size_t)request->warm_bytes);
        return;
    }
    bool costly = runner_set_up(SETUP_SBRK_CALLS | SETUP_SBRK_MOVES_BREAK | SETUP_SBRK_OPENS_PAGES);
    memlib_set_hooks((memlib_hooks){.growing = costly  ? pay_for_growth
                                               : timed ? NULL
                                                       : on_growing,
                                    .refused = on_refused,
                                    .resetting = on_resetting,
                                    .fail_with_null = runner_set_up(SETUP_NULL_SBRK)});
    fenced = false;
    fence_at(0);
    if (runner_checks(CHECK_GARBAGE)) {
        int64_t watched = request->watch_offsets[WATCH_DAMAGED];
        memset(runner_now.heap - MEMLIB_MARGIN, garbage(), MEMLIB_MARGIN);
        filled = 0;
        open_to(watched > (int64_t)used ? (size_t)watched : used);
    }
    if (runner_set_up(SETUP_SBRK_MOVES_BREAK))
        runner_prepare_break();
    bool cold = runner_set_up(SETUP_SBRK_OPENS_PAGES);
    size_t warm = cold ? 0 : (size_t)request->warm_bytes;
    if (at_most(warm, FILL_LIMIT) > used)
        memset(runner_now.heap + used, 0, at_most(warm, FILL_LIMIT) - used);
    used = warm > used ? warm : used;

    /* A watch protects pages for its own ends. */
    fenced = cold || (runner_checks(CHECK_BOUNDS) && request->watch == WATCH_OFF);
    fence_at(warm);
}

bool runner_heap_let_through(uintptr_t address)
{
    size_t size = mem_heapsize(), offset = address - (uintptr_t)runner_now.heap;
    size_t reach = at_most((size > FILL_LIMIT ? size : FILL_LIMIT) + MEMLIB_MARGIN, end);
    if (fenced && (uintptr_t)runner_now.heap - 1 - address < MEMLIB_MARGIN)
        protect(-MEMLIB_MARGIN, 0, true);
    else if (fenced && offset >= writable && offset < reach)
        open_to(offset < size ? size : offset + 1);
    else
        return false;
    return strayed = true;
}

void runner_heap_measure(void)
{
    size_t size = runner_now.job.allocator.heap_used();
    if (size > runner_now.report->heap_size)
        runner_now.report->heap_size = size;
    if (size > used)
        used = size;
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

void runner_heap_verify_bounds(void)
{
    if (!runner_checks(CHECK_BOUNDS) || runner_has_segment())
        return;
    size_t size = mem_heapsize(), to = strayed ? writable : round_up(size, runner_now.page_size);
    verify_garbage((ptrdiff_t)size,
                   (ptrdiff_t)(runner_checks(CHECK_GARBAGE) ? at_most(to, filled) : to));
    if (strayed) {
        verify_garbage(-MEMLIB_MARGIN, 0);
        fence_at(size);
    }
}

void runner_heap_drop_pages(void)
{
    runner_now.report->op = runner_now.report->logged = runner_now.setup.op_count;
    runner_heap_verify_bounds(); /* while there is something to see */
    if (writable > 0)
        runner_forget_pages(runner_now.heap, writable);
    set_writable(0);
}

void runner_heap_erase(void)
{
    if (runner_has_segment()) {
        runner_segment_clear(used);
        return;
    }
    if (runner_set_up(SETUP_SBRK_OPENS_PAGES)) {
        if (!runner_checks(CHECK_BOUNDS))
            runner_forget_pages(runner_now.heap - MEMLIB_MARGIN, MEMLIB_MARGIN);
        return;
    }
    runner_lower_break();
    size_t size = round_up(used, runner_now.page_size);
    runner_forget_heap(runner_now.heap, at_most(size, FILL_LIMIT));
    if (fenced) {
        set_writable((size_t)runner_now.request.warm_bytes);
    } else {
        runner_forget_pages(runner_now.heap - MEMLIB_MARGIN, MEMLIB_MARGIN);
        runner_forget_pages(runner_now.heap + size, end - size);
    }
}

bool runner_heap_is_filled(int64_t offset)
{
    return offset < (int64_t)filled || offset < (int64_t)mem_heapsize();
}

/*
 * Stanford's interface: myinit is given the whole heap at once, as a segment of zeros, and a touch
 * on either side of it is a crash. The break follows the end of the highest payload.
 */
#include "runner/internal.h"

#include <signal.h>

#include "courses/include/allocator.h"
#include "courses/include/debug_break.h"
#include "courses/include/segment.h"
#include "memlib.h"
#include "runner/memlib_hooks.h"

/* Stand-ins for what an allocator leaves out, as one for any other interface does. */
#define WEAK __attribute__((weak))

WEAK bool myinit(void *start, size_t size)
{
    (void)start, (void)size;
    return false;
}

WEAK void *mymalloc(size_t size)
{
    (void)size;
    return NULL;
}

WEAK void myfree(void *ptr)
{
    (void)ptr;
    raise(SIGSEGV);
}

WEAK void *myrealloc(void *ptr, size_t size)
{
    (void)size;
    raise(SIGSEGV);
    return ptr;
}

WEAK bool validate_heap(void)
{
    return true;
}

WEAK void breakpoint(void)
{
}

WEAK void *heap_segment_start(void)
{
    return runner_now.heap;
}

WEAK size_t heap_segment_size(void)
{
    return (size_t)runner_now.setup.heap_limit;
}

static uint32_t measured; /* how many operations the break has followed */

static bool init(int *returned)
{
    measured = 0;
    return (*returned = myinit(runner_now.heap, (size_t)runner_now.setup.heap_limit)) != 0;
}

static int check(int argument)
{
    (void)argument;
    return validate_heap();
}

/* A block outside the segment moves nothing, and so is seen to lie outside the heap. */
static size_t follow_payloads(void)
{
    uint64_t limit = runner_now.setup.heap_limit, top = mem_heapsize();
    for (; measured < runner_now.report->logged && measured < runner_now.setup.op_count;
         measured++) {
        const trace_op *op = &runner_now.job.ops[measured];
        uint64_t offset = runner_now.job.addresses[measured] - (uintptr_t)runner_now.heap;
        if (op->kind != OP_FREE && offset <= limit && op->size <= limit - offset &&
            offset + op->size > top)
            top = offset + op->size;
    }
    mem_sbrk_wide((intptr_t)(top - mem_heapsize()));
    return mem_heapsize();
}

void runner_segment_clear(size_t warm_bytes)
{
    enum { MOST_WARM_BYTES = 256 << 20 };
    size_t mask = MEMLIB_MARGIN - 1, size = ((size_t)runner_now.setup.heap_limit + mask) & ~mask;
    size_t warm = (warm_bytes + runner_now.page_size - 1) & -runner_now.page_size;
    warm = warm < MOST_WARM_BYTES ? warm : MOST_WARM_BYTES;
    runner_forget_heap(runner_now.heap, warm);
    if (warm < size)
        runner_forget_pages(runner_now.heap + warm, size - warm);
    if (mprotect(runner_now.heap - MEMLIB_MARGIN, MEMLIB_MARGIN, PROT_NONE) != 0 ||
        mprotect(runner_now.heap + size, MEMLIB_MARGIN, PROT_NONE) != 0)
        runner_give_up(STOP_NO_HEAP);
}

runner_allocator runner_segment_adapter(void)
{
    return (runner_allocator){init, mymalloc,        myfree, myrealloc, check,
                              NULL, follow_payloads, NULL,   NULL};
}

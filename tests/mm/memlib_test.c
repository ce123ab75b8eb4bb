/* The simulated heap's promises. Names each one that fails, and exits with 1 if any does. */
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "config.h"
#include "memlib.h"
#include "runner/memlib_hooks.h"

static int failures;

static void expect(bool holds, const char *promise)
{
    if (!holds)
        fprintf(stderr, "expected that %s\n", promise);
    failures += !holds;
}

static bool refuses(intptr_t increment)
{
    size_t before = mem_heapsize();
    errno = 0;
    void *result =
        increment == (int)increment ? mem_sbrk((int)increment) : mem_sbrk_wide(increment);
    return result == (void *)-1 && errno == ENOMEM && mem_heapsize() == before;
}

static void default_heap(void)
{
    mem_init();
    char *start = mem_heap_lo();
    expect((uintptr_t)start % mem_pagesize() == 0, "the heap starts on a page");
    expect(mem_heapsize() == 0 && mem_sbrk(0) == start, "a new heap is empty");
    expect(mem_sbrk(5) == start && mem_sbrk(3) == start + 5, "mem_sbrk returns the old break");
    expect(mem_heapsize() == 8 && mem_heap_hi() == start + 7, "mem_heap_hi is the last byte");
    expect(refuses(-1) && refuses(INT_MIN) && refuses(INTPTR_MIN), "the heap never shrinks");
    expect(refuses(INT_MAX) && refuses(INTPTR_MAX), "a huge increment does not wrap");
    expect(refuses(MAX_HEAP - 7), "one byte past the limit is refused");
    expect(mem_sbrk(MAX_HEAP - 8) == start + 8, "the heap can reach its limit exactly");
    expect(refuses(1) && mem_sbrk(0) == start + MAX_HEAP, "a full heap still tells its break");
    start[0] = start[MAX_HEAP - 1] = 'x';

    mem_reset_brk();
    expect(mem_heapsize() == 0 && mem_sbrk(1) == start, "mem_reset_brk starts over in place");
    mem_deinit();
    expect(refuses(1), "there is no heap after mem_deinit");
    mem_deinit();
}

static void sized_heap(void)
{
    expect(mem_init_sized(1001, NULL) == 0, "a limit need not be whole pages");
    char *start = mem_sbrk(1001);
    expect(start == mem_heap_lo() && refuses(1), "that limit is exact");
    memset(start - MEMLIB_MARGIN, 'x', 1001 + 2 * MEMLIB_MARGIN);

    errno = 0;
    expect(mem_init_sized(SIZE_MAX, NULL) == -1 && errno == ENOMEM, "an absurd limit is refused");
    expect(mem_heapsize() == 1001 && start[1000] == 'x', "the old heap outlives that refusal");

    expect(mem_init_sized(2 * MAX_HEAP, NULL) == 0 && mem_heapsize() == 0, "a heap is replaced");
    expect(mem_sbrk(2 * MAX_HEAP) == mem_heap_lo(), "a heap can pass the default limit");
}

static struct {
    size_t old_size, new_size;
    intptr_t refused;
    int resets;
} seen;

static void on_growth(size_t old_size, size_t new_size)
{
    expect(mem_heapsize() == old_size, "the growth hook runs before the break moves");
    seen.old_size = old_size;
    seen.new_size = new_size;
}

static void on_refusal(intptr_t increment)
{
    seen.refused = increment;
}

static void on_reset(bool fresh)
{
    seen.resets += fresh ? 10 : 1;
}

static void hooks(void)
{
    mem_init_sized(100, NULL);
    memlib_set_hooks((memlib_hooks){.growing = on_growth,
                                    .refused = on_refusal,
                                    .resetting = on_reset,
                                    .fail_with_null = true});
    mem_sbrk(10);
    mem_sbrk(20);
    expect(seen.old_size == 10 && seen.new_size == 30, "growth is reported");
    expect(mem_sbrk(71) == NULL && seen.refused == 71, "a refusal is reported, and can be NULL");
    mem_init();
    mem_reset_brk();
    mem_deinit();
    expect(seen.resets == 12 && mem_heapsize() == 30, "the reset hook stands in for a reset");
    memlib_rewind();
    expect(seen.resets == 12 && mem_heapsize() == 0, "memlib_rewind tells no hook");
}

int main(void)
{
    default_heap();
    sized_heap();
    hooks();
    return failures != 0;
}

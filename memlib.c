/*
 * The simulated heap, in one mapping whose pages cost nothing until they are touched:
 *
 *   | no access | margin | heap ......... break ......... limit | margin | no access |
 */
#define _DEFAULT_SOURCE
#include "memlib.h"

#include <errno.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "config.h"
#include "runner/memlib_hooks.h"

/* A multiple of every page size in use, like the margin. */
enum { FENCE = 1024 * 1024, BORDER = FENCE + MEMLIB_MARGIN };

static struct {
    unsigned char *start;
    size_t size;
    size_t limit;
    memlib_hooks hooks;
} heap;

static size_t mapping_size(size_t limit)
{
    return (limit + MEMLIB_MARGIN - 1) / MEMLIB_MARGIN * MEMLIB_MARGIN + 2 * BORDER;
}

static void unmap(void)
{
    if (heap.start)
        munmap(heap.start - BORDER, mapping_size(heap.limit));
    heap.start = NULL;
    heap.size = heap.limit = 0;
}

int mem_init_sized(size_t limit, void *hint)
{
    if (limit > PTRDIFF_MAX - 4 * BORDER) {
        errno = ENOMEM;
        return -1;
    }
    unmap();
    size_t total = mapping_size(limit);
    void *wanted = (uintptr_t)hint > BORDER ? (void *)((uintptr_t)hint - BORDER) : NULL;
    unsigned char *mapping =
        mmap(wanted, total, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (mapping == MAP_FAILED)
        return -1;
    if (mprotect(mapping + FENCE, total - 2 * FENCE, PROT_READ | PROT_WRITE) != 0) {
        munmap(mapping, total);
        return -1;
    }
    heap.start = mapping + BORDER;
    heap.limit = limit;
    return 0;
}

void mem_init(void)
{
    if (heap.hooks.resetting) {
        heap.hooks.resetting(true);
    } else if (mem_init_sized(MAX_HEAP, NULL) != 0) {
        perror("mem_init: cannot map the heap");
        exit(EXIT_FAILURE);
    }
}

void mem_deinit(void)
{
    if (heap.hooks.resetting)
        heap.hooks.resetting(false);
    else
        unmap();
}

void mem_reset_brk(void)
{
    if (heap.hooks.resetting)
        heap.hooks.resetting(false);
    else
        memlib_rewind();
}

void memlib_rewind(void)
{
    heap.size = 0;
}

void memlib_set_hooks(memlib_hooks hooks)
{
    heap.hooks = hooks;
}

/* The rare paths are functions of their own, so that the timed one saves no registers. */
__attribute__((noinline)) static void *refuse(intptr_t increment)
{
    if (heap.hooks.refused)
        heap.hooks.refused(increment);
    errno = ENOMEM;
    return heap.hooks.fail_with_null ? NULL : (void *)-1;
}

static void *move_break(size_t increment)
{
    heap.size += increment;
    return heap.start + heap.size - increment;
}

__attribute__((noinline)) static void *move_break_observed(size_t increment)
{
    heap.hooks.growing(heap.size, heap.size + increment);
    return move_break(increment);
}

void *mem_sbrk_wide(intptr_t increment)
{
    if (increment < 0 || (size_t)increment > heap.limit - heap.size)
        return refuse(increment);
    return heap.hooks.growing ? move_break_observed((size_t)increment)
                              : move_break((size_t)increment);
}

void *mem_sbrk(int incr)
{
    return mem_sbrk_wide(incr);
}

void *mem_heap_lo(void)
{
    return heap.start;
}

void *mem_heap_hi(void)
{
    return (void *)((uintptr_t)heap.start + heap.size - 1);
}

size_t mem_heapsize(void)
{
    return heap.size;
}

size_t mem_pagesize(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

/*
 * The 2002 and 2014 interfaces: int mm_init, and a heap that ends at its break. Courses disagree on
 * the type of mm_checkheap; the setup flags say how much of the returned register means anything.
 */
#include "runner/internal.h"

#include <signal.h>
#include <string.h>

#include "memlib.h"

int mm_init(void);
void *mm_malloc(size_t size);
void mm_free(void *ptr);
void *mm_realloc(void *ptr, size_t size);
void *mm_calloc(size_t count, size_t size);
int mm_checkheap(int argument);
int mm_check(int argument);

/* Stand-ins for what an allocator may leave out. The driver says which function a trace missed. */
static char no_team[1];
__attribute__((weak)) char *team[TEAM_FIELDS] = {no_team};
__attribute__((weak)) int verbose; /* the stock drivers export it, and some submissions test it */

__attribute__((weak)) int mm_init(void)
{
    return -1;
}

__attribute__((weak)) void *mm_malloc(size_t size)
{
    (void)size;
    return NULL;
}

__attribute__((weak)) void mm_free(void *ptr)
{
    (void)ptr;
    raise(SIGSEGV);
}

__attribute__((weak)) void *mm_realloc(void *ptr, size_t size)
{
    if (!runner_set_up(SETUP_SPARE_REALLOC))
        raise(SIGSEGV);
    void *moved = size > 0 ? mm_malloc(size) : NULL;
    if (ptr && moved) {
        const trace_op *ops = runner_now.job.ops;
        uint64_t old_size = ops[ops[runner_now.report->op].from].size;
        memmove(moved, ptr, old_size < size ? (size_t)old_size : size);
    }
    if (ptr && (moved || size == 0))
        mm_free(ptr);
    return moved;
}

__attribute__((weak)) int mm_checkheap(int argument)
{
    (void)argument;
    return 1;
}

__attribute__((weak)) int mm_check(int argument)
{
    (void)argument;
    return 1;
}

__attribute__((weak)) void *mm_calloc(size_t count, size_t size)
{
    (void)count, (void)size;
    raise(SIGSEGV);
    return NULL;
}

static bool init(int *returned)
{
    return (*returned = mm_init()) >= 0;
}

runner_allocator runner_classic_adapter(void)
{
    return (runner_allocator){init,         mm_malloc,    mm_free,
                              mm_realloc,   mm_checkheap, team[0] == no_team ? NULL : team,
                              mem_heapsize, mm_check,     mm_calloc};
}

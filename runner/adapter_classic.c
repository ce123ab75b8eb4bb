/*
 * The 2002 and 2014 interfaces: int mm_init, and a heap that ends at its break. A missing function
 * is NULL: calling it stops the replay, and the driver says what is missing. Courses disagree on
 * the type of mm_checkheap; the setup flags say how much of the returned register means anything.
 */
#include "runner/runner.h"

#include "memlib.h"

int mm_init(void);
void *mm_malloc(size_t size);
__attribute__((weak)) void mm_free(void *ptr);
__attribute__((weak)) void *mm_realloc(void *ptr, size_t size);
__attribute__((weak)) int mm_checkheap(int argument);
__attribute__((weak)) extern char *const team[TEAM_FIELDS];

__attribute__((weak)) int verbose; /* the stock drivers export it, and some submissions test it */

static bool init(int *returned)
{
    return (*returned = mm_init()) >= 0;
}

runner_allocator runner_classic_adapter(void)
{
    return (runner_allocator){init,         mm_malloc, mm_free,     mm_realloc,
                              mm_checkheap, team,      mem_heapsize};
}

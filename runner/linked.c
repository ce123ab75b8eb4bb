/*
 * Binds the allocator by name alone. Courses disagree on the types of mm_init and mm_checkheap;
 * the setup flags say how much of the returned register means anything. A missing mm_free or
 * mm_realloc is NULL: calling it stops the replay, and the driver says what is missing.
 */
#include "runner/runner.h"

int mm_init(void);
void *mm_malloc(size_t size);
__attribute__((weak)) void mm_free(void *ptr);
__attribute__((weak)) void *mm_realloc(void *ptr, size_t size);
__attribute__((weak)) int mm_checkheap(int argument);
__attribute__((weak)) extern char *const team[TEAM_FIELDS];

runner_allocator runner_linked_allocator(void)
{
    return (runner_allocator){mm_init, mm_malloc, mm_free, mm_realloc, mm_checkheap, team};
}

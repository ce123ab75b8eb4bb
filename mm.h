/* What an allocator provides. Only mm_init, mm_malloc, mm_free and mm_realloc are required. */
#if defined COURSE_MM_H /* another course's interface stands in for this one */
#include COURSE_MM_H
#elif !defined MM_H
#define MM_H

#include <stdio.h> /* many allocators count on this for size_t, NULL and printf */

#ifdef __cplusplus
extern "C" {
#endif

/* Starts on an empty heap and forgets every earlier block. Returns 0, or -1 on failure. */
int mm_init(void);

/* As their namesakes in C, with payloads aligned to ALIGNMENT. */
void *mm_malloc(size_t size);
void mm_free(void *ptr);
void *mm_realloc(void *ptr, size_t size);
void *mm_calloc(size_t count, size_t size);

/*
 * Frees every block that cannot be reached from the `count` pointers in `roots`, directly or by way
 * of other blocks. Only an allocator with a collector defines it.
 */
void mm_garbage_collect(void *roots[], int count);

/*
 * Students give these names signatures of their own, so they are declared only on request:
 * define MM_EXTRAS before including this file.
 */
#ifdef MM_EXTRAS
#include <stdbool.h>

/* True if the heap is sound; otherwise names the broken invariant and `line` on stderr. */
bool mm_checkheap(int line);

/* How many bytes of a live block the caller may use: at least what was asked for. */
size_t mm_usable_size(void *ptr);
#endif

/* Who wrote the allocator. Leave the second member's fields empty when working alone. */
typedef struct {
    char *teamname;
    char *name1;
    char *id1;
    char *name2;
    char *id2;
} team_t;

extern team_t team;

#ifdef __cplusplus
}
#endif

#endif

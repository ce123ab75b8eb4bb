/*
 * A malloc whose resident memory can be worked out by hand. By default each block takes twice its
 * size from an arena that asks for huge pages, and all of that is written. Or, by a macro:
 *   MAPPED     each block is a mapping, with a page before it; free gives it back
 *   EARLY      the arena is touched before the program starts
 *   SHARED     the arena is shared memory
 *   SAME       every block is the same one
 *   REFUSE     a request for 777 bytes gets NULL
 *   CRASH      ... or crashes
 */
#define _GNU_SOURCE
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { HEADER = 16, HUGE_PAGE = 2 << 20, ARENA = 512 << 20, EARLY_BYTES = 8 << 20 };

static size_t *size_of(void *block)
{
    return (size_t *)((char *)block - HEADER);
}

static char *map(size_t size, int sharing)
{
    return mmap(NULL, size, PROT_READ | PROT_WRITE, sharing | MAP_ANON | MAP_NORESERVE, -1, 0);
}

#ifdef MAPPED
static char *take(size_t size)
{
    return map(size + (size_t)getpagesize(), MAP_PRIVATE) + getpagesize();
}

void free(void *block)
{
    if (block)
        munmap((char *)block - getpagesize(), *size_of(block) + (size_t)getpagesize());
}

#else
static char *next;

__attribute__((constructor)) static void open_arena(void)
{
    if (next)
        return;
#ifdef SHARED
    next = map(ARENA, MAP_SHARED);
#else
    next = map(ARENA, MAP_PRIVATE);
#endif
    next += -(uintptr_t)next % HUGE_PAGE;
#ifdef MADV_HUGEPAGE
    madvise(next, ARENA - HUGE_PAGE, MADV_HUGEPAGE);
#endif
#ifdef EARLY
    memset(next, 1, EARLY_BYTES);
#endif
}

static char *take(size_t size)
{
    open_arena();
    size_t rounded = (size + HEADER) / HEADER * HEADER;
    char *start = memset(next, 1, rounded);
#ifdef SAME
    if (size != 1008)
#endif
        next += 2 * rounded;
    return start + rounded;
}

void free(void *block)
{
    (void)block;
}
#endif

void *malloc(size_t size)
{
#if defined(REFUSE)
    if (size == 777)
        return NULL;
#elif defined(CRASH)
    if (size == 777)
        abort();
#endif
    char *block = take(size);
    *size_of(block) = size;
    return block;
}

void *realloc(void *old, size_t size)
{
    void *block = malloc(size);
    if (old && block)
        memcpy(block, old, size < *size_of(old) ? size : *size_of(old));
    free(old);
    return block;
}

#ifdef VERSIONED
int mi_version(void)
{
    return 217;
}
#endif

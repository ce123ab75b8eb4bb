/* Memory for heaps, from the system. None of these functions changes errno. */
#ifndef PRELOAD_PAGES_H
#define PRELOAD_PAGES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <unistd.h>

/*
 * The address space is thought of as cut into sites of this size, and each heap starts in one. No
 * site is reserved, because a reservation counts against `ulimit -v`. Heaps lie where the kernel
 * puts other mappings last, and map what they need as they grow.
 */
#if SIZE_MAX > UINT32_MAX
#define SITE_SIZE ((size_t)4 << 30)
#else
#define SITE_SIZE ((size_t)64 << 20)
#endif

enum { SITE_LEAD_MAX = SITE_SIZE / 16 };

/* How many sites the address space has. */
size_t pages_site_count(void);

/*
 * A page in a new site, less than SITE_LEAD_MAX from its start, such that `length` bytes could be
 * mapped `skip` bytes after it. NULL if there is none. Callers hold the lock.
 */
char *pages_find_site(size_t skip, size_t length);

/* False if the system refuses, or something else is there. */
bool pages_map(char *start, size_t length);
void pages_unmap(char *start, size_t length);

/* Gives back the whole pages in a range, which stay mapped. Returns their size. */
size_t pages_drop(void *start, size_t length);

static inline size_t whole_pages(size_t bytes)
{
    size_t page = (size_t)getpagesize();
    return (bytes + page - 1) & ~(page - 1);
}

#endif

#include "preload/pages.h"

#include <errno.h>
#include <sys/auxv.h>
#include <sys/mman.h>

typedef enum { MAPPED, OCCUPIED, REFUSED } outcome;

static outcome map_at(char *start, size_t length)
{
    int saved = errno;
    void *got = mmap(start, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (got != start && got != MAP_FAILED)
        munmap(got, length);
    errno = saved;
    return got == start ? MAPPED : got == MAP_FAILED ? REFUSED : OCCUPIED;
}

bool pages_map(char *start, size_t length)
{
    return map_at(start, length) == MAPPED;
}

void pages_unmap(char *start, size_t length)
{
    int saved = errno;
    munmap(start, length);
    errno = saved;
}

size_t pages_drop(void *start, size_t length)
{
    size_t page = (size_t)getpagesize(), lead = -(uintptr_t)start % page;
    if (length < lead + page)
        return 0;
    length = (length - lead) / page * page;
    int saved = errno;
    madvise((char *)start + lead, length, MADV_DONTNEED);
    errno = saved;
    return length;
}

/* An address in the first thread's stack, which the kernel puts at random near the top. */
static uintptr_t stack_address(void)
{
    return getauxval(AT_RANDOM);
}

size_t pages_site_count(void)
{
    return stack_address() / SITE_SIZE;
}

/*
 * The program's own break grows up, and the kernel's mappings grow down from the stack. The search
 * starts a quarter of the way between the two and wraps round, so it nears the break last.
 */
char *pages_find_site(size_t skip, size_t length)
{
    static size_t first, tried;
    size_t count = pages_site_count();
    if (tried == 0)
        first = ((uintptr_t)sbrk(0) / SITE_SIZE * 3 + count) / 4 + 1;
    size_t lead = stack_address() % SITE_LEAD_MAX / (size_t)getpagesize() * (size_t)getpagesize();
    while (tried < count) {
        char *place = (char *)((first + tried) % count * SITE_SIZE + lead);
        outcome probe = place ? map_at(place + skip, length) : OCCUPIED;
        if (probe == REFUSED)
            return NULL;
        tried++;
        if (probe == MAPPED) {
            pages_unmap(place + skip, length);
            return place;
        }
    }
    return NULL;
}

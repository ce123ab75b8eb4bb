/*
 *   | unused | header | payload ............... |
 *   ^ a page boundary ^ at most a page further  ^ a page boundary
 */
#include "preload/mapped.h"

#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

typedef struct {
    size_t length; /* of the mapping */
    uint32_t lead; /* from its start to the payload */
    uint32_t magic;
} header;

enum { MAGIC = 0x6d6d6170, SLACK_SHARE = 8 };

static size_t whole_pages(size_t bytes)
{
    size_t page = (size_t)getpagesize();
    return (bytes + page - 1) & ~(page - 1);
}

static header *header_of(void *ptr)
{
    static const char MESSAGE[] = "libmm-preload: invalid pointer: malloc did not return it\n";
    header *found = (header *)ptr - 1;
    if ((uintptr_t)ptr % 16 == 0 && found->magic == MAGIC)
        return found;
    (void)!write(STDERR_FILENO, MESSAGE, sizeof MESSAGE - 1);
    abort();
}

static void *put_header(char *start, size_t length, size_t lead)
{
    ((header *)(start + lead))[-1] = (header){length, (uint32_t)lead, MAGIC};
    return start + lead;
}

void *mapped_allocate(size_t alignment, size_t size)
{
    size_t page = (size_t)getpagesize();
    if (alignment > PTRDIFF_MAX || size > PTRDIFF_MAX - alignment)
        return NULL;
    size_t lead = alignment < page ? alignment : page;
    size_t length = whole_pages(lead + size), excess = alignment - lead;
    char *start =
        mmap(NULL, length + excess, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED)
        return NULL;
    size_t before = -(uintptr_t)(start + lead) & (alignment - 1);
    if (before > 0)
        munmap(start, before);
    if (before < excess)
        munmap(start + before + length, excess - before);
    return put_header(start + before, length, lead);
}

void *mapped_resize(void *ptr, size_t size)
{
    header old = *header_of(ptr);
    if (size > (size_t)PTRDIFF_MAX - old.lead)
        return NULL;
    size_t needed = whole_pages(old.lead + size);
    size_t roomy = whole_pages(needed + needed / SLACK_SHARE);
    if (needed <= old.length && old.length <= roomy)
        return ptr;

    /* Untouched slack costs no memory, and spares a block that grows in small steps most calls. */
    size_t length = needed > old.length ? roomy : needed;
    char *start = mremap((char *)ptr - old.lead, old.length, length, MREMAP_MAYMOVE);
    if (start == MAP_FAILED && length > needed) {
        length = needed;
        start = mremap((char *)ptr - old.lead, old.length, length, MREMAP_MAYMOVE);
    }
    return start == MAP_FAILED ? NULL : put_header(start, length, old.lead);
}

void mapped_free(void *ptr)
{
    const header *own = header_of(ptr);
    munmap((char *)ptr - own->lead, own->length);
}

size_t mapped_usable_size(void *ptr)
{
    const header *own = header_of(ptr);
    return own->length - own->lead;
}

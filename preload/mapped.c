/*
 *   | unused | header | payload ............... |
 *   ^ a page boundary ^ at most a page further  ^ a page boundary
 */
#include "preload/mapped.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "preload/heap.h"
#include "preload/pages.h"

typedef struct {
    size_t length; /* of the mapping */
    uint32_t lead; /* from its start to the payload */
    uint32_t magic;
} header;

enum { MAGIC = 0x6d6d6170, SLACK_SHARE = 8 };

static atomic_size_t threshold = MAPPED_MIN, total_count, total_size;

size_t mapped_threshold(void)
{
    return atomic_load_explicit(&threshold, memory_order_relaxed);
}

mapped_totals mapped_measure(void)
{
    return (mapped_totals){total_count, total_size};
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
    int saved = errno;
    char *start =
        mmap(NULL, length + excess, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    errno = saved;
    if (start == MAP_FAILED)
        return NULL;
    size_t before = -(uintptr_t)(start + lead) & (alignment - 1);
    if (before > 0)
        pages_unmap(start, before);
    if (before < excess)
        pages_unmap(start + before + length, excess - before);
    total_count++;
    total_size += length;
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
    int saved = errno;
    char *start = mremap((char *)ptr - old.lead, old.length, length, MREMAP_MAYMOVE);
    if (start == MAP_FAILED && length > needed) {
        length = needed;
        start = mremap((char *)ptr - old.lead, old.length, length, MREMAP_MAYMOVE);
    }
    errno = saved;
    if (start == MAP_FAILED)
        return NULL;
    total_size += length - old.length;
    return put_header(start, length, old.lead);
}

void mapped_free(void *ptr)
{
    header own = *header_of(ptr);
    pages_unmap((char *)ptr - own.lead, own.length);
    total_count--;
    total_size -= own.length;
    if (own.length > mapped_threshold() && own.length <= HEAP_BLOCK_MAX)
        atomic_store_explicit(&threshold, own.length, memory_order_relaxed);
}

size_t mapped_usable_size(void *ptr)
{
    const header *own = header_of(ptr);
    return own->length - own->lead;
}

#include "preload/locked/boxes.h"

#include <string.h>
#include <sys/mman.h>

#include "preload/heap.h"
#include "preload/locked/region.h"

typedef struct {
    uint32_t lead; /* from the allocator's block to the caller's; at most the alignment */
    uint32_t size;
} label;

/* With HEAP_DIRECT, only blocks aligned to this or more are boxed. */
enum { BOX_GRAIN = 2 * HEAP_ALIGNMENT };

static struct {
    bool open;
    size_t boxes;   /* how many are live; counted only if HEAP_DIRECT */
    uint8_t *boxed; /* then, a bit for each address at which one may be */
} heap;

static label *label_of(void *ptr)
{
    return (label *)ptr - 1;
}

static uint8_t *flag_byte(const void *ptr)
{
    return &heap.boxed[region_offset(ptr) / BOX_GRAIN / 8];
}

static uint8_t flag_bit(const void *ptr)
{
    return (uint8_t)(1 << region_offset(ptr) / BOX_GRAIN % 8);
}

/* The bytes before a direct block may be another's payload, so only the flags can tell. */
static bool is_boxed(const void *ptr)
{
    return !HEAP_DIRECT ||
           (heap.boxes && (uintptr_t)ptr % BOX_GRAIN == 0 && (*flag_byte(ptr) & flag_bit(ptr)));
}

static bool have_flags(void)
{
    if (!heap.boxed) {
        void *flags = mmap(NULL, REGION_LIMIT / BOX_GRAIN / 8 + 1, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        heap.boxed = flags == MAP_FAILED ? NULL : flags;
    }
    return heap.boxed;
}

static uint32_t lead_for(const char *block, size_t alignment)
{
    return (uint32_t)(sizeof(label) + (-(uintptr_t)(block + sizeof(label)) & (alignment - 1)));
}

static void *put_label(char *block, uint32_t lead, size_t size)
{
    *label_of(block + lead) = (label){lead, (uint32_t)size};
    return block + lead;
}

void *boxes_allocate(size_t alignment, size_t size)
{
    if (!heap.open)
        heap.open = !region.start && region_open() && mm_init() >= 0;
    if (!heap.open)
        return NULL;
    if (HEAP_DIRECT && alignment == HEAP_ALIGNMENT)
        return mm_malloc(size);

    char *block = !HEAP_DIRECT || have_flags() ? mm_malloc(size + alignment) : NULL;
    if (!block)
        return NULL;
    void *ptr = put_label(block, lead_for(block, alignment), size);
    if (HEAP_DIRECT) {
        *flag_byte(ptr) |= flag_bit(ptr);
        heap.boxes++;
    }
    return ptr;
}

void *boxes_resize(void *ptr, size_t size)
{
    if (!is_boxed(ptr))
        return mm_realloc(ptr, size);
    if (HEAP_DIRECT || label_of(ptr)->lead > HEAP_ALIGNMENT)
        return NULL; /* its padding would be carried along */
    label old = *label_of(ptr);
    char *block = mm_realloc((char *)ptr - old.lead, size + HEAP_ALIGNMENT);
    if (!block)
        return NULL;
    uint32_t lead = lead_for(block, HEAP_ALIGNMENT);
    if (lead != old.lead)
        memmove(block + lead, block + old.lead, size < old.size ? size : old.size);
    return put_label(block, lead, size);
}

void boxes_free(void *ptr)
{
    if (!is_boxed(ptr)) {
        mm_free(ptr);
        return;
    }
    if (HEAP_DIRECT) {
        *flag_byte(ptr) ^= flag_bit(ptr);
        heap.boxes--;
    }
    mm_free((char *)ptr - label_of(ptr)->lead);
}

size_t boxes_usable_size(void *ptr)
{
#if HEAP_DIRECT
    if (!is_boxed(ptr))
        return mm_usable_size(ptr);
#endif
    return label_of(ptr)->size;
}

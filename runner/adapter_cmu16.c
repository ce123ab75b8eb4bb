/*
 * The 2016 interface: bool mm_init, and more ways to reach the heap. Those are weak, so that an
 * allocator for another course may use one of their names for a function of its own.
 */
#include "runner/runner.h"

#include <stdio.h>
#include <string.h>

#include "courses/include/memlib_extras.h"
#include "memlib.h"
#include "runner/memlib_hooks.h"

#define WEAK __attribute__((weak))

bool mm_init(void);

static bool init(int *returned)
{
    return (*returned = mm_init()) != 0;
}

runner_allocator runner_cmu16_adapter(void)
{
    runner_allocator allocator = runner_classic_adapter();
    allocator.init = init;
    return allocator;
}

WEAK void *mem_memcpy(void *to, const void *from, size_t length)
{
    return memmove(to, from, length); /* the courses' copy goes upward, and so bears some overlap */
}

WEAK void *mem_memset(void *to, int byte, size_t length)
{
    return memset(to, byte, length);
}

WEAK uint64_t mem_read(const void *from, size_t length)
{
    uint64_t value = 0;
    memcpy(&value, from, length < sizeof value ? length : sizeof value);
    return value;
}

WEAK void mem_write(void *to, uint64_t value, size_t length)
{
    memcpy(to, &value, length < sizeof value ? length : sizeof value);
}

WEAK void hprobe(void *base, int offset, size_t count)
{
    const unsigned char *bytes = (const unsigned char *)base + offset;
    printf("%zu bytes at %p, last first: 0x", count, (const void *)bytes);
    while (count-- > 0)
        printf("%02x", bytes[count]);
    putchar('\n');
}

WEAK void *mm_memcpy(void *to, const void *from, size_t length)
{
    return memmove(to, from, length);
}

WEAK void *mm_memset(void *to, int byte, size_t length)
{
    return memset(to, byte, length);
}

WEAK void *mm_sbrk(intptr_t increment)
{
    return mem_sbrk_wide(increment);
}

WEAK void *mm_heap_lo(void)
{
    return mem_heap_lo();
}

WEAK void *mm_heap_hi(void)
{
    return mem_heap_hi();
}

WEAK size_t mm_heapsize(void)
{
    return mem_heapsize();
}

WEAK size_t mm_pagesize(void)
{
    return mem_pagesize();
}

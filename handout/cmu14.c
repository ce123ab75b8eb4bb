/*
 * The starter allocator. It puts each block after the last, with its size in front, and never uses
 * memory twice. Replace it with a good one, and this comment with a description of your design.
 *
 * Keep the names and types of mm_init, malloc, free, realloc, calloc and mm_checkheap.
 * Get memory only from mem_sbrk, and set all your global variables in mm_init.
 * Run `make && ./mdriver -V`. To work on one trace, add `-f FILE`; start with a short one.
 */
#include <limits.h>
#include <stdint.h>
#include <string.h>

#include "config.h"
#include "memlib.h"
#include "mm.h"

/* Leave these as they are. They keep your functions apart from the C library's. */
#ifdef DRIVER
#define malloc mm_malloc
#define free mm_free
#define realloc mm_realloc
#define calloc mm_calloc
#endif

/* The header holds the payload's size, padded to keep the payload aligned. */
enum { HEADER_SIZE = ALIGNMENT };

/* Called before every run of every trace, on an empty heap. Returns 0, or -1 on failure. */
int mm_init(void)
{
    return 0;
}

/* At least `size` bytes that start at a multiple of ALIGNMENT; NULL for 0, or if there is no room.
 */
void *malloc(size_t size)
{
    if (size == 0 || size > INT_MAX - HEADER_SIZE - ALIGNMENT)
        return NULL;
    size_t block_size = (HEADER_SIZE + size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    char *block = mem_sbrk((int)block_size);
    if (block == (void *)-1)
        return NULL;
    *(size_t *)block = size;
    return block + HEADER_SIZE;
}

/* Takes back a live block. Does nothing if `ptr` is NULL. */
void free(void *ptr)
{
    (void)ptr;
}

/* Keeps the contents that fit. NULL acts as in malloc and 0 as in free. A failure changes nothing.
 */
void *realloc(void *ptr, size_t size)
{
    void *moved = malloc(size);
    if (moved != NULL && ptr != NULL) {
        size_t old_size = *(size_t *)((char *)ptr - HEADER_SIZE);
        memcpy(moved, ptr, old_size < size ? old_size : size);
    }
    if (moved != NULL || size == 0)
        free(ptr);
    return moved;
}

/* Zeroed room for `count` items of `size` bytes; NULL if that product is too large. */
void *calloc(size_t count, size_t size)
{
    void *ptr = size != 0 && count <= SIZE_MAX / size ? malloc(count * size) : NULL;
    return ptr != NULL ? memset(ptr, 0, count * size) : NULL;
}

/*
 * Your heap checker. Walk the heap and your lists, and test everything that should always hold.
 * Print nothing if all is well. Otherwise print what is wrong, and call exit(1).
 * `./mdriver -D` calls it after every operation. You can call it too, as mm_checkheap(__LINE__).
 */
void mm_checkheap(int line)
{
    (void)line;
}

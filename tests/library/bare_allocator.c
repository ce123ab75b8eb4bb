/*
 * As little as a student's file may have: four functions, 8-byte alignment, and global names that
 * the library also uses. Blocks are powers of two and never merge.
 */
#include <stdint.h>
#include <string.h>

#include "memlib.h"
#include "mm.h"

enum { HEADER = 8, ORDERS = 30 };

void *heap[ORDERS];
int region;

static uint64_t *order_of(void *ptr)
{
    return (uint64_t *)ptr - 1;
}

int mm_init(void)
{
    memset(heap, 0, sizeof heap);
    return 0;
}

void *mm_malloc(size_t size)
{
    unsigned order = 3;
    while (order < ORDERS && (size_t)1 << order < size)
        order++;
    if (order == ORDERS)
        return NULL;
    char *ptr = heap[order];
    if (ptr) {
        memcpy(&heap[order], ptr, sizeof(void *));
        return ptr;
    }
    ptr = mem_sbrk(HEADER + (1 << order));
    if (ptr == (void *)-1)
        return NULL;
    *order_of(ptr + HEADER) = order;
    return ptr + HEADER;
}

void mm_free(void *ptr)
{
    memcpy(ptr, &heap[*order_of(ptr)], sizeof(void *));
    heap[*order_of(ptr)] = ptr;
}

void *mm_realloc(void *ptr, size_t size)
{
    size_t room = (size_t)1 << *order_of(ptr);
    void *moved = mm_malloc(size);
    if (moved) {
        memcpy(moved, ptr, size < room ? size : room);
        mm_free(ptr);
    }
    return moved;
}

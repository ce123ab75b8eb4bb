/*
 * Run by `make lib` on the chosen allocator, since a faulty malloc is hard to recognise from inside
 * another program. If the allocator is sound, this prints the compiler flag that suits it.
 */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "preload/heap.h"
#include "preload/locked/boxes.h"
#include "preload/locked/region.h"

#pragma weak mm_usable_size

enum { BLOCKS = 251, STEPS = 5000, SECONDS = 20 };

static struct {
    unsigned char *ptr;
    size_t size;
} blocks[BLOCKS];

static bool holds(const unsigned char *ptr, size_t size, unsigned id)
{
    for (size_t i = 0; i < size; i++)
        if (ptr[i] != id)
            return false;
    return true;
}

/* Returns NULL, or what went wrong. */
static const char *exercise(bool *direct)
{
    if (!region_open() || mm_init() < 0)
        return "mm_init failed";
    for (uint32_t step = 0, random = 1; step < STEPS; step++) {
        random = random * 1664525 + 1013904223;
        unsigned id = (random >> 8) % BLOCKS;
        size_t size = 1 + (random >> 18 >> step % 12), old_size = blocks[id].size;
        unsigned char *ptr = blocks[id].ptr;
        if (!holds(ptr, old_size, id))
            return "a live block was overwritten";
        if (ptr && step % 5 != 0) {
            mm_free(ptr);
            ptr = NULL;
            old_size = 0;
        }
        ptr = ptr ? mm_realloc(ptr, size) : mm_malloc(size);
        if (!region_holds(ptr) || (uintptr_t)ptr % 8 != 0)
            return "a block is NULL, outside the heap or not aligned to 8 bytes";
        if (!holds(ptr, size < old_size ? size : old_size, id))
            return "mm_realloc lost a block's data";
        *direct = *direct && (uintptr_t)ptr % HEAP_ALIGNMENT == 0 && mm_usable_size(ptr) >= size;
        size = *direct ? mm_usable_size(ptr) : size;
        blocks[id].ptr = memset(ptr, (int)id, size);
        blocks[id].size = size;
    }
    return NULL;
}

int main(void)
{
    /* Whatever the allocator prints is caught here; stdio would call it back in a real program. */
    FILE *verdict = fdopen(dup(STDOUT_FILENO), "w"), *printed = tmpfile();
    if (!verdict || !printed) {
        perror("cannot make a temporary file");
        return 1;
    }
    dup2(fileno(printed), STDOUT_FILENO);
    alarm(SECONDS);

    bool direct = mm_usable_size != NULL;
    const char *problem = exercise(&direct);
    fflush(stdout);
    if (!problem && lseek(STDOUT_FILENO, 0, SEEK_END) > 0)
        problem = "the allocator prints to standard output";
    if (problem)
        fprintf(stderr, "%s\n", problem);
    else
        fprintf(verdict, "-DHEAP_DIRECT=%d\n", direct);
    return problem != NULL;
}

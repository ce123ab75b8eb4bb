/* The part of a core that is the same wherever a block is just a tag and a payload. */
#ifndef PARTS_PLAIN_H
#define PARTS_PLAIN_H

#include "interface.h"

/* The size of the block that this core gives to a request. */
static inline word size_for(word request);

static inline word core_capacity(block b)
{
    return size_of(b) - WORD;
}

static inline block core_block_of(const void *payload)
{
    return (block)((uintptr_t)payload - (uintptr_t)heap.base);
}

/* A block stays where it is only if a new one would be the same size. */
static inline bool core_resize(block b, word request)
{
    return size_for(request) == size_of(b);
}

#endif

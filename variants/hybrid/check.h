/* The heap checker. It trusts no offset that it reads from the heap. */
#ifndef HYBRID_CHECK_H
#define HYBRID_CHECK_H

#include "slabs.h"

static const char *first_broken_invariant(void)
{
    bool prev_used = true;
    for (offset block = FIRST_BLOCK; block != heap.top; block += block_size(block)) {
        size_t tag = *block_tag(block), size = block_size(block);
        if (size < BLOCK_MIN || size % ALIGNMENT || size > heap.top - block)
            return "I1: blocks do not tile the heap";
        if (!(tag & PREV_USED) == prev_used)
            return "I2: PREV_USED disagrees with the block before";
        if (!(tag & USED) && (!prev_used || *footer_before(block + size) != size))
            return "I3: a hole touches another, or its footer is wrong";
        prev_used = tag & USED;
    }
    return NULL;
}

#endif

/*
 * The format of a block. A block is named by the offset of its payload; a free one is a hole.
 *
 *         -4     0      4      8            size-8  size-4
 *   used   | tag | payload ......................... |
 *   hole   | tag | next | back | unused ...  | size  |
 *
 *   tag    the size, with PREV_USED in bit 1 and USED in bit 0
 *   next   the next hole in the bin
 *   back   the offset of the word that points here: a bin's head or another hole's `next`
 */
#ifndef HYBRID_BLOCKS_H
#define HYBRID_BLOCKS_H

#include "heap.h"

enum { USED = 1, PREV_USED = 2, TAG_FLAGS = 7, BLOCK_MIN = 16 };

INLINE word *block_tag(offset block)
{
    return word_at(block) - 1;
}

INLINE uint32_t block_size(offset block)
{
    return *block_tag(block) & ~(uint32_t)TAG_FLAGS;
}

/* The last word of what precedes `block`: its size, if it is a hole. */
INLINE word *footer_before(offset block)
{
    return word_at(block) - 2;
}

INLINE uint32_t hole_size_before(offset block)
{
    return *block_tag(block) & PREV_USED ? 0 : *footer_before(block);
}

/* The size of the smallest block that holds `bytes`, which must be below HEAP_LIMIT. */
INLINE uint32_t block_size_for(size_t bytes)
{
    return max32(round_up((uint32_t)bytes + WORD, ALIGNMENT), BLOCK_MIN);
}

INLINE void block_set_size(offset block, uint32_t size)
{
    *block_tag(block) = size | (*block_tag(block) & TAG_FLAGS);
}

#endif

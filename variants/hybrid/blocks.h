/*
 * The format of a block. A block is named by the offset of its payload; a free one is a hole.
 *
 *         -4     0      4      8            size-8  size-4
 *   used   | tag | payload ......................... |
 *   hole   | tag | next | back | unused ...  | size  |
 *
 *   tag    the size, with WAS_SLOT in bit 2, PREV_USED in bit 1 and USED in bit 0
 *   next   the next hole in the bin
 *   back   the offset of the word that points here: a bin's head or another hole's `next`
 */
#ifndef HYBRID_BLOCKS_H
#define HYBRID_BLOCKS_H

#include "heap.h"

enum { USED = 1, PREV_USED = 2, WAS_SLOT = 4, TAG_FLAGS = 7, BLOCK_MIN = 16 };

INLINE word *block_tag(offset block)
{
    return word_at(block) - 1;
}

INLINE size_t tag_size(word tag)
{
    return tag & ~(word)TAG_FLAGS;
}

INLINE size_t block_size(offset block)
{
    return tag_size(*block_tag(block));
}

INLINE void block_mark(offset block, size_t size, word flags)
{
    *block_tag(block) = (word)size + flags;
}

INLINE void block_set_size(offset block, size_t size)
{
    block_mark(block, size, USED | (*block_tag(block) & PREV_USED));
}

/* The size of the smallest block that holds `bytes`, from 1 to HEAP_LIMIT. */
INLINE size_t block_size_for(size_t bytes)
{
    return larger(round_down(bytes + WORD + ALIGNMENT - 1, ALIGNMENT), BLOCK_MIN);
}

/* A slot that became a block (dissolve.h) keeps the usable size that it was handed out with. */
INLINE size_t tag_usable_size(word tag)
{
    return tag_size(tag) - (tag & WAS_SLOT ? ALIGNMENT : WORD);
}

INLINE size_t block_usable_size(offset block)
{
    return tag_usable_size(*block_tag(block));
}

INLINE void block_note_prev_used(offset block)
{
    PUBLISH(block_tag(block), *block_tag(block) | PREV_USED);
}

INLINE void block_forget_slot(offset block)
{
    *block_tag(block) &= ~(word)WAS_SLOT;
}

/* The last word of what precedes `block`: its size, if it is a hole. */
INLINE word *footer_before(offset block)
{
    return word_at(block) - 2;
}

INLINE size_t hole_size_before(offset block)
{
    return *block_tag(block) & PREV_USED ? 0 : *footer_before(block);
}

/* A hole's tag never has other flags, so this is cheaper than block_size. */
INLINE size_t hole_size(offset hole)
{
    return (size_t)*block_tag(hole) - PREV_USED;
}

INLINE word *hole_next(offset hole)
{
    return word_at(hole);
}

/* For "no hole" this is the heap's spill word, so the end of a list needs no test. */
INLINE word *hole_back(offset hole)
{
    return word_at(hole) + 1;
}

#endif

/*
 * Boundary tags: a copy of the tag at a block's end lets the next block find and merge with it.
 *
 *   textbook          | tag | payload .......... | tag |
 *   no_used_footer    | tag | payload ................ |    PREV_USED in the next tag says so
 *   guard     | magic | tag | payload .......... | tag |
 */
#ifndef PARTS_TAGS_H
#define PARTS_TAGS_H

#include "check.h"

static inline word header_bytes(void)
{
    return RECIPE.guard ? 2 * WORD : WORD;
}

/* What a used block spends on tags. */
static inline word overhead(void)
{
    return header_bytes() + (RECIPE.no_used_footer ? 0 : WORD);
}

/* Any block may become a hole, with two links and a footer. */
static inline word smallest_block(void)
{
    return aligned_size(header_bytes() + 3 * WORD);
}

static inline word size_for(word request)
{
    return larger(aligned_size(request + overhead()), smallest_block());
}

static inline block block_after(block b)
{
    return b + size_of(b);
}

/* Where the block before `b` keeps its footer. */
static inline place footer_before(block b)
{
    return b - header_bytes() - WORD;
}

static inline bool follows_used(block b)
{
    return RECIPE.no_used_footer ? tag_of(b) & PREV_USED : word_at(footer_before(b)) & USED;
}

/* Only for a block that follows a hole. */
static inline block hole_before(block b)
{
    return b - (word_at(footer_before(b)) & ~(word)FLAGS);
}

/* Tells `b` the size and state (USED or 0) of the block before it. */
static inline void set_footer_before(block b, word size, word state)
{
    if (RECIPE.no_used_footer)
        set_tag(b, (tag_of(b) & ~(word)PREV_USED) | (state == USED ? PREV_USED : 0));
    if (!RECIPE.no_used_footer || state != USED)
        set_word(footer_before(b), size | state);
}

/* Keeps `b`'s PREV_USED, so when splitting a block, write the lower part first. */
static inline void set_block(block b, word size, word state)
{
    set_tag(b, size | state | (RECIPE.no_used_footer ? tag_of(b) & PREV_USED : 0));
    set_footer_before(b + size, size, state);
}

/* Whether the block after `b` is told the truth about it. */
static inline bool footer_agrees(block b)
{
    block next = block_after(b);
    if (follows_used(next) != is_used(b))
        return false;
    return (RECIPE.no_used_footer && is_used(b)) || hole_before(next) == b;
}

#endif

/*
 * The magic number before a guarded block's tag. It depends on the block's place and size, so
 * neither a stray pointer nor a copy of another header is likely to pass for a block.
 */
#ifndef PARTS_GUARD_H
#define PARTS_GUARD_H

#include <stdlib.h>

#include "tags.h"

static inline place magic_place(block b)
{
    return b - 2 * WORD;
}

/* A freed block's magic is that for size 0, which lasts until its bytes are used again. */
static inline word magic(block b, word size)
{
    return (word)(fingerprint(b) >> 32) ^ size;
}

static inline void guard_stamp(block b, word size)
{
    if (RECIPE.guard)
        set_word(magic_place(b), magic(b, size));
}

/* Why a heap offset is not a sound live block, or NULL if it is one. */
static inline const char *guard_objection(uintptr_t offset)
{
    if (offset < heap.first || offset >= heap.end)
        return "the pointer is outside the heap";
    block b = (block)offset;
    if (b % ALIGNMENT != 0)
        return "the pointer is misaligned";
    if (word_at(magic_place(b)) == magic(b, 0))
        return "the block is already free";
    if (word_at(magic_place(b)) != magic(b, size_of(b)) || !is_used(b) || size_of(b) > heap.end - b)
        return "no block starts there, or its header was overwritten";
    return footer_agrees(b) ? NULL : "something was written past the block's end";
}

/* Stops the program before a bad pointer can damage the heap. */
static inline void guard_admit(const void *payload)
{
    const char *objection = guard_objection((uintptr_t)payload - (uintptr_t)heap.base);
    if (objection) {
        fprintf(stderr, "bad pointer %p: %s\n", payload, objection);
        abort();
    }
}

#endif

/*
 * How an allocator lays out its heap, and how to read a heap by that. A block is named by the
 * address of its payload, whether it is in use or not.
 *
 *          at - header      at                            at + size - footer
 *   used   | header ....... | payload ................... | footer, perhaps |
 *   hole   | header ....... | links, perhaps ............ | footer, perhaps |
 */
#ifndef STUDY_LAYOUT_H
#define STUDY_LAYOUT_H

#include "driver/study/mirror.h"

/* size = (tag & ~flags) * multiplier / divisor */
typedef struct {
    uint32_t flags, multiplier, divisor;
} size_code;

typedef enum { LINK_POINTER, LINK_OFFSET, LINK_RELATIVE } link_base;

/* block = base + value * scale + bias, where the base is 0, the heap's start or the link's block */
typedef struct {
    link_base base;
    uint32_t scale, width;
    int32_t bias;
    int32_t position; /* in a hole, from its payload */
} link_code;

/* A variable, or one of the heap's first words, that leads to a block. */
typedef struct {
    bool in_heap;
    uint64_t offset; /* from the heap's start, or in the executable's file */
    link_code code;
    bool is_head;         /* of a list; otherwise it may lead to any block, as a rover does */
    uint64_t least, most; /* the sizes that were pushed on it */
} heap_root;

/* Designs often make an exception for one of these. */
typedef enum { BLOCK_USED, BLOCK_HOLE, BLOCK_LAST_HOLE, BLOCK_END, BLOCK_KINDS } block_kind;

enum { LINK_FORWARD, LINK_BACK };

typedef struct {
    bool understood; /* if not, nothing below means anything */

    uint32_t header, header_width; /* as in the picture */
    size_code code;
    uint32_t extra;          /* the bytes of a block that its tag does not count */
    uint32_t flag, flag_bit; /* the used flag's word, also as a distance before the payload */
    bool flag_means_used;
    bool marks_free; /* a block that it is given back, as a rule */
    uint64_t first;  /* the first block, from the heap's start */
    uint32_t tail;   /* how far past the break the block after the last would be, plus `header` */
    bool has_end_tag, end_tag_is_used;

    uint32_t footer;
    bool has_footer[BLOCK_KINDS], footer_has_flag;
    uint64_t least_with_footer;
    bool footer_is_doubtful, previous_bit_is_doubtful; /* broken too often for -D to insist on */
    uint32_t previous_bit;
    bool has_previous_bit[BLOCK_KINDS], previous_means_used;
    bool merges;           /* holes, as a rule, at once */
    bool forgets_to_merge; /* with the neighbours one way it always does, and another way never */

    unsigned link_count; /* 0, 1 or 2 */
    bool has_link_words; /* it writes into holes, though perhaps never a link that leads anywhere */
    bool has_other_links; /* that make no list, as those of a tree */
    link_code links[2];
    bool is_circular, first_has_no_back_link, is_listed[BLOCK_KINDS], has_classes;
    bool lists_are_doubtful;
    uint64_t least_listed, most_listed; /* sizes that have been seen on a proper list */
    heap_root *roots;
    size_t root_count;
} heap_layout;

void layout_free(heap_layout *l);

static inline uint64_t size_decode(size_code code, uint64_t tag)
{
    return (tag & ~(uint64_t)code.flags) * code.multiplier / code.divisor;
}

static inline uint64_t layout_size(const heap_layout *l, uint64_t tag)
{
    return size_decode(l->code, tag) + l->extra;
}

static inline bool layout_says_used(const heap_layout *l, uint64_t flags)
{
    return ((flags & l->flag_bit) != 0) == l->flag_means_used;
}

/* The bytes of a used block that are not for its payload. */
static inline uint32_t layout_overhead(const heap_layout *l)
{
    return l->has_footer[BLOCK_USED] ? l->footer : l->header > l->flag ? l->header : l->flag;
}

/* The least that a hole must have, for its tags and links. */
uint64_t layout_least_hole(const heap_layout *l);

static inline uint64_t root_address(const heap_root *root, const heap_mirror *m)
{
    return root->offset + (root->in_heap ? m->heap_start : m->bias);
}

typedef struct {
    uint64_t at, size;
    uint32_t live; /* the operation that returned it, or OP_NONE */
    bool used;
    uint64_t listed_by; /* the address of the root that leads to it, or 0 */
} heap_block;

/* The blocks of a heap, as far as their headers make sense. Start from {0}. */
typedef struct {
    heap_block *blocks;
    size_t count, room;
    uint64_t stop; /* the block after the last */
    bool whole;    /* which is where the heap ends */
    uint32_t live_count;
} heap_walk;

void walk_heap(heap_walk *w, const heap_layout *l, heap_mirror *m);
void walk_free(heap_walk *w);

/* The block that holds an address, its header included; or NULL. */
heap_block *walk_find(const heap_walk *w, const heap_layout *l, uint64_t address);

static inline block_kind walk_kind(const heap_walk *w, size_t index)
{
    if (index == w->count)
        return BLOCK_END;
    return w->blocks[index].used ? BLOCK_USED : index + 1 < w->count ? BLOCK_HOLE : BLOCK_LAST_HOLE;
}

typedef enum {
    TARGET_NONE, /* NULL, or something of the allocator's own, such as a sentinel */
    TARGET_HOLE,
    TARGET_LIVE,
    TARGET_END,
    TARGET_INSIDE, /* of a block, but not its start */
    TARGET_WILD,
    TARGET_UNWRITTEN,
    TARGET_KINDS,
} target_kind;

typedef struct {
    target_kind kind;
    uint64_t at;       /* 0 for NULL */
    heap_block *block; /* that holds it, or NULL */
} link_target;

/* Where the link in the word at `address` leads. */
link_target walk_follow(const heap_walk *w, const heap_layout *l, const heap_mirror *m,
                        link_code code, uint64_t address);

static inline uint64_t link_address(const heap_layout *l, const heap_block *hole, unsigned link)
{
    return hole->at + (uint64_t)(int64_t)l->links[link].position;
}

static inline link_target walk_link(const heap_walk *w, const heap_layout *l, const heap_mirror *m,
                                    const heap_block *hole, unsigned link)
{
    return walk_follow(w, l, m, l->links[link], link_address(l, hole, link));
}

/* The words that could be roots, by number: variables, then those before the first block. */
size_t walk_outside_count(const heap_layout *l, const heap_mirror *m);
uint64_t walk_outside_word(const heap_mirror *m, size_t index);

/* Sets each hole's `listed_by`. Returns a hole whose link closes a cycle, or NULL. */
const heap_block *walk_lists(heap_walk *w, const heap_layout *l, heap_mirror *m);

#endif

/*
 * A search tree of holes, keyed by size and then address.
 *
 *   hole   | tag | left | right | ...
 *
 * It is a treap: each node outranks its children, and ranks are as good as random, which keeps the
 * depth near 2 ln n whatever the order of the keys. A rank is a hash of the hole's offset and is
 * not stored, so the smallest block has room for a node.
 */
#ifndef PARTS_INDEX_TREE_H
#define PARTS_INDEX_TREE_H

#include "tagged.h"

static inline place left(block node)
{
    return node;
}

static inline place right(block node)
{
    return node + WORD;
}

static inline uint64_t key(block node)
{
    return (uint64_t)size_of(node) << 32 | node;
}

static inline bool outranks(block a, block b)
{
    return fingerprint(a) > fingerprint(b);
}

static inline place toward(block node, block hole)
{
    return key(hole) < key(node) ? left(node) : right(node);
}

static inline word index_roots(void)
{
    return 1;
}

/* Descends to where the hole's rank belongs, and splits the subtree there into its children. */
static inline void index_insert(block hole)
{
    place link = root(0);
    while (word_at(link) != NONE && outranks(word_at(link), hole))
        link = toward(word_at(link), hole);
    block node = word_at(link);
    set_word(link, hole);

    place lower = left(hole);
    place higher = right(hole);
    while (node != NONE) {
        place *side = key(node) < key(hole) ? &lower : &higher;
        set_word(*side, node);
        *side = toward(node, hole);
        node = word_at(*side);
    }
    set_word(lower, NONE);
    set_word(higher, NONE);
}

/* Zips the hole's two subtrees together in its place. */
static inline void index_remove(block hole)
{
    place link = root(0);
    while (word_at(link) != hole)
        link = toward(word_at(link), hole);

    block lower = word_at(left(hole));
    block higher = word_at(right(hole));
    while (lower != NONE && higher != NONE) {
        if (outranks(lower, higher)) {
            set_word(link, lower);
            link = right(lower);
            lower = word_at(link);
        } else {
            set_word(link, higher);
            link = left(higher);
            higher = word_at(link);
        }
    }
    set_word(link, lower != NONE ? lower : higher);
}

static inline block index_find(word size)
{
    block best = NONE;
    for (block node = word_at(root(0)); node != NONE;) {
        if (size_of(node) >= size)
            best = node;
        node = word_at(best == node ? left(node) : right(node));
    }
    return best;
}

/* The keys must lie strictly between `low` and `high`, which also rules out cycles. */
static inline bool check_subtree(audit *a, block node, block parent, uint64_t low, uint64_t high)
{
    if (node == NONE)
        return true;
    return check_link(a, node) &&
           expect(a, low < key(node) && key(node) < high, node, "the tree is out of order") &&
           expect(a, parent == NONE || outranks(parent, node), node,
                  "a node outranks its parent") &&
           check_subtree(a, word_at(left(node)), node, low, key(node)) &&
           check_subtree(a, word_at(right(node)), node, key(node), high);
}

static inline bool index_check(audit *a)
{
    return check_subtree(a, word_at(root(0)), NONE, 0, UINT64_MAX) && check_none_missing(a);
}

#endif

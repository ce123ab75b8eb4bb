/*
 * Doubly linked lists of holes. A list is named by the place that holds its first block.
 *
 *   hole   | tag | next | back | ...
 *
 * `back` is the place that points at this hole: the list's root, or the `next` of the hole before.
 * So a hole can leave its list without knowing which list that is.
 */
#ifndef PARTS_LIST_H
#define PARTS_LIST_H

#include "check.h"

enum { BACK = WORD };

/* `next` is the payload's first word, so a hole also names the list of those after it. */
static inline block list_first(place list)
{
    return word_at(list);
}

static inline void list_push(place list, block b)
{
    block next = list_first(list);
    set_word(b, next);
    set_word(b + BACK, list);
    set_word(list, b);
    if (next != NONE)
        set_word(next + BACK, b);
}

static inline void list_remove(block b)
{
    block next = list_first(b);
    place back = word_at(b + BACK);
    set_word(back, next);
    if (next != NONE)
        set_word(next + BACK, back);
}

/* Checks the first `count` roots' lists. `list_for` says which one a hole of some size is on. */
static inline bool check_lists(audit *a, word count, place (*list_for)(word size))
{
    for (place list = root(0); list != root(count); list += WORD) {
        /* A cycle cannot keep this going: the hole it re-enters has only one back link. */
        for (block back = list, b = list_first(list); b != NONE; back = b, b = list_first(b))
            if (!check_link(a, b) ||
                !expect(a, word_at(b + BACK) == back, b, "a back link does not point back") ||
                !expect(a, size_of(b) >= MIN_BLOCK && list_for(size_of(b)) == list, b,
                        "a hole is on the wrong list for its size"))
                return false;
    }
    return check_none_missing(a);
}

/* For allocators with one list for each power of two, from MIN_BLOCK to 2^31. */
enum { OCTAVES = 28 };

static inline place octave_list(word size)
{
    return root(floor_log2(size / MIN_BLOCK));
}

#endif

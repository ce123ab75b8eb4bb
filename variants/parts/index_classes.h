/* A list for each power of two. A search tries the request's own class, then each larger one. */
#ifndef PARTS_INDEX_CLASSES_H
#define PARTS_INDEX_CLASSES_H

#include "hole_list.h"

static inline word index_roots(void)
{
    return OCTAVES;
}

static inline void index_insert(block hole)
{
    insert_in_order(octave_list(size_of(hole)), hole);
}

static inline void index_remove(block hole)
{
    list_remove(hole);
}

static inline block index_find(word size)
{
    block b = NONE;
    for (place list = octave_list(size); b == NONE && list != root(OCTAVES); list += WORD) {
        /* One rover cannot serve many lists, so next fit is first fit here. */
        sequence holes = holes_on(list);
        b = RECIPE.fit == FIT_NEXT ? first_fit(holes, size) : choose_fit(holes, size);
    }
    return b;
}

static inline bool index_check(audit *a)
{
    return check_lists(a, OCTAVES, octave_list) && check_order(a, OCTAVES);
}

#endif

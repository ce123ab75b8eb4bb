/* One explicit list of all holes, so that a search skips the used blocks. */
#ifndef PARTS_INDEX_LIST_H
#define PARTS_INDEX_LIST_H

#include "hole_list.h"

static inline word index_roots(void)
{
    return 1;
}

static inline place only_list(word size)
{
    (void)size;
    return root(0);
}

static inline void index_insert(block hole)
{
    insert_in_order(root(0), hole);
}

static inline void index_remove(block hole)
{
    if (RECIPE.fit == FIT_NEXT && rover == hole)
        rover = list_first(hole);
    list_remove(hole);
}

static inline block index_find(word size)
{
    return choose_fit(holes_on(root(0)), size);
}

static inline bool index_check(audit *a)
{
    return check_lists(a, 1, only_list) && check_order(a, 1) && check_rover(a, holes_on(root(0)));
}

#endif

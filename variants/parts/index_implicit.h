/* No index at all: a search walks every block, used or free, in address order. */
#ifndef PARTS_INDEX_IMPLICIT_H
#define PARTS_INDEX_IMPLICIT_H

#include "tagged.h"

static inline sequence all_blocks(void)
{
    return (sequence){heap.first, block_after, heap.end};
}

static inline word index_roots(void)
{
    return 0;
}

static inline void index_insert(block hole)
{
    (void)hole;
}

static inline void index_remove(block hole)
{
    (void)hole;
}

static inline block index_find(word size)
{
    return choose_fit(all_blocks(), size);
}

static inline bool index_check(audit *a)
{
    return check_rover(a, all_blocks());
}

#endif

/* A list of holes as the recipe orders and searches it; shared by the indexes made of lists. */
#ifndef PARTS_HOLE_LIST_H
#define PARTS_HOLE_LIST_H

#include "list.h"
#include "tagged.h"

static inline sequence holes_on(place list)
{
    return (sequence){list_first(list), list_first, NONE};
}

static inline void insert_in_order(place list, block hole)
{
    if (RECIPE.address_order)
        while (list_first(list) != NONE && list_first(list) < hole)
            list = list_first(list);
    list_push(list, hole);
}

/* After check_lists has passed. */
static inline bool check_order(const audit *a, word count)
{
    for (word i = 0; RECIPE.address_order && i < count; i++)
        for (block b = list_first(root(i)); b != NONE; b = list_first(b))
            if (!expect(a, list_first(b) == NONE || list_first(b) > b, b,
                        "a list is out of address order"))
                return false;
    return true;
}

#endif

/*
 * explicit-lifo, but the list is in address order, so blocks land just as in implicit-first.
 * Cost: listing a hole is linear in the number of holes.
 */
#include "parts/recipe.h"

static const recipe RECIPE = {.fit = FIT_FIRST, .address_order = true};

#include "parts/index_list.h"

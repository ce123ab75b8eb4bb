/*
 * explicit-lifo, but free only lists the block; holes merge when a search fails.
 * Cost: that search then sweeps the whole heap, and until it does the list is longer.
 */
#include "parts/recipe.h"

static const recipe RECIPE = {.fit = FIT_FIRST, .defer_merging = true};

#include "parts/index_list.h"

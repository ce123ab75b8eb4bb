/*
 * explicit-lifo, but the holes form a balanced tree keyed by size: best fit without the walk.
 * Cost: malloc and free both take time logarithmic in the number of holes.
 */
#include "parts/recipe.h"

static const recipe RECIPE = {.fit = FIT_BEST};

#include "parts/index_tree.h"

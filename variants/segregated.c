/*
 * explicit-lifo, but with a list for each power of two, so first fit comes close to best fit.
 * Cost: 28 list heads, and the request's own class may be full of holes just too small.
 */
#include "parts/recipe.h"

static const recipe RECIPE = {.fit = FIT_FIRST};

#include "parts/index_classes.h"

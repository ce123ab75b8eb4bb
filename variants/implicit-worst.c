/*
 * implicit-first, but take the largest hole, in the hope that what is left stays useful.
 * Cost: every search walks the whole heap, and no large hole survives for a large request.
 */
#include "parts/recipe.h"

static const recipe RECIPE = {.fit = FIT_WORST};

#include "parts/index_implicit.h"

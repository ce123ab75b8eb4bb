/*
 * implicit-first, but take the smallest hole that fits, which saves large holes for large requests.
 * Cost: every search walks the whole heap unless it meets an exact fit.
 */
#include "parts/recipe.h"

static const recipe RECIPE = {.fit = FIT_BEST};

#include "parts/index_implicit.h"

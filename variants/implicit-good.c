/*
 * implicit-first, but take the smallest of the first four holes that fit.
 * Cost: a longer walk than first fit's, and the whole heap when fewer than four fit.
 */
#include "parts/recipe.h"

static const recipe RECIPE = {.fit = FIT_GOOD};

#include "parts/index_implicit.h"

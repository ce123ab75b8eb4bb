/*
 * The textbook allocator: walk every block from the heap's start and take the first hole that fits.
 * Cost: malloc is linear in the number of blocks, used or free.
 */
#include "parts/recipe.h"

static const recipe RECIPE = {.fit = FIT_FIRST};

#include "parts/index_implicit.h"

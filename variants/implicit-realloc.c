/*
 * implicit-first, but realloc shrinks in place and grows into a hole that follows the block.
 * Cost: one more look at the neighbour. A block with no room after it is still copied.
 */
#include "parts/recipe.h"

static const recipe RECIPE = {.fit = FIT_FIRST, .resize_in_place = true};

#include "parts/index_implicit.h"

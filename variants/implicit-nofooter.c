/*
 * implicit-first, but a used block has no footer: a bit in the next tag says that it is used.
 * Cost: every change of state must also update the next block's tag.
 */
#include "parts/recipe.h"

static const recipe RECIPE = {.fit = FIT_FIRST, .no_used_footer = true};

#include "parts/index_implicit.h"

/*
 * implicit-first, but each search resumes where the last one ended.
 * Cost: blocks scatter over the heap, and a search that fails still walks all of it.
 */
#include "parts/recipe.h"

static const recipe RECIPE = {.fit = FIT_NEXT};

#include "parts/index_implicit.h"

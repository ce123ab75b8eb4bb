/*
 * implicit-first, but the holes form a list, newest first, and the search walks only that.
 * Cost: links to keep up, and newest-first order fragments more than address order.
 */
#include "parts/recipe.h"

static const recipe RECIPE = {.fit = FIT_FIRST};

#include "parts/index_list.h"

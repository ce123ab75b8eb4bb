/*
 * explicit-lifo, but a magic number in each header lets free and realloc stop the program on a
 * stray pointer, a double free or an overrun.
 * Cost: four more bytes in each block, and a check on each free.
 */
#include "parts/recipe.h"

static const recipe RECIPE = {.fit = FIT_FIRST, .guard = true};

#include "parts/index_list.h"

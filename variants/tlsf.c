/*
 * Two-level segregated fit: segregated, but with 16 lists for each power of two, and bitmaps that
 * find one whose holes all fit. Nothing is searched, so malloc and free take constant time.
 * Cost: 448 list heads, and a hole less than 1/16 larger than the request may be passed over.
 */
#include "parts/recipe.h"

static const recipe RECIPE = {0};

#include "parts/index_bitmaps.h"

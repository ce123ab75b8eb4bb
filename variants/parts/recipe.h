/*
 * The choices that make one boundary-tag allocator differ from the next. A variant defines RECIPE
 * and then includes one index_*.h. Zero in every field gives the textbook allocator; the compiler
 * folds the constants, so a choice not taken costs nothing.
 */
#ifndef PARTS_RECIPE_H
#define PARTS_RECIPE_H

#include <stdbool.h>

/* Which hole a walk takes. The tree and the bitmaps do not walk, and ignore this. */
typedef enum { FIT_FIRST, FIT_NEXT, FIT_BEST, FIT_WORST, FIT_GOOD } fit_policy;

typedef struct {
    fit_policy fit;
    bool address_order;   /* lists are sorted by address, not newest first */
    bool resize_in_place; /* realloc shrinks in place, and grows into a hole after the block */
    bool no_used_footer;  /* only holes have footers */
    bool defer_merging;   /* holes merge when a search fails, not when they are freed */
    bool guard;           /* a magic number in each header catches bad frees */
    bool clear_payloads;  /* a block holds zeros wherever its owner has not written */
} recipe;

#endif

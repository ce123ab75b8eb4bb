/* Finds the sources that are nearly the same. docs/copies.md says what the figure means. */
#ifndef GRADE_SIMILARITY_H
#define GRADE_SIMILARITY_H

#include "driver/base/text.h"

enum { SIMILARITY_MAX_TOKENS = 50000 };

typedef struct {
    size_t a, b; /* places among the sources; a < b */
    double similarity;
} similar_pair;

typedef enum {
    COMPARED_WHOLE,
    COMPARED_IN_PART, /* as far as SIMILARITY_MAX_TOKENS */
    COMPARED_NOTHING, /* too little is left once the given and the common code are set aside */
} compared_extent;

/* The caller frees both arrays. */
typedef struct {
    similar_pair *pairs; /* most alike first */
    size_t count;
    compared_extent *extents; /* one for each source */
} similarity_report;

/* `given` is the code that everyone was handed, which counts for nothing. */
similarity_report similarity_find(const text_list *sources, const char *given);

#endif

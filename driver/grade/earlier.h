/* The class that OUT already holds, and how a download joins it. */
#ifndef GRADE_EARLIER_H
#define GRADE_EARLIER_H

#include "driver/grade/outputs.h"
#include "driver/grade/store.h"

/* {0} is an OUT with no results. */
typedef struct {
    roster roster;
    double *grades; /* one for each student */
    char *terms;    /* NULL if the results do not say */
    bool has_hidden;
} earlier_class;

/* False if the text is not a results.json. */
bool earlier_parse(const char *text, size_t length, earlier_class *earlier);
void earlier_free(earlier_class *earlier);

/*
 * Settles, for each student in both, whose work counts, and takes the losers out of `now`. Moves
 * the earlier students who stay into the roster that it returns. It is fatal if those were graded
 * on other terms than `graded` and `suite` give.
 */
roster earlier_reconcile(earlier_class *earlier, roster *now, const graded_class *graded,
                         const trace_suite *suite, const grade_store *store, const char *out);

#endif

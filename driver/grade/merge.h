/* How a download joins the class that OUT already holds. No row is lost, or replaced on a guess. */
#ifndef GRADE_MERGE_H
#define GRADE_MERGE_H

#include "driver/grade/out_folder.h"
#include "driver/grade/store.h"

typedef struct {
    out_folder *outputs;
    const grade_store *store;
    const graded_class *graded;
    const trace_suite *suite;
    const text_list *dropped; /* the names of rows that staff want out */
} merge_plan;

/*
 * Settles whose work counts, takes the losers out of `now`, and names the rest. Lists in `outputs`
 * the earlier rows that are displaced, and moves those that stay into the roster that it returns.
 * It is fatal if those were graded on other terms.
 */
roster merge_download(const merge_plan *plan, roster *now);

#endif

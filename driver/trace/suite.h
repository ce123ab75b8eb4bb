/* The traces of one run. */
#ifndef TRACE_SUITE_H
#define TRACE_SUITE_H

#include "driver/base/text.h"
#include "driver/course/course.h"
#include "driver/trace/trace.h"

/* A folder with this file has just the traces that it names, one on each line. */
#define SUITE_LIST "scored.list"

typedef struct {
    trace *traces; /* each with the weight that the course gives it */
    size_t count;
    char *folder; /* ends in a slash; NULL if the traces were named one by one */
} trace_suite;

/*
 * Loads `files`, or if there are none, the traces of `folder` (NULL: TRACEDIR). A trace that is
 * wrong, or that no allocator could fit into the course's heap, is fatal.
 */
trace_suite suite_load(const text_list *files, const char *folder, const course *c);
void suite_free(trace_suite *suite);

#endif

/* The class that OUT already holds. */
#ifndef GRADE_EARLIER_H
#define GRADE_EARLIER_H

#include "driver/grade/student.h"

/* {0} is an OUT with no results. */
typedef struct {
    roster roster;
    double *grades; /* one for each student */
    char *terms;    /* NULL if the results do not say */
    char *marks;    /* the path of the staff's file; NULL if there was none */
    bool has_hidden;
} earlier_class;

/* False if the text is not a results.json. */
bool earlier_parse(const char *text, size_t length, earlier_class *earlier);
void earlier_free(earlier_class *earlier);

#endif

/* What a submission may not do. Each test returns NULL, or an allocated account of the breach. */
#ifndef SUBJECT_RULES_H
#define SUBJECT_RULES_H

#include "driver/course/course.h"
#include "driver/subject/object.h"
#include "driver/subject/source.h"

/* Whether it could interfere with the runner, whose facts are `runner`. Never waived. */
char *rules_protect_runner(const object_facts *object, const object_facts *runner);

/* The course's rules. A breach that only costs points sets *penalty as well. */
char *rules_of_course(const course *c, const source_facts *source, const object_facts *object,
                      bool strict, double *penalty);

/* The --course that the source seems written for, if that is not `c`; otherwise NULL. */
const char *rules_better_course(const course *c, const source_facts *source);

#endif

/* Who handed in each folder of a Gradescope export. */
#ifndef GRADE_GRADESCOPE_H
#define GRADE_GRADESCOPE_H

#include <stddef.h>

#include "driver/result/rubric_score.h"

#define GRADESCOPE_METADATA "submission_metadata.yml"

/* Any of its strings may be NULL. */
typedef struct {
    char *name, *sid, *email;
} submitter;

typedef struct {
    submitter *people;
    size_t count;
} submitter_list;

/* The text of the folder's metadata, allocated; NULL if it has none. Errors are fatal. */
char *gradescope_metadata(const char *folder);

/* Those that the metadata lists for the folder called `name`. */
submitter_list gradescope_submitters(const char *metadata, const char *name);
arrival gradescope_arrival(const char *metadata, const char *name);

/*
 * From the submission_metadata.json beside a job's folder: when the work came, and an extension if
 * its submitters have a due date of their own.
 */
arrival gradescope_job_arrival(const char *folder, const rubric *rules, staff_figure *extension);

submitter *submitter_list_add(submitter_list *list);
char *submitter_list_names(const submitter_list *list); /* "Gia + Hal", allocated */
void submitter_list_free(submitter_list *list);

#endif

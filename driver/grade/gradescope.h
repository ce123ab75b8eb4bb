/* Who handed in each folder of a Gradescope export. */
#ifndef GRADE_GRADESCOPE_H
#define GRADE_GRADESCOPE_H

#include <stddef.h>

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

submitter *submitter_list_add(submitter_list *list);
char *submitter_list_names(const submitter_list *list); /* "Gia + Hal", allocated */
void submitter_list_free(submitter_list *list);

#endif

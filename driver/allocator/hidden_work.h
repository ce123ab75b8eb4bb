/* Finds what a counted build could do without being charged for it. */
#ifndef ALLOCATOR_HIDDEN_WORK_H
#define ALLOCATOR_HIDDEN_WORK_H

#include "driver/toolchain/compilation.h"

/* Each returns NULL, or a clause such as "mm.c:12 uses assembly", allocated. */
char *hidden_work_in_text(compilation *job, const char *source, const char *preprocessed);
char *hidden_work_in_object(const object_facts *object, const object_facts *runner);

#endif

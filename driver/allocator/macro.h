/* What a macro from the command line does to an allocator, as the preprocessor shows it. */
#ifndef ALLOCATOR_MACRO_H
#define ALLOCATOR_MACRO_H

#include "driver/allocator/build.h"

/* The length of the identifier with which a define, "NAME" or "NAME=VALUE", begins. */
size_t macro_name_length(const char *define);

/* A hash of the code that is compiled with these further defines; 0 if the preprocessor fails. */
uint64_t macro_code_hash(const build_request *request, const text_list *defines);

typedef enum {
    MACRO_MATTERS, /* or nothing could be learned */
    MACRO_UNUSED,
    MACRO_REDEFINED,
    MACRO_IS_DECLARED, /* an enum constant or a variable has its name */
} macro_effect;

/* The define must not be among the allocator's own. */
macro_effect macro_effect_of(const build_request *request, const char *define);

/* Why the macro changes nothing, and what to do. Allocated. */
char *macro_excuse(macro_effect effect, const char *define);

#endif

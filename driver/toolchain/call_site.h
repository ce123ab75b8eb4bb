/* Finds the line that calls a function, from the compiler's assembly and its line directives. */
#ifndef TOOLCHAIN_CALL_SITE_H
#define TOOLCHAIN_CALL_SITE_H

#include "driver/toolchain/compilation.h"

typedef struct {
    char *file;    /* its name without a folder, allocated */
    unsigned line; /* 0 if no call was found */
} call_site;

call_site call_site_find(compilation *job, const char *callee);

#endif

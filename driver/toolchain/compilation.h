/* The compiler at work on one source file: its command, what it may read, and why it failed. */
#ifndef TOOLCHAIN_COMPILATION_H
#define TOOLCHAIN_COMPILATION_H

#include "driver/toolchain/toolchain.h"

typedef struct {
    const toolchain *tools;
    const char *source;
    bool confined;
    const char *link_flags;
    char *scratch;      /* where the compiler works, and outputs appear */
    text_list command;  /* up to its input and output */
    text_list readable; /* all that the compiler may read, if it is confined */
    text_list helpers;  /* the course's helper sources that are to be had */
    char *utf16;        /* the source or a header that it includes, if that is its encoding */
    char *why;          /* after a failure: a line, then any compiler messages */
    char *messages;     /* after a success: what the compiler printed */
} compilation;

/* The caller gives it a command and link flags, and adds what else it may read. */
compilation compilation_begin(const toolchain *tools, const char *source, bool confined);
void compilation_end(compilation *job);

/* Covers all that decides what is built, but for the text of the sources. */
uint64_t compilation_key(const compilation *job);

/* Each returns false, with `why` set, if the compiler fails. A .i in `scratch` is preprocessed. */
bool compilation_run(compilation *job, const char *options, const text_list *sources);
bool compilation_link(compilation *job); /* "mm.o" with the runner, into "runner" */

/* The text of one source after `options`, such as -E. Allocated; NULL if the compiler fails. */
char *compilation_text(compilation *job, const char *options, const char *source, size_t *length);

#endif

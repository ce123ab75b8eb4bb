/* An allocator made ready to run: its program, and what the rules say of it. */
#ifndef ALLOCATOR_BUILD_H
#define ALLOCATOR_BUILD_H

#include "driver/allocator/allocator.h"
#include "driver/allocator/own_checker.h"
#include "driver/allocator/rules.h"
#include "driver/toolchain/compilation.h"

typedef enum {
    BUILD_SCORED,
    BUILD_DEBUG,   /* unoptimized, for exact source lines and for gdb */
    BUILD_LINKED,  /* the copy of mm.c that make put in the driver, where tools can see it */
    BUILD_TRACED,  /* BUILD_DEBUG, but it tells the runner all that it does */
    BUILD_COUNTED, /* BUILD_SCORED, likewise */
} build_mode;

static inline bool build_is_instrumented(build_mode mode)
{
    return mode == BUILD_TRACED || mode == BUILD_COUNTED;
}

typedef struct {
    const allocator *allocator;
    const course *course;
    unsigned bits;
    build_mode mode;
    bool strict;        /* apply the course's rules even if its own grader does not */
    bool with_checkers; /* find its own heap checkers, and make even static ones callable */
} build_request;

typedef enum {
    BUILD_DONE, /* though it may have a breach */
    BUILD_FAILED,
    BUILD_UNSAFE,     /* its breach is such that it must not be run */
    BUILD_IMPOSSIBLE, /* the machine's fault, not the allocator's */
} build_status;

typedef struct {
    build_request request;
    build_status status;
    char *why; /* if it failed or was impossible: a line, then any compiler messages */
    const allocator_interface *interface;
    const toolchain *tools;
    char *executable;
    uint32_t setup_flags;
    bool lacks[CALL_KINDS]; /* which matters only to a trace that calls the function */
    bool has_calloc;        /* under an interface that asks for one */
    own_checker checkers[OWN_CHECKER_COUNT]; /* if the request is with_checkers */
    bool exposes_checkers;                   /* it is built from text in which none is static */
    rule_breach breach;
    char *hidden_work; /* of a counted build: what would escape the count; or NULL */
    bool breaks_stock_rules;
    bool has_started; /* a runner of it has, so a later one that cannot is not its fault */
} build;

build build_make(const build_request *request);
void build_free(build *b);

/* Whether BUILD_LINKED would give the request's allocator as it is now, with these settings. */
bool build_can_link(const build_request *request);

/* What Landlock must let a program that handles the build read. Empty if nothing is confined. */
text_list build_readable(const build *b);

/* The command that compiles the request's source, and all that it may read. In recipe.c. */
compilation build_recipe(const build_request *request);

/*
 * A line's text, allocated; or NULL. A #line directive can name any file, so a report quotes only
 * those that the author may read.
 */
char *build_quote_line(const build_request *request, const char *path, unsigned line);

#endif

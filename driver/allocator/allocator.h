/* An allocator to be judged: the linked-in mm.c, a source file, or a peer such as libc. */
#ifndef ALLOCATOR_ALLOCATOR_H
#define ALLOCATOR_ALLOCATOR_H

#include "driver/allocator/peer.h"
#include "driver/allocator/source.h"
#include "driver/course/course.h"
#include "driver/toolchain/toolchain.h"

typedef enum { SUBJECT_LINKED, SUBJECT_SOURCE, SUBJECT_PEER } subject_kind;

typedef struct {
    subject_kind kind;
    char *name;   /* as results show it */
    char *choice; /* what --allocator would take; NULL for mm.c */
    char *source; /* absolute; NULL for a peer, or if the linked-in mm.c has since changed */
    bool own;     /* one of the lab's: always the classic interface, and never confined */
    bool is_variant;
    const peer *peer;
    source_facts facts;

    /* Set by subject_build. */
    unsigned bits;
    char *executable;
    const toolchain *tools;
    bool confined;
    uint32_t setup_flags;
    double penalty;                 /* points lost by a rule */
    char *remark;                   /* and the reason */
    char *breach;                   /* a rule that it breaks, at the cost of every point; or NULL */
    char *breach_source;            /* "mm.c:9", or NULL */
    bool lacks_free, lacks_realloc; /* which matters only to a trace that calls them */

    bool has_started; /* a runner of this build has, so a later one that cannot is not its fault */
    bool optional;    /* if the machine cannot start this build, the run can go on without it */
} subject;

/* `choice` is NULL for mm.c, or a variant, a source file or a peer. A wrong one is fatal. */
subject subject_named(const char *choice);

/* A file that is someone else's wherever it lies. If it cannot be read, it fails to build. */
subject subject_submitted(const char *path, const char *name);

/* The same allocator, not yet built, and to be built from its source even if it is linked in. */
subject subject_rebuildable(const subject *s);
void subject_free(subject *s);

text_list subject_variant_names(void);

typedef struct {
    const course *course;
    unsigned bits;
    bool strict;      /* apply the course's rules even if its own grader does not */
    bool trust;       /* no confinement and no rules */
    bool unoptimized; /* for exact source lines */
} build_request;

typedef enum {
    BUILD_DONE, /* though it may have a breach */
    BUILD_FAILED,
    BUILD_UNSAFE,       /* its breach is such that it must not be run */
    BUILD_NO_TOOLCHAIN, /* not the allocator's fault */
} build_status;

/* Whether the code in the driver itself will do for these settings. `bits` 0 means any. */
bool subject_runs_linked(const subject *s, const course *c, unsigned bits);

/* If it or the toolchain fails, sets *why: a line, then any compiler messages. Allocated. */
build_status subject_build(subject *s, const build_request *request, char **why);

/* What the kernel lacks for confinement, such as "Landlock"; NULL if nothing. */
const char *subject_missing_confinement(void);

#endif

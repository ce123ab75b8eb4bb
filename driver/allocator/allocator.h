/* An allocator to be judged: where it comes from, and how far it is trusted. Neither changes. */
#ifndef ALLOCATOR_ALLOCATOR_H
#define ALLOCATOR_ALLOCATOR_H

#include "driver/allocator/peer.h"
#include "driver/allocator/source.h"

typedef enum {
    ORIGIN_LAB, /* the mm.c beside the driver's sources */
    ORIGIN_VARIANT,
    ORIGIN_FILE, /* any other source file */
    ORIGIN_PEER,
} allocator_origin;

typedef enum {
    TRUST_NONE,
    TRUST_FILES, /* judged as a stranger's is, but the compiler may read any file */
    TRUST_FULL,  /* no confinement and no rules */
} allocator_trust;

typedef struct {
    allocator_origin origin;
    allocator_trust trust;
    char *name;   /* as results show it */
    char *choice; /* what --allocator would take; NULL for the default */
    char *source; /* absolute; NULL for a peer, or a file that is not there */
    peer *peer;
    source_facts facts;
    text_list defines;         /* "NAME" or "NAME=VALUE" */
    text_list include_folders; /* real paths, searched before the lab's */
    text_list swept;           /* those of the defines that a sweep gave it */
    char *swept_file;          /* its name without them */
    text_list remarks;         /* for the notes of its result */
} allocator;

/*
 * `choice` is NULL for mm.c, or a variant, a source file, REV:FILE, a peer or a library. A wrong
 * one is fatal.
 */
allocator allocator_named(const char *choice, bool trusted);
allocator allocator_with_headers(const char *choice, bool trusted,
                                 const text_list *include_folders);

/* A file that is someone else's wherever it lies. If it cannot be read, it fails to build. */
allocator allocator_submitted(const char *path, const char *name);
allocator allocator_copy(const allocator *a);
void allocator_free(allocator *a);

text_list allocator_variant_names(void);

/* The course's, except that outside a handout the lab's own classic allocators stay classic. */
const allocator_interface *allocator_interface_under(const allocator *a, const course *c);

/* Whether it is built as the course builds a submission. */
bool allocator_is_of_course(const allocator *a, const course *c);

/* For toolchain_get. `a` is NULL for any submission. */
const char *allocator_compiler(const allocator *a, const course *c);

/* The --course that the source seems written for, if that is not `c`; otherwise NULL. */
const char *allocator_better_course(const allocator *a, const course *c);

#endif

/* Allocators that are not checked: the C library's, those in other libraries, and an empty loop. */
#ifndef ALLOCATOR_PEER_H
#define ALLOCATOR_PEER_H

#include "runner/runner.h"

typedef struct {
    char *name;
    char *library;       /* preloaded into a new process; NULL if the driver has it already */
    const char *package; /* NULL for a file that the user named */
    const char *tuning;  /* variables that stop it from giving pages back between replays */
} peer;

extern const peer PEERS[]; /* ends with a NULL name */

/* Each is allocated. The first gives NULL for an unknown name; the second takes a real path. */
peer *peer_named(const char *name);
peer *peer_in_file(const char *path);
peer *peer_copy(const peer *p);
void peer_free(peer *p);

/* Whether a file is meant as a shared library, by its name or its first bytes. */
bool peer_looks_like_library(const char *path);

bool peer_is_libc(const peer *p);
bool peer_is_empty(const peer *p);

/* A peer's runner gives these in place of a team. Either may be "". */
enum { PEER_FILE, PEER_VERSION };

/* The functions of a peer that has no library, for the bare loop. */
runner_allocator peer_allocator(const peer *p);

/*
 * Replaces this process with a runner for the peer, and returns only on failure. `as_program`
 * leaves the peer's settings alone. If the library cannot serve, the runner prints why and ends.
 */
void peer_execute(const peer *p, bool as_program);

/* The other side of that: main calls it first, and it returns if this process is no such runner. */
void peer_serve_if_asked(int argc, char **argv);

#endif

/* Allocators that are only timed: the C library's, others that are installed, and an empty loop. */
#ifndef ALLOCATOR_PEER_H
#define ALLOCATOR_PEER_H

#include "runner/runner.h"

typedef struct {
    const char *name;
    const char *library; /* preloaded into a new process; NULL if the driver has it already */
    const char *package;
    const char *marker; /* a symbol that shows the library was loaded */
    const char *tuning; /* variables that stop it from giving pages back between replays */
} peer;

extern const peer PEERS[]; /* ends with a NULL name */
const peer *peer_named(const char *name);

/* The functions of a peer that has no library. */
runner_allocator peer_allocator(const peer *p);

/* Replaces this process with a runner for a peer that has a library. Returns only on failure. */
void peer_execute(const peer *p);

/* The other side of that: main calls it first, and it returns if this process is no such runner. */
void peer_serve_if_asked(int argc, char **argv);

#endif

/* What the malloc replacement and the recorder share: the calls that follow from the others. */
#ifndef PRELOAD_DERIVED_H
#define PRELOAD_DERIVED_H

#include <stddef.h>

/* Everything else in the two shared objects is hidden. */
#define EXPORTED __attribute__((visibility("default")))

/* Found without a call, as the general model's lookup may itself allocate. */
#define PER_THREAD _Thread_local __attribute__((tls_model("initial-exec")))

/* Each shared object defines this, and derived.c builds on it. `alignment` is a power of two. */
void *allocate_aligned(size_t alignment, size_t size);

#endif

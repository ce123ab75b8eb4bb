/* The system-call allow-lists. A filter binds the process for good; each returns false with errno.
 */
#ifndef RUNNER_SECCOMP_H
#define RUNNER_SECCOMP_H

#include <stdbool.h>
#include <stdint.h>

bool runner_seccomp_available(void);

/* For the driver's child, before it executes a runner: what loading a program takes, no more. */
bool runner_seccomp_load(void);

/* For the runner, before it calls the allocator. Any other call raises SIGSYS. */
bool runner_seccomp_replay(uint32_t setup_flags);

/* For that signal's handler. If libc was only looking for a file of its own, fails the call. */
bool runner_seccomp_excuse(int number, void *context);

#endif

/* What the runner needs beyond POSIX. linux.c confines with seccomp; posix.c does without. */
#ifndef RUNNER_OS_OS_H
#define RUNNER_OS_OS_H

#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

bool runner_can_confine(void);

/*
 * Each binds the process for good, or returns false with errno. The first is for the driver's
 * child, and allows what loading a program takes. The second is for the runner, before it calls the
 * allocator; any other system call then raises SIGSYS.
 */
bool runner_confine_load(void);
bool runner_confine_replay(uint32_t setup_flags);

/* For that signal: the forbidden call's number; or, if libc can do without it, fails the call. */
enum { CALL_NOT_FORBIDDEN = -1, CALL_EXCUSED = -2 };
int runner_forbidden_call(const siginfo_t *info, void *context);

/* Whether the signal is for an access that the processor gave no address for. */
bool runner_fault_lacks_address(const siginfo_t *info);

/* Turns whole pages into zeros that take no memory. */
void runner_forget_pages(void *start, size_t size);

/* Moves the process's real break up, or failing that makes some other system call; and back. */
void runner_raise_break(size_t increment);
void runner_lower_break(void);
void runner_prepare_break(void); /* before each turn of replays that will move it */

#endif

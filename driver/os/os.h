/* What the driver needs beyond POSIX. A port to another system rewrites linux.c and landlock.c. */
#ifndef OS_OS_H
#define OS_OS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* The running executable's absolute path. */
const char *os_executable(void);

/* A descriptor for `size` zero bytes of memory that cannot be resized. */
int os_shared_memory(size_t size);

bool os_debugger_attached(void);
bool os_under_valgrind(void);
unsigned os_core_count(void);
uint64_t os_resident_bytes(pid_t process);

/* A process that waits for a core, or for a disk, is running. */
typedef enum { PROCESS_RUNNING, PROCESS_ASLEEP, PROCESS_STOPPED } process_state;
process_state os_process_state(pid_t process);

/* fork, where the child is killed if its parent dies. Flushes stdio first; failure is fatal. */
pid_t os_fork(void);

/* Whether a process of this group is on a core, or waiting for one. */
bool os_group_is_running(pid_t group);

/* Closes every descriptor from `first` up. */
void os_close_from(int first);

/* Whether the kernel has Landlock. */
bool os_can_limit_files(void);

/* From now on, behave as if it had not. */
void os_forgo_file_limits(void);

/*
 * From now on this process and its children can only read and run `readable`, and write beneath
 * `writable`. Both end with NULL; paths that do not exist are passed over.
 */
bool os_limit_files(char *const *readable, char *const *writable);

/* On some filesystems those limits refuse what they were told to allow. The first such, or NULL. */
const char *os_wrongly_refused(char *const *readable);

#endif

/* What differs between systems. The Makefile picks the back end: linux/ or posix/. */
#ifndef OS_OS_H
#define OS_OS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "preload/ring.h"

/* main calls the first with argv[0]; the second is then the executable's real path. */
void os_begin(const char *started_as);
const char *os_executable(void);

bool os_debugger_attached(void);
bool os_under_valgrind(void);

/* fork, where the child is killed if its parent dies. Flushes stdio first; failure is fatal. */
pid_t os_fork(void);

/* ---- Each back end has its own. The first three only serve those above. ---- */

char *os_find_executable(const char *started_as); /* allocated, or NULL */
char *os_tracer_name(void);                       /* the same */
void os_die_with_parent(void);

/* A descriptor for `size` zero bytes of memory. */
int os_shared_memory(size_t size);

unsigned os_core_count(void);
uint64_t os_resident_bytes(pid_t process); /* 0 if it is not known */

typedef struct {
    uint64_t *starts; /* in rising order */
    size_t count;
} page_list;

/*
 * Counts the memory that a runner has made its own, page by page: neither files nor what it shares
 * with the driver. `pages`, unless NULL, gets them added. False if the system does not tell.
 */
bool os_weigh(pid_t process, uint64_t *bytes, page_list *pages);

/* From now on, this process and the programs that it becomes get no transparent huge pages. */
void os_forgo_huge_pages(void);

typedef struct {
    double cpu;  /* seconds so far */
    bool asleep; /* or stopped; waiting for a core or a disk is neither */
} process_usage;

void os_update_usage(pid_t process, process_usage *usage);
void os_update_cpu(pid_t process, process_usage *usage); /* the part that the back ends share */

/* Whether a process of this group is known to be on a core, or waiting for one. */
bool os_group_is_running(pid_t group);

/* Closes every descriptor from `first` up. */
enum { OS_MOST_DESCRIPTORS = 1024 };
void os_close_from(int first);

/*
 * Runs a program with the recorder in it, and returns its wait status. `take` gets each event, and
 * returns whether it wants more.
 */
typedef bool record_sink(void *context, const ring_event *event);
int os_record(char *const *argv, const char *scratch, record_sink *take, void *context);

/* Why code cannot be fully confined, such as "this kernel lacks Landlock"; NULL if it can. */
const char *os_missing_confinement(void);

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

/* The back end for any system but Linux. It confines nothing, and cannot record. */
#include "driver/os/os.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "driver/base/fatal.h"
#include "driver/base/text.h"
#include "driver/os/tool.h"

char *os_find_executable(const char *started_as)
{
    return tool_find(started_as);
}

int os_shared_memory(size_t size)
{
    FILE *file = tmpfile();
    int fd = file ? fcntl(fileno(file), F_DUPFD_CLOEXEC, 0) : -1;
    if (fd < 0 || ftruncate(fd, (off_t)size) != 0)
        fatal_errno("cannot make %s of shared memory", text_size(size).text);
    fclose(file);
    return fd;
}

/* A debugger is the parent of what it starts. */
char *os_tracer_name(void)
{
    char *parent = text_format("%ld", (long)getppid());
    char *const words[] = {"ps", "-o", "comm=", "-p", parent, NULL};
    char *name = tool_run(&(tool_call){words, NULL, NULL}).output;
    free(parent);
    return name;
}

unsigned os_core_count(void)
{
    long count = sysconf(_SC_NPROCESSORS_ONLN);
    return count > 0 ? (unsigned)count : 1;
}

/* With no way to tell sleeping from waiting for a core, one that gets no CPU time is asleep. */
void os_update_usage(pid_t process, process_usage *usage)
{
    double before = usage->cpu;
    os_update_cpu(process, usage);
    usage->asleep = usage->cpu == before;
}

uint64_t os_resident_bytes(pid_t process)
{
    (void)process;
    return 0;
}

void os_die_with_parent(void)
{
    /* The clean-up process kills runners and tools instead. */
}

bool os_weigh(pid_t process, uint64_t *bytes, page_list *pages)
{
    (void)process, (void)pages;
    *bytes = 0;
    return false;
}

void os_forgo_huge_pages(void)
{
    /* No memory is weighed here. */
}

bool os_group_is_running(pid_t group)
{
    (void)group;
    return false;
}

void os_close_from(int first)
{
    for (int fd = first; fd < OS_MOST_DESCRIPTORS; fd++)
        close(fd);
}

const char *os_missing_confinement(void)
{
    return "this build of mdriver is plain POSIX, and lacks Linux's Landlock and seccomp";
}

bool os_can_limit_files(void)
{
    return false;
}

void os_forgo_file_limits(void)
{
    /* There are none. */
}

bool os_limit_files(char *const *readable, char *const *writable)
{
    (void)readable, (void)writable;
    errno = ENOSYS;
    return false;
}

const char *os_wrongly_refused(char *const *readable)
{
    (void)readable;
    return NULL;
}

int os_record(char *const *argv, const char *scratch, record_sink *take, void *context)
{
    (void)scratch, (void)take, (void)context;
    fatal("cannot record %s: that needs Linux, and this build of mdriver is plain POSIX", argv[0]);
}

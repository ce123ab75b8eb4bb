#include "driver/os/os.h"

#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "driver/base/fatal.h"
#include "driver/base/files.h"
#include "driver/base/text.h"

/* The same on every architecture, and missing from older headers. */
enum { CALL_CLOSE_RANGE = 436 };

char *os_find_executable(const char *started_as)
{
    (void)started_as;
    return text_copy("/proc/self/exe");
}

int os_shared_memory(size_t size)
{
    int fd = memfd_create("mdriver", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (fd < 0 || ftruncate(fd, (off_t)size) != 0)
        fatal_errno("cannot make %s of shared memory", text_size(size).text);
    fcntl(fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW);
    return fd;
}

static char *read_process_file(long process, const char *name)
{
    char *path = text_format("/proc/%ld/%s", process, name);
    char *content = file_read(path, 65536, NULL);
    free(path);
    return content;
}

static long status_field(long process, const char *label)
{
    char *status = read_process_file(process, "status");
    const char *field = status ? strstr(status, label) : NULL;
    long value = field ? strtol(field + strlen(label), NULL, 10) : 0;
    free(status);
    return value;
}

char *os_tracer_name(void)
{
    return read_process_file(status_field(getpid(), "\nTracerPid:"), "comm");
}

unsigned os_core_count(void)
{
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (unsigned)CPU_COUNT(&allowed) : 1;
}

uint64_t os_resident_bytes(pid_t process)
{
    return (uint64_t)status_field(process, "\nVmRSS:") * 1024;
}

bool os_group_is_running(pid_t group)
{
    text_list names;
    folder_list("/proc", &names);
    bool running = false;
    for (size_t i = 0; i < names.count && !running; i++) {
        uint64_t process;
        if (!text_to_count(names.items[i], &process) || getpgid((pid_t)process) != group)
            continue;
        char *status = read_process_file((long)process, "status");
        running = status && strstr(status, "\nState:\tR");
        free(status);
    }
    text_list_free(&names);
    return running;
}

void os_update_usage(pid_t process, process_usage *usage)
{
    os_update_cpu(process, usage);
    char *fields = read_process_file(process, "stat");
    const char *name_end = fields ? strrchr(fields, ')') : NULL;
    usage->asleep = !name_end || text_starts(name_end, ") S") || text_starts(name_end, ") T");
    free(fields);
}

void os_die_with_parent(void)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

void os_close_from(int first)
{
    if (syscall(CALL_CLOSE_RANGE, first, ~0U, 0) != 0)
        for (int fd = first; fd < OS_MOST_DESCRIPTORS; fd++)
            close(fd);
}

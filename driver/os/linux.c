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

const char *os_executable(void)
{
    static char *path;
    if (!path && !(path = realpath("/proc/self/exe", NULL)))
        fatal_errno("cannot find the driver's own executable");
    return path;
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

bool os_debugger_attached(void)
{
    /* strace and its like attach too, but follow children and stop at nothing. */
    char *tracer = read_process_file(status_field(getpid(), "\nTracerPid:"), "comm");
    bool attached = tracer && (strstr(tracer, "gdb") || strstr(tracer, "lldb"));
    free(tracer);
    return attached;
}

bool os_under_valgrind(void)
{
    const char *preloaded = getenv("LD_PRELOAD");
    return preloaded && strstr(preloaded, "vgpreload");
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

process_state os_process_state(pid_t process)
{
    char *fields = read_process_file(process, "stat");
    const char *name_end = fields ? strrchr(fields, ')') : NULL;
    process_state state = !name_end || text_starts(name_end, ") S") ? PROCESS_ASLEEP
                          : text_starts(name_end, ") T")            ? PROCESS_STOPPED
                                                                    : PROCESS_RUNNING;
    free(fields);
    return state;
}

pid_t os_fork(void)
{
    fflush(NULL);
    pid_t parent = getpid(), child = fork();
    if (child < 0)
        fatal_errno("cannot start a process");
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        if (getppid() != parent)
            _exit(STATUS_FAULT);
    }
    return child;
}

void os_close_from(int first)
{
    if (syscall(CALL_CLOSE_RANGE, first, ~0U, 0) != 0)
        for (int fd = first; fd < 1024; fd++)
            close(fd);
}

/* What is the same on every back end. */
#include "driver/os/os.h"

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#ifdef __APPLE__
#include <libproc.h>
#include <mach/mach_time.h>
#endif

#include "driver/base/fatal.h"

#ifdef __APPLE__
static const char UTF8_LOCALE[] = "UTF-8";
#else
static const char UTF8_LOCALE[] = "C.UTF-8";
#endif

static char *executable;

void os_begin(const char *started_as)
{
    setlocale(LC_CTYPE, UTF8_LOCALE);
    char *found = os_find_executable(started_as);
    if (!found || !(executable = realpath(found, NULL)))
        fatal("cannot find the driver's own executable");
    free(found);
}

const char *os_executable(void)
{
    return executable;
}

/* strace and its like attach too, but follow children and stop at nothing. */
bool os_debugger_attached(void)
{
    char *name = os_tracer_name();
    bool attached =
        name && (strstr(name, "gdb") || strstr(name, "lldb") || strstr(name, "debugserver"));
    free(name);
    return attached;
}

bool os_under_valgrind(void)
{
    const char *preloaded = getenv("LD_PRELOAD");
    return preloaded && strstr(preloaded, "vgpreload");
}

void os_update_cpu(pid_t process, process_usage *usage)
{
#ifdef __APPLE__
    struct proc_taskinfo task;
    mach_timebase_info_data_t unit;
    if (proc_pidinfo(process, PROC_PIDTASKINFO, 0, &task, sizeof task) > 0 &&
        mach_timebase_info(&unit) == KERN_SUCCESS)
        usage->cpu =
            (double)(task.pti_total_user + task.pti_total_system) * 1e-9 * unit.numer / unit.denom;
#else
    clockid_t clock;
    struct timespec used;
    if (clock_getcpuclockid(process, &clock) == 0 && clock_gettime(clock, &used) == 0)
        usage->cpu = (double)used.tv_sec + (double)used.tv_nsec * 1e-9;
#endif
}

pid_t os_fork(void)
{
    fflush(NULL);
    pid_t parent = getpid(), child = fork();
    if (child < 0)
        fatal_errno("cannot start a process");
    if (child == 0) {
        os_die_with_parent();
        if (getppid() != parent)
            _exit(STATUS_FAULT);
    }
    return child;
}

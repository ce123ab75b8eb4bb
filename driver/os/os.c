/* What is the same on every back end. */
#include "driver/os/os.h"

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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

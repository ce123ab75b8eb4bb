#include "driver/os/tool.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "driver/base/cleanup.h"
#include "driver/base/files.h"
#include "driver/os/os.h"

enum { KEPT_OUTPUT = 256 * 1024, TICK_MS = 250 };

double tool_clock(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

void tool_limit(unsigned char resource, uint64_t limit)
{
    struct rlimit current;
    if (getrlimit(resource, &current) == 0 && limit < current.rlim_cur)
        setrlimit(resource, &(struct rlimit){(rlim_t)limit, (rlim_t)limit});
}

/* Keeps the program's own name, which a compiler wrapper reads, but not a relative folder. */
static char *runnable(const char *folder, const char *name)
{
    char *absolute = realpath(folder, NULL);
    char *path = absolute ? path_join(absolute, name) : NULL;
    free(absolute);
    if (path && path_is_file(path) && access(path, X_OK) == 0)
        return path;
    free(path);
    return NULL;
}

char *tool_find(const char *name)
{
    const char *search = getenv("PATH");
    char *folders = strchr(name, '/') ? path_folder(name) : text_copy(search ? search : "/usr/bin");
    char *found = NULL;
    for (char *rest = folders, *folder; !found && (folder = strsep(&rest, ":"));)
        found = runnable(*folder ? folder : ".", path_name(name));
    free(folders);
    return found;
}

static _Noreturn void become_tool(const tool_call *call, int output_fd)
{
    setpgid(0, 0);
    dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
    dup2(output_fd, STDOUT_FILENO);
    dup2(output_fd, STDERR_FILENO);
    os_close_from(STDERR_FILENO + 1);
    setenv("LC_ALL", "C", 1);         /* the driver reads some of its messages */
    setenv("CCACHE_DISABLE", "1", 1); /* its store is out of reach, and holds others' code */
    bool ready =
        !call->scratch || (chdir(call->scratch) == 0 && !setenv("TMPDIR", call->scratch, 1));
    if (ready && call->readable)
        ready =
            os_limit_files(call->readable, (char *[]){(char *)call->scratch, "/dev/null", NULL});
    tool_limit(RLIMIT_CORE, 0);
    tool_limit(RLIMIT_CPU, TOOL_CPU_SECONDS);
    tool_limit(RLIMIT_FSIZE, (uint64_t)TOOL_FILE_MB << 20);
    tool_limit(RLIMIT_AS, (uint64_t)TOOL_MEMORY_MB << 20);
    if (ready)
        execvp(call->argv[0], call->argv);
    dprintf(STDERR_FILENO, "error: cannot run %s: %s\n", call->argv[0], strerror(errno));
    _exit(127);
}

/* Reads until every writer has gone. Returns false if the group was blocked for too long first. */
static bool collect(int fd, pid_t group, FILE *out, size_t kept, uint64_t most, uint64_t *printed)
{
    for (size_t blocked_ticks = 0; blocked_ticks * TICK_MS < TOOL_BLOCKED_SECONDS * 1000;) {
        char chunk[16384];
        if (poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, TICK_MS) <= 0) {
            blocked_ticks += !os_group_is_running(group);
            continue;
        }
        ssize_t got = read(fd, chunk, sizeof chunk);
        if (got <= 0)
            return true;
        if (*printed < kept)
            fwrite(chunk, 1, (size_t)got, out);
        if ((*printed += (uint64_t)got) > most)
            kill(-group, SIGKILL);
    }
    return false;
}

tool_outcome tool_run(const tool_call *call)
{
    return tool_run_within(call, KEPT_OUTPUT, UINT64_MAX);
}

tool_outcome tool_run_within(const tool_call *call, size_t kept, uint64_t most)
{
    int ends[2];
    pipe_make(ends);
    pid_t child = os_fork();
    if (child == 0)
        become_tool(call, ends[1]);
    setpgid(child, child);
    close(ends[1]);
    cleanup_add_process(-child);

    text_builder output;
    tool_outcome outcome = {0};
    outcome.timed_out = !collect(ends[0], child, text_begin(&output), kept, most, &outcome.printed);
    outcome.output = text_finish(&output);
    close(ends[0]);

    if (outcome.timed_out)
        kill(-child, SIGKILL);
    siginfo_t end = {0};
    waitid(P_PID, (id_t)child, &end, WEXITED | WNOWAIT); /* a zombie keeps the group's number */
    kill(-child, SIGKILL);
    cleanup_drop_process(-child);
    waitpid(child, NULL, 0);
    outcome.status = end.si_code == CLD_EXITED ? end.si_status : -end.si_status;
    outcome.succeeded = end.si_code == CLD_EXITED && end.si_status == 0;
    return outcome;
}

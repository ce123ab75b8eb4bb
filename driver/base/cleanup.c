#include "driver/base/cleanup.h"

#include <errno.h>
#include <ftw.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "driver/base/fatal.h"
#include "driver/base/files.h"

typedef enum { CHORE_ADD, CHORE_DROP, CHORE_FINISH } chore_action;

/* One pipe write, so that several workers can share the pipe. */
typedef struct {
    chore_action action;
    pid_t process;
    char path[PIPE_BUF - 16];
} chore;

static const int ENDING_SIGNALS[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE};
enum { ENDING_SIGNAL_COUNT = sizeof ENDING_SIGNALS / sizeof *ENDING_SIGNALS };

static pid_t driver, janitor, employer;
static int chores_fd = -1;

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *where)
{
    (void)status, (void)type, (void)where;
    remove(path);
    return 0;
}

void cleanup_remove(const char *path)
{
    nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

static _Noreturn void serve_as_janitor(int fd)
{
    /* Leave the driver's process group, which Ctrl-C and `timeout` signal as a whole. */
    setpgid(0, 0);
    for (int i = 0; i < ENDING_SIGNAL_COUNT; i++)
        signal(ENDING_SIGNALS[i], SIG_IGN);

    chore *list = NULL, next;
    size_t count = 0;
    while (read(fd, &next, sizeof next) == sizeof next && next.action != CHORE_FINISH) {
        if (next.action == CHORE_ADD) {
            list = must_grow(list, count, sizeof *list);
            list[count++] = next;
            continue;
        }
        for (size_t i = count; i-- > 0;)
            if (list[i].process == next.process && strcmp(list[i].path, next.path) == 0)
                list[i] = list[--count];
    }
    for (size_t i = 0; i < count; i++)
        if (list[i].process)
            kill(list[i].process, SIGKILL);
    for (size_t i = 0; i < count; i++)
        if (!list[i].process)
            cleanup_remove(list[i].path);
    _exit(0);
}

static void finish(void)
{
    static const chore FINISH = {.action = CHORE_FINISH};
    if (getpid() != employer)
        return;
    employer = 0;
    if (write(chores_fd, &FINISH, sizeof FINISH) > 0)
        while (waitpid(janitor, NULL, 0) < 0 && errno == EINTR)
            continue;
}

static void finish_and_die(int number)
{
    const char *message = number == SIGPIPE ? "mdriver: stopped, because its output was closed\n"
                                            : "\nmdriver: interrupted\n";
    finish();
    signal(number, SIG_DFL);
    if (getpid() == driver && write(STDERR_FILENO, message, strlen(message)) < 0)
        errno = 0; /* there is nowhere left to say it */
    raise(number);
}

void cleanup_catch_signals(void)
{
    driver = getpid();
    for (int i = 0; i < ENDING_SIGNAL_COUNT; i++) {
        struct sigaction current;
        sigaction(ENDING_SIGNALS[i], NULL, &current);
        if (current.sa_handler == SIG_DFL) /* under nohup, an ignored one stays ignored */
            sigaction(ENDING_SIGNALS[i], &(struct sigaction){.sa_handler = finish_and_die}, NULL);
    }
}

static void hire_janitor(void)
{
    int ends[2];
    pipe_make(ends);
    if ((janitor = fork()) < 0)
        fatal_errno("cannot start a process");
    if (janitor == 0) {
        close(ends[1]);
        serve_as_janitor(ends[0]);
    }
    close(ends[0]);
    chores_fd = ends[1];
    employer = getpid();
    atexit(finish);
}

static void send_chore(chore_action action, pid_t process, const char *path)
{
    chore next = {.action = action, .process = process};
    if (strlen(path) >= sizeof next.path)
        fatal("%s: the path is too long", path);
    memcpy(next.path, path, strlen(path) + 1);
    if (chores_fd < 0)
        hire_janitor();
    if (write(chores_fd, &next, sizeof next) < 0)
        fatal_errno("cannot reach the clean-up process");
}

void cleanup_add_path(const char *path)
{
    send_chore(CHORE_ADD, 0, path);
}

void cleanup_drop_path(const char *path)
{
    send_chore(CHORE_DROP, 0, path);
}

void cleanup_add_process(pid_t process)
{
    send_chore(CHORE_ADD, process, "");
}

void cleanup_drop_process(pid_t process)
{
    send_chore(CHORE_DROP, process, "");
}

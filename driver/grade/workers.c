#include "driver/grade/workers.h"

#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "driver/base/cleanup.h"
#include "driver/base/fatal.h"
#include "driver/base/files.h"
#include "driver/base/progress.h"
#include "driver/base/text.h"
#include "driver/os/os.h"
#include "driver/os/tool.h"

enum { TICK_MS = 200 };
static const double LONGEST_TICK = 1; /* a longer gap is Ctrl-Z, and not the task's time */

typedef struct {
    pid_t process; /* 0 for an idle one */
    size_t task;
    double seconds;
    char said[512];
} worker;

/* Returns the worker's stderr, whose closing also tells that it has ended. */
static int start(const worker_plan *plan, worker *w, size_t task)
{
    int ends[2];
    pipe_make(ends);
    *w = (worker){.task = task};
    if ((w->process = os_fork()) == 0) {
        dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDERR_FILENO);
        progress_clear(); /* so that no escape precedes a complaint */
        dup2(ends[1], STDERR_FILENO);
        plan->work(plan->context, task);
        _exit(STATUS_VALID);
    }
    close(ends[1]);
    return ends[0];
}

/* Returns whether the worker is still there. */
static bool listen_to(worker *w, int fd)
{
    char chunk[sizeof w->said];
    ssize_t got = read(fd, chunk, sizeof chunk - 1);
    if (got > 0)
        snprintf(w->said, sizeof w->said, "%.*s", (int)got, chunk);
    return got > 0;
}

static void finish(const worker_plan *plan, worker *w, bool overdue)
{
    int status = 0;
    if (overdue)
        kill(w->process, SIGKILL);
    waitpid(w->process, &status, 0);
    w->process = 0;
    if (WIFSIGNALED(status))
        snprintf(w->said, sizeof w->said, "the grading process died: %s",
                 strsignal(WTERMSIG(status)));
    const char *words = text_trim(w->said);
    words += text_starts(words, "mdriver: ") ? strlen("mdriver: ") : 0;
    worker_end how = {w->seconds, overdue && status != 0, overdue || status == 0 ? NULL : words};
    plan->ended(plan->context, w->task, &how);
}

void workers_run(const worker_plan *plan)
{
    cleanup_drop_path(""); /* starts the clean-up process, which the workers must share */
    worker *workers = must_calloc(plan->at_once, sizeof *workers);
    struct pollfd *ends = must_calloc(plan->at_once, sizeof *ends);
    for (size_t started = 0, ended = 0; ended < plan->count;) {
        for (unsigned i = 0; i < plan->at_once; i++)
            if (!workers[i].process)
                ends[i] = (struct pollfd){
                    started < plan->count ? start(plan, &workers[i], started++) : -1, POLLIN, 0};
        double before = tool_clock();
        bool news = poll(ends, plan->at_once, TICK_MS) > 0;
        double passed = fmin(tool_clock() - before, LONGEST_TICK);
        for (unsigned i = 0; i < plan->at_once; i++) {
            worker *w = &workers[i];
            if (!w->process)
                continue;
            w->seconds += passed;
            bool gone = news && ends[i].revents && !listen_to(w, ends[i].fd);
            if (gone || plan->overdue(plan->context, w->task, w->seconds)) {
                finish(plan, w, !gone);
                close(ends[i].fd);
                ended++;
            }
        }
    }
    free(ends);
    free(workers);
}

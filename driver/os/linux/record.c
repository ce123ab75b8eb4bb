/* Starts a program with the recorder preloaded, and follows it to its end. */
#include "driver/os/os.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "driver/base/fatal.h"
#include "driver/base/files.h"
#include "driver/os/home.h"

#define RECORDER "libmm-record.so"

static char *find_recorder(void)
{
    /* Built into the same folder as the driver; in the checkout; installed. */
    char *beside = path_folder(os_executable());
    char *places[] = {path_join(beside, RECORDER), home_path("build/" RECORDER),
                      path_join(beside, "../lib/mdriver/" RECORDER)};
    char *found = NULL;
    for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
        found = found ? found : realpath(places[i], NULL);
        free(places[i]);
    }
    if (!found)
        fatal("cannot find build/" RECORDER " in %s; run make there", home_folder());
    free(beside);
    return found;
}

/* The loader splits LD_PRELOAD at spaces and colons, and has no way to quote them. */
static char *preload_list(void)
{
    char *recorder = find_recorder();
    if (strpbrk(recorder, " :$")) {
        int fd = open(recorder, O_RDONLY | O_CLOEXEC);
        if (fd < 0)
            fatal_errno("cannot read %s", recorder);
        free(recorder);
        recorder = text_format("/proc/%ld/fd/%d", (long)getpid(), fd);
    }
    const char *others = getenv("LD_PRELOAD");
    char *list = text_format("%s%s%s", recorder, others ? ":" : "", others ? others : "");
    free(recorder);
    return list;
}

static event_ring *make_ring(const char *path)
{
    int fd = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fd < 0 || (errno = posix_fallocate(fd, 0, sizeof(event_ring))) != 0)
        fatal_errno("cannot write %s", path);
    event_ring *ring = mmap(NULL, sizeof *ring, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (ring == MAP_FAILED)
        fatal_errno("cannot map %s", path);
    close(fd);
    ring->driver = getpid();
    return ring;
}

/* Returns whether there was anything to read. The program could overwrite the ring at any time. */
static bool drain(event_ring *ring, record_sink *take, void *context)
{
    uint32_t first = ring->read, count = ring->written - first;
    for (uint32_t i = 0; i < count && i < RING_EVENTS && !ring->closed; i++) {
        ring_event event = ring->events[(first + i) % RING_EVENTS];
        if (!take(context, &event))
            ring->closed = true;
    }
    ring->read = first + count;
    return count > 0;
}

static int follow(pid_t child, const sigset_t *signals, event_ring *ring, record_sink *take,
                  void *context)
{
    enum { MILLISECOND = 1000 * 1000 };
    int status = 0;
    for (long pause = 0; waitpid(child, &status, WNOHANG) == 0;) {
        pause = drain(ring, take, context) ? MILLISECOND / 4
                                           : pause + (pause < 20 * MILLISECOND) * MILLISECOND;
        siginfo_t sent;
        int number = sigtimedwait(signals, &sent, &(struct timespec){.tv_nsec = pause});

        /* What the terminal sends reaches the command without our help. */
        if (number > 0 && number != SIGCHLD && sent.si_code == SI_USER)
            kill(child, number);
    }
    drain(ring, take, context);
    ring->closed = true; /* the command may have left others running */
    return status;
}

int os_record(char *const *argv, const char *scratch, record_sink *take, void *context)
{
    static const int AWAITED[] = {SIGCHLD, SIGINT, SIGQUIT, SIGTERM, SIGHUP};
    char *preload = preload_list();
    char *ring_path = path_join(scratch, "ring");
    event_ring *ring = make_ring(ring_path);

    sigset_t signals, before;
    sigemptyset(&signals);
    for (size_t i = 0; i < sizeof AWAITED / sizeof *AWAITED; i++)
        sigaddset(&signals, AWAITED[i]);
    sigprocmask(SIG_BLOCK, &signals, &before);

    pid_t child = os_fork();
    if (child == 0) {
        sigprocmask(SIG_SETMASK, &before, NULL);
        if (setenv("LD_PRELOAD", preload, 1) == 0 && setenv(RING_VARIABLE, ring_path, 1) == 0)
            execvp(argv[0], argv);
        ring->exec_error = errno;
        _exit(STATUS_FAULT);
    }
    int status = follow(child, &signals, ring, take, context);
    if ((errno = ring->exec_error) != 0)
        fatal_errno("cannot run %s", argv[0]);
    munmap(ring, sizeof *ring);
    free(ring_path);
    free(preload);
    return status;
}

#include "driver/replay/launch.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "driver/base/fatal.h"
#include "driver/os/os.h"
#include "driver/os/tool.h"
#include "runner/seccomp.h"

/*
 * The same in every run, and high, as the stock driver's is: a pointer cut to 32 bits, or read as
 * a signed int, must go as wrong here as it does there.
 */
static const uint64_t HEAP_AT_64 = UINT64_C(0x5a10000000), HEAP_AT_32 = 0xd0000000;

enum { SPARE_ADDRESS_SPACE_MB = 256, CPU_BACKSTOP_SECONDS = 24 * 3600 };

bool launch_is_built_in(const subject *s)
{
    return s->kind == SUBJECT_LINKED || (s->kind == SUBJECT_PEER && !s->peer->library);
}

static void share_ops(const launch *l, size_t offset)
{
    const char *bytes = (const char *)l->trace->ops;
    for (size_t done = 0, size = l->trace->count * sizeof(trace_op); done < size;) {
        ssize_t written = pwrite(l->shared_fd, bytes + done, size - done, (off_t)(offset + done));
        if (written <= 0)
            fatal_errno("cannot share %s with the runner", l->trace->path);
        done += (size_t)written;
    }
}

launch launch_prepare(const subject *s, const trace *t, const course *c, uint32_t extra_flags)
{
    shared_layout at = shared_layout_for(t->count);
    launch l = {.subject = s, .trace = t, .shared_fd = os_shared_memory(at.end)};
    l.page = mmap(NULL, at.ops, PROT_READ | PROT_WRITE, MAP_SHARED, l.shared_fd, 0);
    if (l.page == MAP_FAILED)
        fatal_errno("cannot map the log for %s", t->path);
    if (!launch_is_built_in(s))
        share_ops(&l, at.ops);

    uint64_t address = c->heap_address ? c->heap_address : HEAP_AT_64;
    bool filtered = s->confined && runner_seccomp_available();
    l.page->setup =
        (runner_setup){.heap_limit = c->heap,
                       .heap_address = s->bits == 32 && address > UINT32_MAX ? HEAP_AT_32 : address,
                       .op_count = t->count,
                       .alignment = (uint32_t)c->alignment,
                       .flags = s->setup_flags | extra_flags | (filtered ? SETUP_CONFINE : 0)};
    l.page->report.op = OP_INIT;
    return l;
}

runner_job launch_job(const launch *l)
{
    const peer *p = l->subject->peer;
    runner_job job =
        runner_job_at(p ? peer_allocator(p) : runner_linked_allocator(), l->page, l->trace->count);
    job.ops = l->trace->ops;
    return job;
}

/* Leaves exactly the descriptors that the protocol names. */
static void arrange_descriptors(const launch *l, int channel_fd, int output_fd)
{
    int wanted[RUNNER_FD_COUNT] = {[STDIN_FILENO] = open("/dev/null", O_RDONLY),
                                   [STDOUT_FILENO] = output_fd,
                                   [STDERR_FILENO] = output_fd,
                                   [RUNNER_CHANNEL_FD] = channel_fd,
                                   [RUNNER_SHARED_FD] = l->shared_fd};
    for (int fd = 0; fd < RUNNER_FD_COUNT; fd++)
        wanted[fd] = fcntl(wanted[fd], F_DUPFD, RUNNER_FD_COUNT);
    for (int fd = 0; fd < RUNNER_FD_COUNT; fd++)
        dup2(wanted[fd], fd);
    os_close_from(RUNNER_FD_COUNT);
}

/* Before the program is loaded, so that none of its code ever runs unconfined. */
static bool confine(const launch *l)
{
    const runner_setup *setup = &l->page->setup;
    text_list readable = {0};
    text_list_add(&readable, l->subject->executable);
    text_list_add_all(&readable, &l->subject->tools->system_paths);
    if (os_can_limit_files() && !os_limit_files(readable.items, NULL))
        return false;
    tool_limit(RLIMIT_CPU, CPU_BACKSTOP_SECONDS);
    tool_limit(RLIMIT_FSIZE, 0);
    tool_limit(RLIMIT_AS, setup->heap_limit + shared_layout_for(setup->op_count).end +
                              ((uint64_t)SPARE_ADDRESS_SPACE_MB << 20));
    return !(setup->flags & SETUP_CONFINE) || runner_seccomp_load();
}

void launch_runner(const launch *l, int channel_fd, int output_fd)
{
    const subject *s = l->subject;
    arrange_descriptors(l, channel_fd, output_fd);
    tool_limit(RLIMIT_CORE, 0);
    tool_limit(RLIMIT_STACK, RUNNER_STACK_BYTES);
    if (launch_is_built_in(s)) {
        runner_job job = launch_job(l);
        runner_serve(&job);
    }
    if (s->peer)
        peer_execute(s->peer);
    else if (!s->confined)
        execv(s->executable, (char *[]){s->executable, NULL});
    else if (confine(l))
        execve(s->executable, (char *[]){s->executable, NULL}, (char *[]){NULL});
    l->page->report.code = errno;
    l->page->report.stop = STOP_NO_START;
    _exit(STATUS_FAULT);
}

void launch_free(launch *l)
{
    munmap(l->page, shared_layout_for(l->trace->count).ops);
    close(l->shared_fd);
}

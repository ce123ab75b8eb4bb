#include "driver/replay/launch.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "driver/base/fatal.h"
#include "driver/os/os.h"
#include "driver/os/tool.h"
#include "runner/os/os.h"

/*
 * The same in every run, and high, as the stock driver's is: a pointer cut to 32 bits, or read as
 * a signed int, must go as wrong here as it does there.
 */
static const uint64_t HEAP_AT_64 = UINT64_C(0x5a10000000), HEAP_AT_32 = 0xd0000000;

enum { SPARE_ADDRESS_SPACE_MB = 256, CPU_BACKSTOP_SECONDS = 24 * 3600 };

bool launch_is_built_in(const build *b)
{
    const peer *p = b->request.allocator->peer;
    return p ? !p->library : b->request.mode == BUILD_LINKED;
}

bool launch_is_confined(const build *b)
{
    return b->request.allocator->trust != TRUST_FULL && !launch_is_built_in(b);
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

launch launch_prepare(const trial *given, uint32_t flags)
{
    const build *b = given->build;
    const trace *t = given->trace;
    const course *c = b->request.course;
    shared_layout at = shared_layout_for(t->count);
    launch l = {.build = b, .trace = t, .shared_fd = os_shared_memory(at.end)};
    l.page = mmap(NULL, at.ops, PROT_READ | PROT_WRITE, MAP_SHARED, l.shared_fd, 0);
    if (l.page == MAP_FAILED)
        fatal_errno("cannot map the log for %s", t->path);
    if (!launch_is_built_in(b) || flags & SETUP_AS_PROGRAM)
        share_ops(&l, at.ops);

    uint64_t address = c->heap_address ? c->heap_address : HEAP_AT_64;
    flags |= launch_is_confined(b) && runner_can_confine() ? SETUP_CONFINE : 0;
    flags |= given->settings->strict || c->stock_rules ? 0 : SETUP_OTHER_MEMORY;
    l.page->setup = (runner_setup){
        .heap_limit = c->heap,
        .heap_address = b->request.bits == 32 && address > UINT32_MAX ? HEAP_AT_32 : address,
        .op_count = t->count,
        .alignment = (uint32_t)c->alignment,
        .flags = b->setup_flags | flags,
        .adapter = b->interface->adapter};
    l.page->report.op = OP_INIT;
    return l;
}

runner_job launch_job(const launch *l)
{
    const peer *p = l->build->request.allocator->peer;
    runner_job job =
        runner_job_at(p ? peer_allocator(p) : runner_adapter(l->build->interface->adapter), l->page,
                      l->trace->count);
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
    text_list readable = build_readable(l->build);
    if (readable.count > 0 && !os_limit_files(readable.items, NULL))
        return false;
    tool_limit(RLIMIT_CPU, CPU_BACKSTOP_SECONDS);
    tool_limit(RLIMIT_FSIZE, 0);
    tool_limit(RLIMIT_AS, setup->heap_limit + shared_layout_for(setup->op_count).end +
                              ((uint64_t)SPARE_ADDRESS_SPACE_MB << 20));
    return !(setup->flags & SETUP_CONFINE) || runner_confine_load();
}

void launch_runner(const launch *l, int channel_fd, int output_fd)
{
    const build *b = l->build;
    arrange_descriptors(l, channel_fd, output_fd);
    tool_limit(RLIMIT_CORE, 0);
    tool_limit(RLIMIT_STACK, RUNNER_STACK_BYTES);
    bool as_program = l->page->setup.flags & SETUP_AS_PROGRAM;
    if (as_program) { /* or a figure would depend on the machine's setting, and on luck */
        os_forgo_huge_pages();
    } else if (launch_is_built_in(b)) {
        runner_job job = launch_job(l);
        runner_serve(&job);
    }
    if (b->request.allocator->peer)
        peer_execute(b->request.allocator->peer, as_program);
    else if (!launch_is_confined(b))
        execv(b->executable, (char *[]){b->executable, NULL});
    else if (confine(l))
        execve(b->executable, (char *[]){b->executable, NULL}, (char *[]){NULL});
    l->page->report.code = errno;
    l->page->report.stop = STOP_NO_START;
    _exit(STATUS_FAULT);
}

void launch_free(launch *l)
{
    munmap(l->page, shared_layout_for(l->trace->count).ops);
    close(l->shared_fd);
}

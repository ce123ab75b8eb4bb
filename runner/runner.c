/* A runner's life: begin, carry out requests, end. */
#include "runner/internal.h"

#include <errno.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "memlib.h"
#include "runner/memlib_hooks.h"

runner_state runner_now;
static sigjmp_buf abandoned;

void runner_stop_with(runner_stop stop)
{
    if (runner_now.report->stop == STOP_RUNNING)
        runner_now.report->stop = stop;
    siglongjmp(abandoned, 1);
}

static bool report_errno(runner_stop stop)
{
    runner_now.report->code = errno;
    runner_now.report->stop = stop;
    return false;
}

void runner_give_up(runner_stop stop)
{
    report_errno(stop);
    runner_stop_with(stop);
}

void runner_init_allocator(void)
{
    runner_now.report->op = OP_INIT;
    memlib_rewind();
    int result;
    if (!runner_now.job.allocator.init(&result)) {
        runner_now.report->code = result;
        runner_stop_with(STOP_INIT_FAILED);
    }
}

uint64_t runner_digest(void)
{
    uint64_t digest = runner_now.report->heap_size;
    for (uint32_t i = 0; i < runner_now.setup.op_count; i++) {
        uint64_t address = runner_now.job.addresses[i];
        uint64_t offset = address ? address - (uintptr_t)runner_now.heap : 1;
        digest = (digest << 7 | digest >> 57) + offset * UINT64_C(0x9e3779b97f4a7c15);
    }
    return digest;
}

void *runner_map(size_t size)
{
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
    return pages == MAP_FAILED ? NULL : pages;
}

runner_job runner_job_at(runner_allocator allocator, void *shared, uint32_t op_count)
{
    runner_page *page = shared;
    shared_layout at = shared_layout_for(op_count);
    char *bytes = shared;
    return (runner_job){allocator,
                        page,
                        (void *)(bytes + at.addresses),
                        (void *)(bytes + at.growths),
                        (void *)(bytes + at.events),
                        (void *)(bytes + at.ops),
                        (void *)(bytes + at.steps),
                        (void *)(bytes + at.sites)};
}

static void copy_team(void)
{
    char *const *team = runner_now.job.allocator.team;
    runner_page *page = runner_now.job.page;
    for (int i = 0; team && i < TEAM_FIELDS; i++)
        snprintf(page->team[i], TEAM_FIELD_SIZE, "%s", team[i] ? team[i] : "");
    page->has_team = team != NULL;
}

bool runner_begin(const runner_job *job)
{
    runner_now =
        (runner_state){.job = *job, .setup = job->page->setup, .report = &job->page->report};
    bool repeats = !runner_set_up(SETUP_AS_PROGRAM);
    if (repeats)
        runner_now.live = calloc(runner_now.setup.op_count / 64 + 1, sizeof *runner_now.live);
    runner_now.image = runner_find_image();
    runner_now.page_size = mem_pagesize();
    if ((repeats && !runner_now.live) || !runner_crash_catch() ||
        (job->allocator.init && !(runner_heap_map() && runner_forget_begin())))
        return report_errno(STOP_NO_HEAP);
    if (runner_set_up(SETUP_CONFINE) && !runner_confine_replay(runner_now.setup.flags))
        return report_errno(STOP_NO_START);
    return true;
}

void runner_execute(const runner_request *request)
{
    runner_now.request = *request;
    *runner_now.report = (runner_report){.op = OP_INIT, .heap_start = (uintptr_t)runner_now.heap};
    if (sigsetjmp(abandoned, 1) == 0) {
        if (runner_now.heap)
            runner_heap_prepare();
        if (request->kind == REQUEST_TIME)
            runner_replay_timed();
        else if (request->kind == REQUEST_CHECK)
            runner_replay_checked();
        else if (request->kind == REQUEST_COUNT || request->kind == REQUEST_PROFILE)
            runner_replay_counted();
        else if (request->kind == REQUEST_WEIGH)
            runner_replay_weighed();
        else
            copy_team();
        runner_now.report->stop = STOP_DONE;
    }
    runner_watch_disarm();
    runner_trace_settle();
    if (runner_now.heap)
        runner_heap_measure();
    fflush(stdout); /* what the allocator printed just before it failed matters most */
}

void runner_end(void)
{
    runner_crash_release();
    memlib_set_hooks((memlib_hooks){0});
    mem_deinit();
    runner_forget_end();
    free(runner_now.live);
    runner_now = (runner_state){0};
}

static bool tell_driver(void)
{
    return runner_set_up(SETUP_DEBUGGED) || write(RUNNER_CHANNEL_FD, "", 1) == 1;
}

void runner_serve(const runner_job *job)
{
    enum { OUTPUT_BUFFER = 1 << 16 };
    char *output = runner_map(OUTPUT_BUFFER); /* an array would be restored after each replay */
    setvbuf(stdout, output, job->page->setup.flags & SETUP_DEBUGGED ? _IOLBF : _IOFBF,
            OUTPUT_BUFFER);
    runner_request request;
    bool fine = runner_begin(job) && tell_driver();
    while (fine && read(RUNNER_CHANNEL_FD, &request, sizeof request) == sizeof request) {
        runner_execute(&request);
        fine = tell_driver() && runner_now.report->stop == STOP_DONE;
    }
    _exit(0);
}

void runner_serve_shared(const runner_allocator *peer)
{
    runner_setup setup;
    if (pread(RUNNER_SHARED_FD, &setup, sizeof setup, 0) != sizeof setup) {
        fputs("This program is one part of mdriver, which starts it.\n", stderr);
        _exit(2);
    }
    shared_layout at = shared_layout_for(setup.op_count);
    char *shared = mmap(NULL, at.end, PROT_READ | PROT_WRITE, MAP_SHARED, RUNNER_SHARED_FD, 0);
    if (shared == MAP_FAILED || mprotect(shared + at.ops, at.end - at.ops, PROT_READ) != 0) {
        perror("cannot map the trace");
        _exit(2);
    }
    close(RUNNER_SHARED_FD);
    runner_job job =
        runner_job_at(peer ? *peer : runner_adapter(setup.adapter), shared, setup.op_count);
    runner_serve(&job);
}

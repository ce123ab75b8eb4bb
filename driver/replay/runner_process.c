#include "driver/replay/runner_process.h"

#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "driver/base/cleanup.h"
#include "driver/base/fatal.h"
#include "driver/base/files.h"
#include "driver/os/os.h"
#include "driver/os/tool.h"

/* Without --timeout: the CPU seconds for one call, plus one for each so many bytes of heap. */
static const double CALL_SECONDS = 1, BYTES_PER_SECOND = 100e6;
static const double SLEEP_ALLOWANCE = 5, GRACE_SECONDS = 0.5, LONGEST_TICK = 0.25;

struct runner_process {
    trial trial;
    launch launch;
    pid_t child; /* 0 once it is gone, or if the runner is in this process */
    bool in_process;
    bool started; /* from here on, the allocator may have run */
    double cpu;   /* the seconds that earlier requests took */
    int channel_fd, output_fd;
};

static void begin_child(runner_process *s)
{
    cleanup_drop_path(""); /* starts the clean-up process, which must not inherit these ends */
    int channel[2], output[2];
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, channel) != 0)
        fatal_errno("cannot make a pipe");
    pipe_make(output);
    s->child = os_fork();
    if (s->child == 0)
        launch_runner(&s->launch, channel[1], output[1]);
    cleanup_add_process(s->child);
    close(channel[1]);
    close(output[1]);
    s->channel_fd = channel[0];
    s->output_fd = output[0];
    fcntl(s->output_fd, F_SETFL, O_NONBLOCK);
}

runner_process *runner_process_open(const trial *t, uint32_t setup_flags)
{
    runner_process *s = must_calloc(1, sizeof *s);
    s->trial = *t;
    s->launch = launch_prepare(t, setup_flags);
    s->in_process = t->settings->no_fork && launch_is_built_in(t->build);
    if (!s->in_process)
        begin_child(s);
    return s;
}

static void set_alarm(double seconds)
{
    struct timeval after = {(time_t)seconds, (suseconds_t)(fmod(seconds, 1) * 1e6)};
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value = after}, NULL);
}

/* A process has room for one runner, and its users take turns, so each request begins it anew. */
static void execute_in_process(runner_process *s, const runner_request *request,
                               runner_reply *reply)
{
    fflush(stdout);
    int saved_stdout = dup(STDOUT_FILENO);
    dup2(STDERR_FILENO, STDOUT_FILENO); /* the allocator's output must not pass for a result */
    runner_job job = launch_job(&s->launch);
    reply->limit_seconds = s->trial.settings->timeout;
    s->started = runner_begin(&job);
    if (s->started) {
        set_alarm(reply->limit_seconds);
        runner_execute(request);
        set_alarm(0);
    }
    runner_end();
    dup2(saved_stdout, STDOUT_FILENO);
    close(saved_stdout);
    if (job.page->report.stop == STOP_SIGNAL && job.page->report.code == SIGALRM)
        reply->limit = FAIL_TIMEOUT;
}

/* An allocator's own time. Waiting for a core is neither part, and so counts against no limit. */
typedef struct {
    double cpu, asleep;
} own_time;

static double total(own_time t)
{
    return t.cpu + t.asleep;
}

static own_time since(own_time now, own_time then)
{
    return (own_time){now.cpu - then.cpu, now.asleep - then.asleep};
}

/* How long a request, and the call it is in, have been running. */
typedef struct {
    double clock;
    own_time now, at_request, at_call;
    uint32_t op;
} stopwatch;

/* One that has replied sleeps only until the driver gets a core. */
static bool awaits_driver(const runner_process *s)
{
    return poll(&(struct pollfd){s->channel_fd, POLLIN, 0}, 1, 0) > 0;
}

/* A runner that someone has stopped is woken at once, so only one that stops itself pays much. */
static void tick(stopwatch *watch, const runner_process *s)
{
    double now = tool_clock(), before = total(watch->now), cpu = watch->now.cpu;
    process_usage usage = {.cpu = cpu};
    os_update_usage(s->child, &usage);
    watch->now.cpu = usage.cpu;
    if (usage.asleep && !awaits_driver(s)) { /* a longer gap is Ctrl-Z */
        watch->now.asleep += fmax(0, fmin(now - watch->clock, LONGEST_TICK) - (usage.cpu - cpu));
        kill(s->child, SIGCONT);
    }
    watch->clock = now;
    uint32_t op = s->launch.page->report.op;
    if (op != watch->op) {
        watch->op = op;
        watch->at_call = watch->now;
    }
    if (s->trial.settings->meter && !s->trial.build->request.allocator->peer)
        *s->trial.settings->meter += total(watch->now) - before;
}

static failure_kind passed_limit(const runner_process *s, const stopwatch *watch,
                                 runner_reply *reply)
{
    const run_settings *settings = s->trial.settings;
    if (reply->printed.total > (uint64_t)REPLAY_OUTPUT_MB << 20)
        return FAIL_OUTPUT;
    uint64_t resident = reply->seconds > LONGEST_TICK ? os_resident_bytes(s->child) : 0;
    if (s->trial.build->request.allocator->trust == TRUST_NONE &&
        resident > ((uint64_t)REPLAY_MEMORY_MB << 20) + 64 * (uint64_t)s->trial.trace->count)
        return FAIL_MEMORY;

    own_time in_call = since(watch->now, watch->at_call);
    reply->asleep = in_call.cpu < in_call.asleep / 100;
    double touched = fmin((double)s->trial.trace->peak_payload, 1e9);
    reply->limit_seconds = s->trial.patience > 0   ? s->trial.patience
                           : settings->timeout > 0 ? INFINITY
                                                   : CALL_SECONDS;
    double call_limit = reply->limit_seconds + touched / BYTES_PER_SECOND;
    if (in_call.cpu > call_limit ||
        total(in_call) > SLEEP_ALLOWANCE * fmax(call_limit, LONGEST_TICK))
        return FAIL_HANG;

    reply->limit_seconds = settings->timeout > 0    ? settings->timeout
                           : settings->check_always ? INFINITY
                                                    : (double)REPLAY_SECONDS;
    if (reply->seconds < reply->limit_seconds)
        return FAIL_NONE;
    return total(in_call) > reply->seconds / 2 ? FAIL_HANG : FAIL_TIMEOUT;
}

/* Returns whether there was any. */
static bool read_output(runner_process *s, printed_text *printed)
{
    char chunk[65536];
    ssize_t got = read(s->output_fd, chunk, sizeof chunk);
    if (got > 0)
        printed_add(printed, chunk, (size_t)got);
    return got > 0;
}

/* Returns whether more are wanted. */
static bool deliver_events(runner_process *s)
{
    const event_listener *listener = s->trial.settings->listener;
    runner_job job = runner_process_job(s);
    uint32_t count = job.page->report.event_count;
    job.page->report.event_count = 0;
    return listener->hear(listener->context, job.events,
                          count < EVENT_CAPACITY ? count : EVENT_CAPACITY);
}

/* Returns true for a reply, and false if the runner has ended or would not stop when asked. */
static bool await_reply(runner_process *s, runner_reply *reply)
{
    stopwatch watch = {.clock = tool_clock(), .op = OP_NONE};
    watch.now.cpu = watch.at_request.cpu = s->cpu;
    struct pollfd ends[] = {{s->channel_fd, POLLIN, 0}, {s->output_fd, POLLIN, 0}};
    int tick_ms = s->trial.patience > 0 ? 5 : 25;
    for (double give_up = INFINITY, next_look = watch.clock + tick_ms * 1e-3;
         reply->seconds < give_up;) {
        poll(ends, 2, tick_ms);
        if (ends[1].revents && !read_output(s, &reply->printed))
            ends[1].fd = -1;
        if (!ends[0].revents && tool_clock() < next_look)
            continue;
        tick(&watch, s);
        next_look = watch.clock + tick_ms * 0.9e-3;
        reply->seconds = total(since(watch.now, watch.at_request));
        reply->seconds_asleep = watch.now.asleep;
        s->cpu = watch.now.cpu;
        char byte = 0;
        if (ends[0].revents && read(s->channel_fd, &byte, 1) != 1)
            return false;
        if (byte == CHANNEL_EVENTS && s->trial.settings->listener) {
            byte = (char)deliver_events(s);
            send(s->channel_fd, &byte, 1, MSG_NOSIGNAL);
            watch.clock = tool_clock();
        } else if (ends[0].revents) {
            if (s->started)
                return true;
            s->started = true;
        }
        if (reply->limit == FAIL_NONE && (reply->limit = passed_limit(s, &watch, reply))) {
            kill(s->child, SIGALRM); /* asks where it is */
            give_up = reply->seconds + GRACE_SECONDS;
        }
    }
    return false;
}

static int end_child(runner_process *s)
{
    int status = 0;
    if (s->child > 0) {
        kill(s->child, SIGKILL);
        cleanup_drop_process(s->child);
        waitpid(s->child, &status, 0);
    }
    s->child = 0;
    return status;
}

static bool is_from_outside(int wait_status)
{
    int number = WIFSIGNALED(wait_status) ? WTERMSIG(wait_status) : WEXITSTATUS(wait_status) - 128;
    return number == SIGKILL || number == SIGTERM || number == SIGINT || number == SIGHUP;
}

static void execute_in_child(runner_process *s, const runner_request *request, runner_reply *reply)
{
    bool confined = launch_is_confined(s->trial.build);
    send(s->channel_fd, request, sizeof *request, MSG_NOSIGNAL);
    if (confined)
        kill(s->child, SIGCONT);
    reply->died = !await_reply(s, reply);
    reply->asleep &= reply->limit != FAIL_NONE;
    if (reply->died || reply->limit || s->launch.page->report.stop != STOP_DONE)
        reply->wait_status = end_child(s);
    else if (confined)
        kill(s->child, SIGSTOP); /* so that it cannot run while another is being timed */
    if (s->trial.settings->listener)
        deliver_events(s);
    reply->killed = reply->died && !reply->limit && s->launch.page->report.stop == STOP_RUNNING &&
                    is_from_outside(reply->wait_status);
    for (int i = 0; i < 32 && read_output(s, &reply->printed); i++)
        continue;
}

static uint32_t at_most(uint32_t value, uint32_t limit)
{
    return value < limit ? value : limit;
}

void runner_process_bring_into_range(const trial *t, runner_report *report)
{
    uint32_t count = t->trace->count;
    uint64_t heap_limit = t->settings->course->heap;
    if (report->op != OP_INIT)
        report->op = at_most(report->op, count);
    report->logged = report->stop == STOP_DONE ? count : at_most(report->logged, count);
    report->growth_count = at_most(report->growth_count, count + 1);
    report->block = at_most(report->block, count - 1);
    report->heap_size = report->heap_size < heap_limit ? report->heap_size : heap_limit;
    report->stack.depth = at_most(report->stack.depth, STACK_DEPTH);
    for (int i = 0; i < WATCH_BYTES; i++)
        report->watched[i].stack.depth = at_most(report->watched[i].stack.depth, STACK_DEPTH);
}

/* One that has never started and gives no reason may have more static data than can be loaded. */
char *runner_process_excuse(const runner_process *s, const runner_reply *reply)
{
    const runner_report *report = &reply->report;
    const build *b = s->trial.build;
    const char *name = b->request.allocator->name;
    if (report->stop == STOP_NO_HEAP)
        return text_format("cannot map a heap of %s at %u bits: %s",
                           text_size(b->request.course->heap).text, b->request.bits,
                           strerror(report->code));
    if (s->started || reply->limit)
        return NULL;
    if (report->stop == STOP_NO_START && !b->has_started && b->request.bits != DRIVER_BITS)
        return text_format("this machine does not run %u-bit programs", b->request.bits);
    if (report->stop == STOP_NO_START)
        return text_format("cannot start the runner for %s: %s", name, strerror(report->code));
    if (!b->has_started)
        return NULL;
    if (WIFSIGNALED(reply->wait_status))
        return text_format("cannot start the runner for %s: %s", name,
                           strsignal(WTERMSIG(reply->wait_status)));
    return text_format("cannot start the runner for %s: it ended with status %d while loading",
                       name, WEXITSTATUS(reply->wait_status));
}

runner_reply runner_process_request(runner_process *s, const runner_request *request)
{
    runner_reply reply = {0};
    if (s->in_process)
        execute_in_process(s, request, &reply);
    else
        execute_in_child(s, request, &reply);
    reply.report = s->launch.page->report;
    runner_process_bring_into_range(&s->trial, &reply.report);
    char *excuse = s->trial.build->has_started ? runner_process_excuse(s, &reply) : NULL;
    if (excuse)
        fatal("%s", excuse); /* it must not cost the allocator its score */
    return reply;
}

runner_job runner_process_job(const runner_process *s)
{
    return runner_job_at((runner_allocator){0}, s->launch.page, s->trial.trace->count);
}

heap_log runner_process_log(const runner_process *s, const runner_report *report)
{
    runner_job job = runner_process_job(s);
    return (heap_log){report->heap_start, report->heap_size, job.addresses,
                      job.growths,        report->logged,    report->growth_count};
}

const runner_page *runner_process_page(const runner_process *s)
{
    return s->launch.page;
}

pid_t runner_process_id(const runner_process *s)
{
    return s->child;
}

void runner_process_close(runner_process *s)
{
    if (!s)
        return;
    end_child(s);
    if (!s->in_process) {
        close(s->channel_fd);
        close(s->output_fd);
    }
    launch_free(&s->launch);
    free(s);
}

void runner_process_hand_over(const trial *t, const runner_request *requests, size_t count)
{
    launch l = launch_prepare(t, SETUP_DEBUGGED);
    int channel[2];
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, channel) != 0 ||
        write(channel[0], requests, count * sizeof *requests) < 0)
        fatal_errno("cannot make a pipe");
    close(channel[0]);
    fflush(NULL);
    launch_runner(&l, channel[1], STDERR_FILENO);
}

/* Turns a fatal signal, the driver's SIGALRM or a call to exit into a report with a call stack. */
#include "runner/internal.h"

#include <setjmp.h>
#include <stdlib.h>
#if defined(__GLIBC__) || defined(__APPLE__)
#define HAS_UNWINDER
#include <execinfo.h>
#endif

#include "runner/machine.h"

static const int CAUGHT[] = {SIGSEGV, SIGBUS,  SIGILL,  SIGFPE, SIGABRT, SIGTRAP,
                             SIGSYS,  SIGALRM, SIGTERM, SIGINT, SIGUSR1, SIGUSR2};
enum { CAUGHT_COUNT = sizeof CAUGHT / sizeof *CAUGHT, STACK_SLACK = 64 * 1024 };

static struct sigaction displaced[CAUGHT_COUNT];
static uintptr_t stack_top;
static bool exit_hooked;
static sigjmp_buf *volatile unwinding; /* where to go on, should the unwinder crash */

/* A sanitizer would exit, which looks like the allocator's own doing and leaves no stack. */
const char *__asan_default_options(void);
const char *__ubsan_default_options(void);

const char *__asan_default_options(void)
{
    return "abort_on_error=1:print_legend=0";
}

const char *__ubsan_default_options(void)
{
    return "abort_on_error=1";
}

static void push_frame(call_stack *stack, uintptr_t address)
{
    const runner_image *image = &runner_now.image;
    if (address >= image->code.start && address < image->code.end && stack->depth < STACK_DEPTH)
        stack->frames[stack->depth++] = address - image->bias;
}

#ifdef HAS_UNWINDER
/* A smashed stack crashes the unwinder, but the frames that it has found by then are good. */
static int unwind(void **returns, int room)
{
    sigjmp_buf crashed;
    if (sigsetjmp(crashed, 0) == 0) {
        unwinding = &crashed;
        int count = backtrace(returns, room);
        unwinding = NULL;
        return count;
    }
    unwinding = NULL;
    int found = 0;
    while (found < room && returns[found])
        found++;
    return found;
}
#endif

/* A return address less one lies within the call, and so on the caller's line. */
static void push_callers(call_stack *stack, machine_position at)
{
#ifdef HAS_UNWINDER
    void *returns[2 * STACK_DEPTH] = {0};
    int count = unwind(returns, 2 * STACK_DEPTH), first = 0;
    while (at.pc && first < count && (uintptr_t)returns[first++] != at.pc)
        continue;
#ifdef __APPLE__
    first = 0; /* it leaves out the interrupted frame; the report drops the runner's own */
#endif
    for (int i = first; i < count; i++)
        push_frame(stack, (uintptr_t)returns[i] - 1);
    if (stack->depth > 1 || (stack->depth == 1 && runner_now.report->code == SIGABRT))
        return;
    /* The runner's own frames are missing too, so it lost its way, as in 32-bit memcpy. */
    stack->depth = 0;
    push_frame(stack, at.pc);
#endif
    /* With no unwinder, only the caller of a leaf such as memcpy can be found: it is on top. */
    enum { LEAF_WORDS = 4 };
    if (stack->depth == 0)
        push_frame(stack, at.link - 1);
    for (int i = 0; at.sp && stack->depth == 0 && i < LEAF_WORDS; i++)
        push_frame(stack, ((const uintptr_t *)at.sp)[i] - 1);
}

void runner_capture_stack(call_stack *stack, void *context)
{
    machine_position at = context ? machine_where(context) : (machine_position){0};
    stack->depth = 0;
    if (!runner_now.job.allocator.init) /* a peer has no lines, and the unwinder would allocate */
        return;
    push_frame(stack, at.pc);
    push_callers(stack, at);
}

static void on_signal(int number, siginfo_t *info, void *context)
{
    runner_report *report = runner_now.report;
    bool sent = info->si_code <= 0 || info->si_code == SI_USER;
    if (unwinding && runner_is_access(number))
        siglongjmp(*unwinding, 1);
    int call = number == SIGSYS ? runner_forbidden_call(info, context) : CALL_NOT_FORBIDDEN;
    if (call == CALL_EXCUSED || runner_watch_handle(number, info, context) ||
        (runner_is_access(number) && !sent && runner_heap_let_through((uintptr_t)info->si_addr)))
        return;
    if ((number == SIGTERM || number == SIGINT) && info->si_pid != getpid()) {
        if (!runner_set_up(SETUP_CONFINE))
            runner_crash_release();
        if (runner_set_up(SETUP_CONFINE) || raise(number) != 0)
            _exit(128 + number); /* it is the user who wants this process to end */
        return;
    }
    if (report->stop != STOP_RUNNING) {
        if (number == SIGALRM)
            return; /* too late: the request has ended */
        signal(number, SIG_DFL);
        runner_stop_with(STOP_SIGNAL); /* a smashed stack has crashed this handler too */
    }
    bool forbidden = call != CALL_NOT_FORBIDDEN;
    report->stop = forbidden ? STOP_SYSCALL : STOP_SIGNAL;
    report->code = forbidden ? call : number;

    uintptr_t address = (uintptr_t)info->si_addr;
    report->fault_address = address;
    if (sent)
        report->fault_kind = FAULT_RAISED;
    else if (runner_fault_lacks_address(info))
        report->fault_kind = FAULT_NO_ADDRESS;
    else if (address < stack_top && address + STACK_SLACK >= machine_where(context).sp)
        report->fault_kind = FAULT_STACK_OVERFLOW;
    runner_capture_stack(&report->stack, context);
    runner_stop_with(STOP_SIGNAL);
}

static void on_exit_call(void)
{
    exit_hooked = false;
    if (runner_now.report && runner_now.report->stop == STOP_RUNNING) {
        runner_now.report->stop = STOP_EXIT;
        runner_capture_stack(&runner_now.report->stack, NULL);
        runner_stop_with(STOP_EXIT);
    }
}

bool runner_crash_catch(void)
{
    enum { SPARE_STACK = 128 * 1024 };
    static char *spare_stack; /* the real one may be what overflowed */
    if (!spare_stack && !(spare_stack = runner_map(SPARE_STACK)))
        return false;
    stack_top = (uintptr_t)__builtin_frame_address(0);
    runner_capture_stack(&(call_stack){0}, NULL); /* loads the unwinder while that is allowed */
    if (!exit_hooked)
        exit_hooked = atexit(on_exit_call) == 0;

    sigaltstack(&(stack_t){.ss_sp = spare_stack, .ss_size = SPARE_STACK}, NULL);
    struct sigaction action = {.sa_sigaction = on_signal,
                               .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER | SA_RESTART};
    sigset_t caught;
    sigemptyset(&caught);
    for (int i = 0; i < CAUGHT_COUNT; i++) {
        sigaction(CAUGHT[i], &action, &displaced[i]);
        sigaddset(&caught, CAUGHT[i]);
    }
    sigprocmask(SIG_UNBLOCK, &caught, NULL);
    return true;
}

void runner_crash_release(void)
{
    for (int i = 0; i < CAUGHT_COUNT; i++)
        sigaction(CAUGHT[i], &displaced[i], NULL);
}

/*
 * All of the runner that is particular to Linux: mostly the lists of allowed system calls.
 *
 * A 64-bit driver starts 32-bit runners and the reverse, so the call numbers of both are written
 * out; they are a stable part of Linux's interface. No kernel headers are needed.
 */
#include "runner/os/os.h"

#include <errno.h>
#include <fcntl.h>
#include <stddef.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runner/protocol.h"

typedef enum { ARCH_X86_64, ARCH_I386, ARCH_AARCH64, ARCH_COUNT } architecture;
static const uint32_t AUDIT_ARCH[ARCH_COUNT] = {0xc000003e, 0x40000003, 0xc00000b7};

typedef enum {
    USE_ALWAYS,
    USE_ON_SELF,   /* when its first argument is this process */
    USE_MEMORY,    /* for loading; afterwards it fails, as libc expects that it may */
    USE_BREAK,     /* the same, but brk fails by returning a low address */
    USE_DISCARD,   /* to drop pages; any other advice fails */
    USE_GET_FLAGS, /* the same, for F_GETFL */
    USE_GET_LIMIT, /* ... and with no new limit */
    USE_HARMLESS,  /* for loading; afterwards it fails, since libc may try it */
    USE_LOADING,
    USE_OPEN,   /* for loading, to read only: the flags are argument 1 */
    USE_OPENAT, /* ... or argument 2 */
    USE_NEVER,  /* libc may try it, so it fails quietly */
} call_use;

enum { NO = -1 };

/* clang-format off */
static const struct {
    short number[ARCH_COUNT];
    call_use use;
} CALLS[] = {
    {{228, 265, 113}, USE_ALWAYS},   /* clock_gettime */
    {{ NO, 403,  NO}, USE_ALWAYS},   /* clock_gettime64 */
    {{ 98,  77, 165}, USE_ALWAYS},   /* getrusage */
    {{  0,   3,  63}, USE_ALWAYS},   /* read */
    {{  1,   4,  64}, USE_ALWAYS},   /* write */
    {{ 20, 146,  66}, USE_ALWAYS},   /* writev */
    {{ 60,   1,  93}, USE_ALWAYS},   /* exit */
    {{231, 252,  94}, USE_ALWAYS},   /* exit_group */
    {{ 15, 173, 139}, USE_ALWAYS},   /* rt_sigreturn */
    {{ NO, 119,  NO}, USE_ALWAYS},   /* sigreturn */
    {{ 14, 175, 135}, USE_ALWAYS},   /* rt_sigprocmask */
    {{219,   0, 128}, USE_ALWAYS},   /* restart_syscall */
    {{ 39,  20, 172}, USE_ALWAYS},   /* getpid */
    {{186, 224, 178}, USE_ALWAYS},   /* gettid */
    {{ 96,  78, 169}, USE_ALWAYS},   /* gettimeofday */
    {{201,  13,  NO}, USE_ALWAYS},   /* time */
    {{202, 240,  98}, USE_ALWAYS},   /* futex */
    {{ NO, 422,  NO}, USE_ALWAYS},   /* futex_time64 */
    {{ 35, 162, 101}, USE_ALWAYS},   /* nanosleep */
    {{230, 267, 115}, USE_ALWAYS},   /* clock_nanosleep */
    {{ NO, 407,  NO}, USE_ALWAYS},   /* clock_nanosleep_time64 */
    {{ 34,  29,  NO}, USE_ALWAYS},   /* pause */
    {{ 24, 158, 124}, USE_ALWAYS},   /* sched_yield */
    {{318, 355, 278}, USE_ALWAYS},   /* getrandom */
    {{229, 266, 114}, USE_ALWAYS},   /* clock_getres */
    {{ NO, 406,  NO}, USE_ALWAYS},   /* clock_getres_time64 */
    {{100,  43, 153}, USE_ALWAYS},   /* times */
    {{ 99, 116, 179}, USE_ALWAYS},   /* sysinfo, for qsort and sysconf */
    {{204, 242, 123}, USE_ALWAYS},   /* sched_getaffinity, for sysconf */
    {{309, 318, 168}, USE_ALWAYS},   /* getcpu */
    {{ 97, 191, 163}, USE_ALWAYS},   /* getrlimit */
    {{102, 199, 174}, USE_ALWAYS},   /* getuid */
    {{107, 201, 175}, USE_ALWAYS},   /* geteuid */
    {{104, 200, 176}, USE_ALWAYS},   /* getgid */
    {{108, 202, 177}, USE_ALWAYS},   /* getegid */
    {{ 10, 125, 226}, USE_ALWAYS},   /* mprotect, which fences the heap */
    {{ 28, 219, 233}, USE_DISCARD},  /* madvise */
    {{ 62,  37, 129}, USE_ON_SELF},  /* kill */
    {{200, 238, 130}, USE_ON_SELF},  /* tkill */
    {{234, 270, 131}, USE_ON_SELF},  /* tgkill */
    {{  9, 192, 222}, USE_MEMORY},   /* mmap */
    {{ 11,  91, 215}, USE_MEMORY},   /* munmap */
    {{ 25, 163, 216}, USE_MEMORY},   /* mremap */
    {{ 12,  45, 214}, USE_BREAK},    /* brk */
    {{  5, 197,  80}, USE_HARMLESS}, /* fstat */
    {{262, 300,  79}, USE_HARMLESS}, /* fstatat */
    {{332, 383, 291}, USE_HARMLESS}, /* statx */
    {{  3,   6,  57}, USE_HARMLESS}, /* close */
    {{ 63, 122, 160}, USE_HARMLESS}, /* uname */
    {{ 16,  54,  29}, USE_NEVER},    /* ioctl */
    {{ 32,  41,  23}, USE_NEVER},    /* dup, for perror */
    {{ 72, 221,  25}, USE_GET_FLAGS}, /* fcntl, for fdopen */
    {{  8, 140,  62}, USE_NEVER},    /* lseek, for dprintf */
    {{  4, 195,  NO}, USE_NEVER},    /* stat, for localtime */
    {{302, 340, 261}, USE_GET_LIMIT}, /* prlimit, for getrlimit */
    {{ 74, 118,  82}, USE_NEVER},    /* fsync */
    {{ 75, 148,  83}, USE_NEVER},    /* fdatasync */
    {{  2,   5,  NO}, USE_OPEN},     /* open */
    {{257, 295,  56}, USE_OPENAT},   /* openat */
    {{ 59,  11, 221}, USE_LOADING},  /* execve */
    {{ 17, 180,  67}, USE_LOADING},  /* pread */
    {{158, 243,  NO}, USE_LOADING},  /* arch_prctl; set_thread_area */
    {{218, 258,  96}, USE_LOADING},  /* set_tid_address */
    {{ 13, 174, 134}, USE_LOADING},  /* rt_sigaction */
    {{131, 186, 132}, USE_LOADING},  /* sigaltstack */
    {{317, 354, 277}, USE_LOADING},  /* seccomp, which can only take more away */
};
/* clang-format on */

/* Files that libc tries while it computes or prints, and does without. */
static const char *const OPTIONAL_FILES[] = {
    "/proc/self/maps", /* a fortified printf, as assert uses */
    "/dev/tty",        /* the stack protector's message */
    "/etc/localtime",
    "/usr/share/zoneinfo/",
    "/usr/share/locale/",
    "/usr/lib/locale/",
    "/proc/stat",
    "/proc/meminfo",
    "/proc/sys/",
    "/sys/devices/system/cpu",
    NULL,
};

#if defined(__x86_64__)
static const architecture NATIVE = ARCH_X86_64, SIBLING = ARCH_I386;
#elif defined(__i386__)
static const architecture NATIVE = ARCH_I386, SIBLING = ARCH_X86_64;
#elif defined(__aarch64__)
static const architecture NATIVE = ARCH_AARCH64, SIBLING = ARCH_AARCH64;
#else
static const architecture NATIVE = ARCH_COUNT, SIBLING = ARCH_COUNT;
#endif

/* Classic BPF: four opcodes, the fields of the call under test, and the verdicts. */
enum { BPF_LOAD = 0x20, BPF_IF_EQUAL = 0x15, BPF_IF_ANY_BIT = 0x45, BPF_RETURN = 0x06 };
enum { FIELD_NUMBER = 0, FIELD_ARCH = 4, FIELD_ARGUMENTS = 16 };
enum { VERDICT_TRAP = 0x30000, VERDICT_ERRNO = 0x50000, VERDICT_ALLOW = 0x7fff0000 };
enum { SET_MODE_FILTER = 1, KEEP_SPECULATION = 4 };
enum { CALL_COUNT = sizeof CALLS / sizeof *CALLS, MAX_TESTED_CALLS = 10 };
enum { MAX_LENGTH = 2 * CALL_COUNT + 6 * MAX_TESTED_CALLS + 4 }; /* for one architecture */

typedef struct {
    uint16_t code;
    uint8_t skip_if_true, skip_if_false;
    uint32_t operand;
} instruction;

typedef struct {
    unsigned short length;
    instruction *instructions;
} program;

typedef struct {
    bool loading;
    uint32_t flags;
    uint32_t refusal;
} policy;

static void emit(program *p, uint16_t code, uint32_t operand, uint8_t if_true, uint8_t if_false)
{
    p->instructions[p->length++] = (instruction){code, if_true, if_false, operand};
}

static uint32_t verdict_for(call_use use, policy rules)
{
    bool may_map = rules.loading || (rules.flags & SETUP_OTHER_MEMORY);
    if (use == USE_BREAK && (rules.flags & SETUP_SBRK_MOVES_BREAK))
        return VERDICT_ALLOW;
    if (use == USE_MEMORY || use == USE_BREAK)
        return may_map ? VERDICT_ALLOW : VERDICT_ERRNO | (use == USE_MEMORY ? ENOMEM : 0);
    if (use == USE_NEVER || (use == USE_HARMLESS && !rules.loading))
        return VERDICT_ERRNO | EPERM;
    bool only_loading = use == USE_LOADING || use == USE_OPEN || use == USE_OPENAT;
    return rules.loading || !only_loading ? VERDICT_ALLOW : rules.refusal;
}

/* Gives `verdict` unless 32 bits of the arguments, counted in halves, hold `value`. */
static void emit_requirement(program *p, uint32_t half, uint32_t value, uint32_t verdict)
{
    emit(p, BPF_LOAD, FIELD_ARGUMENTS + 4 * half, 0, 0);
    emit(p, BPF_IF_EQUAL, value, 1, 0);
    emit(p, BPF_RETURN, verdict, 0, 0);
}

static void emit_rule(program *p, uint32_t number, call_use use, policy rules)
{
    const uint32_t fail = VERDICT_ERRNO | EPERM;
    unsigned short test = p->length;
    emit(p, BPF_IF_EQUAL, number, 0, 0);
    if (use == USE_OPEN || use == USE_OPENAT) {
        emit(p, BPF_LOAD, FIELD_ARGUMENTS + (use == USE_OPEN ? 8 : 16), 0, 0);
        emit(p, BPF_IF_ANY_BIT, O_WRONLY | O_RDWR | O_CREAT | O_TRUNC, 0, 1);
        emit(p, BPF_RETURN, rules.refusal, 0, 0);
    } else if (use == USE_ON_SELF) {
        emit_requirement(p, 0, (uint32_t)getpid(), rules.refusal);
    } else if (use == USE_DISCARD) {
        emit_requirement(p, 4, MADV_DONTNEED, fail);
    } else if (use == USE_GET_FLAGS) {
        emit_requirement(p, 2, F_GETFL, fail);
    } else if (use == USE_GET_LIMIT) {
        emit_requirement(p, 4, 0, fail);
        emit_requirement(p, 5, 0, fail);
    }
    emit(p, BPF_RETURN, verdict_for(use, rules), 0, 0);
    p->instructions[test].skip_if_false = (uint8_t)(p->length - test - 1);
}

static void emit_architecture(program *p, architecture arch, policy rules)
{
    emit(p, BPF_LOAD, FIELD_ARCH, 0, 0);
    unsigned short test = p->length;
    emit(p, BPF_IF_EQUAL, AUDIT_ARCH[arch], 0, 0);
    emit(p, BPF_LOAD, FIELD_NUMBER, 0, 0);
    for (size_t i = 0; i < CALL_COUNT; i++)
        if (CALLS[i].number[arch] != NO)
            emit_rule(p, (uint32_t)CALLS[i].number[arch], CALLS[i].use, rules);
    emit(p, BPF_RETURN, rules.refusal, 0, 0);
    p->instructions[test].skip_if_false = (uint8_t)(p->length - test - 1);
}

/* Without the flag, kernels before 5.16 slow a filtered process. gVisor does not know it. */
static bool set_filter(const program *p)
{
    return syscall(SYS_seccomp, SET_MODE_FILTER, KEEP_SPECULATION, p) == 0 ||
           (errno == EINVAL && syscall(SYS_seccomp, SET_MODE_FILTER, 0, p) == 0);
}

static bool install(policy rules)
{
    _Static_assert(MAX_LENGTH <= UINT8_MAX, "a jump must span an architecture");
    instruction instructions[2 * MAX_LENGTH + 1];
    program p = {0, instructions};
    if (NATIVE == ARCH_COUNT)
        return false;
    emit_architecture(&p, NATIVE, rules);
    if (rules.loading)
        emit_architecture(&p, SIBLING, rules);
    emit(&p, BPF_RETURN, rules.refusal, 0, 0);
    return set_filter(&p);
}

bool runner_can_confine(void)
{
    return NATIVE != ARCH_COUNT && !set_filter(NULL) && (errno == EFAULT || errno == EACCES);
}

bool runner_confine_load(void)
{
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
           install((policy){.loading = true, .refusal = VERDICT_ERRNO | ENOSYS});
}

bool runner_confine_replay(uint32_t setup_flags)
{
    return install((policy){.flags = setup_flags, .refusal = VERDICT_TRAP});
}

int runner_forbidden_call(const siginfo_t *info, void *context)
{
    if (info->si_code <= 0)
        return CALL_NOT_FORBIDDEN;
    mcontext_t *machine = &((ucontext_t *)context)->uc_mcontext;
#if defined(__x86_64__)
    greg_t arguments[] = {machine->gregs[REG_RDI], machine->gregs[REG_RSI]};
    greg_t *result = &machine->gregs[REG_RAX];
#elif defined(__i386__)
    greg_t arguments[] = {machine->gregs[REG_EBX], machine->gregs[REG_ECX]};
    greg_t *result = &machine->gregs[REG_EAX];
#elif defined(__aarch64__)
    long *arguments = (long *)machine->regs, *result = arguments;
#else
    long *arguments = (long *)machine, *result = arguments; /* no filter is ever installed */
#endif
    const char *path = NULL;
    for (size_t i = 0; NATIVE != ARCH_COUNT && i < CALL_COUNT; i++)
        if (CALLS[i].number[NATIVE] == info->si_syscall &&
            (CALLS[i].use == USE_OPEN || CALLS[i].use == USE_OPENAT))
            path = (const char *)(uintptr_t)arguments[CALLS[i].use == USE_OPENAT];
    for (const char *const *file = OPTIONAL_FILES; path && *file; file++) {
        if (strncmp(path, *file, strlen(*file)) == 0) {
            *result = -ENOENT;
            return CALL_EXCUSED;
        }
    }
    return info->si_syscall;
}

bool runner_fault_lacks_address(const siginfo_t *info)
{
    return info->si_code == SI_KERNEL;
}

/* Of a range that is only partly mapped, as the stack is, it does the part that is. */
void runner_forget_pages(void *start, size_t size)
{
    madvise(start, size, MADV_DONTNEED);
}

/* The bytes just below the break that libc's malloc, which moves it too, has no part in. */
static struct {
    uintptr_t end;
    size_t size;
} raised;

void runner_raise_break(size_t increment)
{
    void *old = sbrk((intptr_t)increment);
    if (old == (void *)-1) { /* musl's always fails, without asking the system */
        getpid();
        return;
    }
    raised.size = increment + ((uintptr_t)old == raised.end ? raised.size : 0);
    raised.end = (uintptr_t)old + increment;
}

void runner_lower_break(void)
{
    if ((uintptr_t)sbrk(0) == raised.end)
        sbrk(-(intptr_t)raised.size);
    raised.end = raised.size = 0;
}

/*
 * brk costs three times as much when the mapping that it extends happens to end a node of the
 * kernel's tree. So each turn adds two mappings just below it, and the best turn is free of that.
 */
void runner_prepare_break(void)
{
    uintptr_t page = (uintptr_t)sysconf(_SC_PAGESIZE);
    void *spacer = sbrk((intptr_t)(2 * page));
    if (spacer != (void *)-1)
        mprotect((void *)(((uintptr_t)spacer + page - 1) & -page), page, PROT_READ);
}

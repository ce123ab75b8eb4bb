/*
 * A 64-bit driver starts 32-bit runners and the reverse, so the call numbers of both are written
 * out; they are a stable part of Linux's interface. No kernel headers are needed.
 */
#include "runner/seccomp.h"

#include <errno.h>
#include <fcntl.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runner/protocol.h"

typedef enum { ARCH_X86_64, ARCH_I386, ARCH_AARCH64, ARCH_COUNT } architecture;
static const uint32_t AUDIT_ARCH[ARCH_COUNT] = {0xc000003e, 0x40000003, 0xc00000b7};

typedef enum {
    USE_ALWAYS,
    USE_ON_SELF,  /* when its first argument is this process */
    USE_MEMORY,   /* for loading; afterwards it fails, as libc expects that it may */
    USE_BREAK,    /* the same, but brk fails by returning a low address */
    USE_PROTECT,  /* for loading, and for watching a byte */
    USE_HARMLESS, /* for loading; afterwards it fails, since stdio may try it */
    USE_LOADING,
    USE_OPEN,   /* for loading, to read only: the flags are argument 1 */
    USE_OPENAT, /* ... or argument 2 */
    USE_NEVER,  /* stdio may try it, so it fails quietly */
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
    {{ 62,  37, 129}, USE_ON_SELF},  /* kill */
    {{200, 238, 130}, USE_ON_SELF},  /* tkill */
    {{234, 270, 131}, USE_ON_SELF},  /* tgkill */
    {{  9, 192, 222}, USE_MEMORY},   /* mmap */
    {{ 11,  91, 215}, USE_MEMORY},   /* munmap */
    {{ 25, 163, 216}, USE_MEMORY},   /* mremap */
    {{ 12,  45, 214}, USE_BREAK},    /* brk */
    {{ 10, 125, 226}, USE_PROTECT},  /* mprotect */
    {{  5, 197,  80}, USE_HARMLESS}, /* fstat */
    {{262, 300,  79}, USE_HARMLESS}, /* fstatat */
    {{332, 383, 291}, USE_HARMLESS}, /* statx */
    {{ 16,  54,  29}, USE_NEVER},    /* ioctl */
    {{  2,   5,  NO}, USE_OPEN},     /* open */
    {{257, 295,  56}, USE_OPENAT},   /* openat */
    {{ 59,  11, 221}, USE_LOADING},  /* execve */
    {{  3,   6,  57}, USE_LOADING},  /* close */
    {{ 17, 180,  67}, USE_LOADING},  /* pread */
    {{ 63, 122, 160}, USE_LOADING},  /* uname */
    {{158, 243,  NO}, USE_LOADING},  /* arch_prctl; set_thread_area */
    {{218, 258,  96}, USE_LOADING},  /* set_tid_address */
    {{ 13, 174, 134}, USE_LOADING},  /* rt_sigaction */
    {{131, 186, 132}, USE_LOADING},  /* sigaltstack */
    {{317, 354, 277}, USE_LOADING},  /* seccomp, which can only take more away */
};
/* clang-format on */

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
enum { CALL_COUNT = sizeof CALLS / sizeof *CALLS, LONGEST_RULE = 5 };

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
    if (use == USE_MEMORY || use == USE_BREAK)
        return may_map ? VERDICT_ALLOW : VERDICT_ERRNO | (use == USE_MEMORY ? ENOMEM : 0);
    if (use == USE_NEVER || (use == USE_HARMLESS && !rules.loading))
        return VERDICT_ERRNO | EPERM;
    bool allowed = rules.loading || use == USE_ALWAYS || use == USE_ON_SELF ||
                   (use == USE_PROTECT && (rules.flags & SETUP_WATCHING));
    return allowed ? VERDICT_ALLOW : rules.refusal;
}

static void emit_rule(program *p, uint32_t number, call_use use, policy rules)
{
    bool opens = use == USE_OPEN || use == USE_OPENAT, tested = opens || use == USE_ON_SELF;
    emit(p, BPF_IF_EQUAL, number, 0, tested ? 4 : 1);
    if (tested) {
        uint32_t argument = use == USE_OPENAT ? 2 : use == USE_OPEN;
        emit(p, BPF_LOAD, FIELD_ARGUMENTS + 8 * argument, 0, 0);
        if (opens)
            emit(p, BPF_IF_ANY_BIT, O_WRONLY | O_RDWR | O_CREAT | O_TRUNC, 0, 1);
        else
            emit(p, BPF_IF_EQUAL, (uint32_t)getpid(), 1, 0);
        emit(p, BPF_RETURN, rules.refusal, 0, 0);
    }
    emit(p, BPF_RETURN, verdict_for(use, rules), 0, 0);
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

static bool install(policy rules)
{
    _Static_assert(CALL_COUNT * LONGEST_RULE + 2 <= UINT8_MAX, "a jump must span an architecture");
    instruction instructions[2 * (CALL_COUNT * LONGEST_RULE + 4) + 1];
    program p = {0, instructions};
    if (NATIVE == ARCH_COUNT)
        return false;
    emit_architecture(&p, NATIVE, rules);
    if (rules.loading)
        emit_architecture(&p, SIBLING, rules);
    emit(&p, BPF_RETURN, rules.refusal, 0, 0);
    /* Kernels before 5.16 would otherwise slow a filtered process, and so its timing. */
    return syscall(SYS_seccomp, SET_MODE_FILTER, KEEP_SPECULATION, &p) == 0;
}

bool runner_seccomp_available(void)
{
    return NATIVE != ARCH_COUNT &&
           syscall(SYS_seccomp, SET_MODE_FILTER, KEEP_SPECULATION, NULL) < 0 &&
           (errno == EFAULT || errno == EACCES);
}

bool runner_seccomp_load(void)
{
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
           install((policy){.loading = true, .refusal = VERDICT_ERRNO | ENOSYS});
}

bool runner_seccomp_replay(uint32_t setup_flags)
{
    return install((policy){.flags = setup_flags, .refusal = VERDICT_TRAP});
}

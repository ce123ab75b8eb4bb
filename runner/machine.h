/* The little that the runner must know about the processor, from inside a signal handler. */
#ifndef RUNNER_MACHINE_H
#define RUNNER_MACHINE_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

typedef struct {
    uintptr_t pc, sp;
    uintptr_t link; /* the return address, where a register holds it */
} machine_position;

enum { TRAP_FLAG = 0x100 }; /* of x86 */

#if defined(__APPLE__)

static inline machine_position machine_where(const ucontext_t *context)
{
#ifdef __x86_64__
    return (machine_position){context->uc_mcontext->__ss.__rip, context->uc_mcontext->__ss.__rsp,
                              0};
#else
    return (machine_position){context->uc_mcontext->__ss.__pc, context->uc_mcontext->__ss.__sp,
                              context->uc_mcontext->__ss.__lr};
#endif
}

/* An arm64 Mac lets a program neither step itself nor change its code. */
static inline bool machine_step(ucontext_t *context, bool on)
{
#ifdef __x86_64__
    __uint64_t *flags = &context->uc_mcontext->__ss.__rflags;
    *flags = on ? *flags | TRAP_FLAG : *flags & ~(__uint64_t)TRAP_FLAG;
    return true;
#else
    (void)context, (void)on;
    return false;
#endif
}

#elif defined(REG_EFL) /* x86, with System V's names for the registers */

static inline machine_position machine_where(const ucontext_t *context)
{
    const greg_t *registers = context->uc_mcontext.gregs;
#ifdef __x86_64__
    return (machine_position){(uintptr_t)registers[REG_RIP], (uintptr_t)registers[REG_RSP], 0};
#else
    return (machine_position){(uintptr_t)registers[REG_EIP], (uintptr_t)registers[REG_ESP], 0};
#endif
}

/* While on, SIGTRAP follows the interrupted instruction. False if that cannot be arranged. */
static inline bool machine_step(ucontext_t *context, bool on)
{
    greg_t *flags = &context->uc_mcontext.gregs[REG_EFL];
    *flags = on ? *flags | TRAP_FLAG : *flags & ~(greg_t)TRAP_FLAG;
    return true;
}

#elif defined(__aarch64__) && defined(__linux__)

static inline machine_position machine_where(const ucontext_t *context)
{
    const mcontext_t *registers = &context->uc_mcontext;
    return (machine_position){registers->pc, registers->sp, registers->regs[30]};
}

/* There is no trap flag, but a store never branches: a breakpoint just after it does as well. */
static inline bool machine_step(ucontext_t *context, bool on)
{
    static uint32_t displaced;
    uint32_t *next = (uint32_t *)context->uc_mcontext.pc + on;
    uintptr_t page_size = (uintptr_t)sysconf(_SC_PAGESIZE);
    void *page = (void *)((uintptr_t)next & -page_size);
    if (mprotect(page, page_size, PROT_READ | PROT_WRITE | PROT_EXEC) != 0)
        return false;
    if (on)
        displaced = *next;
    *next = on ? 0xd4200000 /* brk #0 */ : displaced;
    __builtin___clear_cache((char *)next, (char *)(next + 1));
    return true;
}

#else /* Reports lack source lines, and all else works. */

static inline machine_position machine_where(const ucontext_t *context)
{
    (void)context;
    return (machine_position){0};
}

static inline bool machine_step(ucontext_t *context, bool on)
{
    (void)context, (void)on;
    return false;
}

#endif
#endif

/* The little that the runner must know about the processor, from inside a signal handler. */
#ifndef RUNNER_MACHINE_H
#define RUNNER_MACHINE_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

typedef struct {
    uintptr_t pc, sp;
    uintptr_t link; /* the return address, where a register holds it */
} machine_position;

#if defined(__x86_64__) || defined(__i386__)

static inline machine_position machine_where(const ucontext_t *context)
{
    const greg_t *registers = context->uc_mcontext.gregs;
#ifdef __x86_64__
    return (machine_position){(uintptr_t)registers[REG_RIP], (uintptr_t)registers[REG_RSP], 0};
#else
    return (machine_position){(uintptr_t)registers[REG_EIP], (uintptr_t)registers[REG_ESP], 0};
#endif
}

/* For a system call that was trapped: its first or second argument, and what it returns. */
static inline uintptr_t machine_argument(const ucontext_t *context, bool second)
{
#ifdef __x86_64__
    return (uintptr_t)context->uc_mcontext.gregs[second ? REG_RSI : REG_RDI];
#else
    return (uintptr_t)context->uc_mcontext.gregs[second ? REG_ECX : REG_EBX];
#endif
}

static inline void machine_return(ucontext_t *context, int result)
{
#ifdef __x86_64__
    context->uc_mcontext.gregs[REG_RAX] = result;
#else
    context->uc_mcontext.gregs[REG_EAX] = result;
#endif
}

/* While on, SIGTRAP follows the interrupted instruction. False if that cannot be arranged. */
static inline bool machine_step(ucontext_t *context, bool on)
{
    enum { TRAP_FLAG = 0x100 };
    greg_t *flags = &context->uc_mcontext.gregs[REG_EFL];
    *flags = on ? *flags | TRAP_FLAG : *flags & ~(greg_t)TRAP_FLAG;
    return true;
}

#elif defined(__aarch64__)

static inline machine_position machine_where(const ucontext_t *context)
{
    const mcontext_t *registers = &context->uc_mcontext;
    return (machine_position){registers->pc, registers->sp, registers->regs[30]};
}

static inline uintptr_t machine_argument(const ucontext_t *context, bool second)
{
    return context->uc_mcontext.regs[second];
}

static inline void machine_return(ucontext_t *context, int result)
{
    context->uc_mcontext.regs[0] = (uint64_t)result;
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

static inline uintptr_t machine_argument(const ucontext_t *context, bool second)
{
    (void)context, (void)second;
    return 0;
}

static inline void machine_return(ucontext_t *context, int result)
{
    (void)context, (void)result;
}

static inline bool machine_step(ucontext_t *context, bool on)
{
    (void)context, (void)on;
    return false;
}

#endif
#endif

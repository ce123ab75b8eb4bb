#include "runner/os/os.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#include "runner/internal.h"
#include "runner/memlib_hooks.h"

bool runner_can_confine(void)
{
    return false;
}

bool runner_confine_load(void)
{
    errno = ENOSYS;
    return false;
}

bool runner_confine_replay(uint32_t setup_flags)
{
    (void)setup_flags;
    return runner_confine_load();
}

int runner_forbidden_call(const siginfo_t *info, void *context)
{
    (void)info, (void)context;
    return CALL_NOT_FORBIDDEN;
}

/* x86-64 gives none for a pointer that is not canonical. Systems differ in the code they give. */
bool runner_fault_lacks_address(const siginfo_t *info)
{
    return info->si_signo == SIGSEGV && !info->si_addr && info->si_code != SEGV_MAPERR &&
           info->si_code != SEGV_ACCERR;
}

void runner_forget_pages(void *start, size_t size)
{
    if (mmap(start, size, PROT_READ | PROT_WRITE,
             MAP_FIXED | MAP_PRIVATE | MAP_ANON | MAP_NORESERVE, -1, 0) == MAP_FAILED)
        runner_give_up(STOP_NO_HEAP);
}

void runner_raise_break(size_t increment)
{
    (void)increment;
    getppid();
}

void runner_lower_break(void)
{
}

void runner_prepare_break(void)
{
}

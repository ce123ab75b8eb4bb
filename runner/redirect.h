/*
 * Read before the source of an instrumented build. The assembler gives each call of a library
 * function to its stand-in in instrument.c, however the call was spelled, and even if the compiler
 * made it up. A source that defines the function itself keeps its own.
 */
#ifdef __APPLE__
#define RUNNER_REDIRECT(name, stand_in) __asm__(".set _" #name ", _instrumented_" #stand_in);
#else
#define RUNNER_REDIRECT(name, stand_in) __asm__(".set " #name ", instrumented_" #stand_in);
#endif

RUNNER_REDIRECT(memcpy, memcpy)
RUNNER_REDIRECT(memmove, memmove)
RUNNER_REDIRECT(memset, memset)
RUNNER_REDIRECT(mem_memcpy, memmove)
RUNNER_REDIRECT(mem_memset, memset)
RUNNER_REDIRECT(mm_memcpy, memmove)
RUNNER_REDIRECT(mm_memset, memset)
RUNNER_REDIRECT(mem_sbrk, sbrk)
RUNNER_REDIRECT(mem_sbrk_wide, sbrk_wide)
RUNNER_REDIRECT(mm_sbrk, sbrk_wide)
RUNNER_REDIRECT(__ubsan_handle_out_of_bounds, bounds)

#undef RUNNER_REDIRECT

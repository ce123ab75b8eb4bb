/*
 * Read before the source of an instrumented build. The assembler gives each call of a library
 * function to its stand-in in instrument.c or library.c, however the call was spelled, and even if
 * the compiler made it up. A source that defines the function itself keeps its own.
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
RUNNER_REDIRECT(memchr, memchr)
RUNNER_REDIRECT(rawmemchr, rawmemchr)
RUNNER_REDIRECT(memrchr, memrchr)
RUNNER_REDIRECT(memcmp, memcmp)
RUNNER_REDIRECT(memmem, memmem)
RUNNER_REDIRECT(mempcpy, mempcpy)
RUNNER_REDIRECT(bcopy, bcopy)
RUNNER_REDIRECT(bzero, bzero)
RUNNER_REDIRECT(strlen, strlen)
RUNNER_REDIRECT(strnlen, strnlen)
RUNNER_REDIRECT(strchr, strchr)
RUNNER_REDIRECT(strrchr, strrchr)
RUNNER_REDIRECT(strcmp, strcmp)
RUNNER_REDIRECT(strncmp, strncmp)
RUNNER_REDIRECT(strstr, strstr)
RUNNER_REDIRECT(strspn, strspn)
RUNNER_REDIRECT(strcspn, strcspn)
RUNNER_REDIRECT(strpbrk, strpbrk)
RUNNER_REDIRECT(stpcpy, stpcpy)
RUNNER_REDIRECT(strcpy, strcpy)
RUNNER_REDIRECT(strncpy, strncpy)
RUNNER_REDIRECT(strcat, strcat)
RUNNER_REDIRECT(strncat, strncat)
RUNNER_REDIRECT(vsnprintf, vsnprintf)
RUNNER_REDIRECT(snprintf, snprintf)
RUNNER_REDIRECT(sprintf, sprintf)
RUNNER_REDIRECT(bsearch, bsearch)
RUNNER_REDIRECT(qsort, qsort)
RUNNER_REDIRECT(bcmp, memcmp)
RUNNER_REDIRECT(__ubsan_handle_out_of_bounds, bounds)

#undef RUNNER_REDIRECT

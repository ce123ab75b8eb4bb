/* The heap checkers that an allocator brings. Students declare them in every way that C allows. */
#ifndef ALLOCATOR_OWN_CHECKER_H
#define ALLOCATOR_OWN_CHECKER_H

#include "driver/allocator/interface.h"

typedef enum {
    OWN_ABSENT,
    OWN_CALLED,
    OWN_HIDDEN,          /* it is static */
    OWN_TAKES_ARGUMENTS, /* other than one integer */
    OWN_FLOODS,          /* it printed more than a replay may */
    OWN_CRASHES,         /* on the heap that mm_init has just made */
} own_checker_state;

typedef struct {
    const char *name;
    own_checker_state state;
    return_type returns; /* RETURNS_VOID too for an int that can end without a value */
    bool says_zero;      /* of every heap that it has seen */
} own_checker;

/*
 * Reads the definition of `name` in C text, which is best preprocessed. In that text it blanks
 * the words that hide the function from other files.
 */
own_checker own_checker_expose(char *text, const char *name);

/* A runner's setup flags, changed to say which checkers to call and what they return. */
uint32_t own_checker_flags(uint32_t flags, const own_checker checkers[OWN_CHECKER_COUNT]);

#endif

/* The C compiler at one word size, and the cache of what it has built. */
#ifndef TOOLCHAIN_TOOLCHAIN_H
#define TOOLCHAIN_TOOLCHAIN_H

#include "driver/base/text.h"
#include "driver/toolchain/object.h"

enum { DRIVER_BITS = 8 * sizeof(void *), OTHER_BITS = DRIVER_BITS == 64 ? 32 : 64 };

typedef struct {
    char *name;
    char *version; /* the first line that it prints for --version */
    unsigned bits;
    text_list command;      /* the compiler, and its flag for the word size */
    text_list system_paths; /* what it, and the programs it builds, must be able to read */
    const char *link_flags;
    bool permissive; /* it has a flag that lets more old C pass */
    bool is_clang;
    char *runner;  /* the runner as one object file; NULL if it cannot be built */
    char *problem; /* and then, why */
    object_facts runner_facts;
    uint64_t identity; /* changes with the compiler, the flags and the runner's source */
} toolchain;

/* `compiler` NULL means the one that built the driver. The result lasts as long as the program. */
const toolchain *toolchain_get(const char *compiler, unsigned bits);

/* `name`, or else its newest NAME-VERSION, if that is installed; or NULL. The result lasts. */
const char *toolchain_find(const char *name);

/* From now on it has no runner, for this reason. */
void toolchain_rule_out(const char *compiler, unsigned bits, const char *problem);

/* Whether the compiler that built the driver is on this machine. */
bool toolchain_is_installed(void);

/* Compiles an allocator. `course_flags` may be NULL; `as_made` adds those that make was given. */
text_list toolchain_allocator_command(const toolchain *tools, const char *course_flags,
                                      bool as_made, bool unoptimized);

/* The mm.c that make linked into the driver. Paths start from the lab's folder. */
typedef struct {
    const char *object, *source; /* the source is a copy, made at the time */
    const char *interface, *link_flags;
    enum { LINKED_PLAIN, LINKED_DEBUG, LINKED_SANITIZED, LINKED_PROFILED } tool;
    unsigned long alignment; /* what config.h gave it */
} linked_copy;

linked_copy toolchain_linked(void);

/* The cache's file for `key`, allocated. If it exists, it is marked as still in use. */
char *toolchain_cached(uint64_t key, const char *suffix);

/* Copies a built file into the cache unless it is there, and drops entries that are long unused. */
void toolchain_store(const char *built, const char *cached);

#endif

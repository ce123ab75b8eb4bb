/* Where a compiler keeps its programs, headers and libraries, by its own account. */
#ifndef TOOLCHAIN_COMPILER_FILES_H
#define TOOLCHAIN_COMPILER_FILES_H

#include "driver/base/text.h"

/* What a program of the system must be able to read. */
text_list program_files(const char *name);

/* What `command`, and the programs that it builds, must be able to read. Nothing of the user's. */
text_list compiler_files(const text_list *command);

/* Runs `command` with more words. Returns what it printed, allocated; NULL if it failed. */
char *compiler_ask(const text_list *command, const char *words);

#endif

/* --dump LINE: the decoded heap at one line of one trace. */
#ifndef COMMANDS_DUMP_H
#define COMMANDS_DUMP_H

#include "driver/commands/setup.h"

/* Returns the exit status. */
int dump_heap(const options *given, lab_setup *lab, const allocator *a);

#endif

/* Each command is defined in the file of its name. */
#ifndef COMMANDS_COMMANDS_H
#define COMMANDS_COMMANDS_H

#include "driver/commands/options.h"

extern const command RUN_COMMAND;
extern const command COMPARE_COMMAND;
extern const command GRADE_COMMAND;
extern const command HANDOUT_COMMAND;
extern const command CALIBRATE_COMMAND;
extern const command BUNDLE_COMMAND;
extern const command SHRINK_COMMAND;
extern const command STATS_COMMAND;
extern const command GEN_COMMAND;
extern const command RECORD_COMMAND;

#endif

/* Runs a command with the recorder preloaded, and follows it to its end. */
#ifndef RECORD_LAUNCH_H
#define RECORD_LAUNCH_H

#include "driver/record/transcript.h"

/*
 * Returns the command's wait status; failing to start it is fatal. The command shares the driver's
 * input and output. Signals that would end the driver go to the command instead, and stay blocked
 * afterwards so that the trace gets written.
 */
int record_launch(char *const *argv, const char *scratch, transcript *t);

#endif

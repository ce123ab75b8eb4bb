/* The files that this run has read, which none of its outputs may replace. */
#ifndef BASE_INPUT_H
#define BASE_INPUT_H

#include <stdbool.h>
#include <stdio.h>

/* Opens a file for reading, and notes it. NULL with errno set if it cannot be opened. */
FILE *input_open(const char *path);

/* Notes a file that another program will read for us. Only regular files count. */
void input_note(const char *path);

/* The name under which this file was noted, through whatever links; or NULL. */
const char *input_name_of(const char *path);

/* Nothing is noted while this is set. It is for reading back the driver's own earlier outputs. */
void input_suspend(bool suspended);

#endif

/*
 * Leaves nothing behind, however the driver ends. A small process of its own, started on first
 * use, holds the list; it acts when the driver exits, is interrupted, or is killed outright.
 */
#ifndef BASE_CLEANUP_H
#define BASE_CLEANUP_H

#include <sys/types.h>

/* From now on, Ctrl-C or a closed pipe cleans up and says so before it ends the driver. */
void cleanup_catch_signals(void);

void cleanup_add_path(const char *path); /* a file, or a folder with all it holds */
void cleanup_drop_path(const char *path);
void cleanup_add_process(pid_t process); /* to kill; negative for a group, as kill takes it */
void cleanup_drop_process(pid_t process);

/* Removes a file or folder now, without following links. */
void cleanup_remove(const char *path);

#endif

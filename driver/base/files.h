/* Paths, folders, and whole files. Functions that return `char *` allocate it. */
#ifndef BASE_FILES_H
#define BASE_FILES_H

#include <stdbool.h>
#include <stdio.h>

#include "driver/base/text.h"

char *path_join(const char *folder, const char *name);
char *path_folder(const char *path);
const char *path_name(const char *path);
bool path_is_file(const char *path);
bool path_is_folder(const char *path);
bool path_is_within(const char *path, const char *folder); /* both as realpath gives them */

/* These return false or NULL with errno set; EFBIG means a file past `limit`. */
bool folder_list(const char *folder, text_list *names);     /* sorted; hidden names left out */
bool folder_list_all(const char *folder, text_list *names); /* with them, but for . and .. */
bool folder_make(const char *folder);                       /* with its parents */

/* Adds a NUL; `length` may be NULL. The file becomes one of the run's inputs: see input.h. */
char *file_read(const char *path, size_t limit, size_t *length);

/* A pipe that no program inherits. Failure is fatal. */
void pipe_make(int ends[2]);

/* A new private folder, removed when the driver ends, or earlier by scratch_remove. */
char *scratch_make(void);
void scratch_remove(char *folder);

#endif

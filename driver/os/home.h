/* Where the lab's own files are. Functions that return `char *` allocate it. */
#ifndef OS_HOME_H
#define OS_HOME_H

#include <stdbool.h>

/* The folder with the headers, runner/, traces/ and the rest: the checkout, or share/mdriver. */
const char *home_folder(void);
char *home_path(const char *name);

/* A handout has this file, with the options that its course is graded by. */
#define HOME_OPTIONS "course.options"
bool home_is_handout(void);

/* Where built allocators are kept between runs. It exists, and the user can write to it. */
const char *home_cache(void);

#endif

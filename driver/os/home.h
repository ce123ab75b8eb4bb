/* Where the lab's own files are. Functions that return `char *` allocate it. */
#ifndef OS_HOME_H
#define OS_HOME_H

/* The folder with the headers, runner/, traces/ and the rest: the checkout, or share/mdriver. */
const char *home_folder(void);
char *home_path(const char *name);

/* Where built allocators are kept between runs. It exists, and the user can write to it. */
const char *home_cache(void);

#endif

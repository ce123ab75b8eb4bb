/* A shared library that allocates in its constructor and in its fork handlers. */
#ifndef TESTS_EARLY_H
#define TESTS_EARLY_H

char *early_text(void);

/* Allocates while holding the lock that the library's fork handler takes. */
void early_allocate_locked(void);

#endif

/*
 * The library's one lock. It is held across fork, so what it guards is whole in the child. A thread
 * may take it again, as other libraries' fork handlers allocate and a signal handler may fork.
 */
#ifndef PRELOAD_LOCK_H
#define PRELOAD_LOCK_H

/* Neither touches the mutex while there is one thread, if libc says so. */
void lock_acquire(void);
void lock_release(void);

#endif

/* For Stanford's interface. */
#ifndef COURSE_DEBUG_BREAK_H
#define COURSE_DEBUG_BREAK_H

/* Does nothing. To stop at each call in gdb: break breakpoint */
void breakpoint(void);

#endif

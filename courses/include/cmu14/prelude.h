/* Read before a source that has the 2014 interface. The lab's mm.h then gives way to this one. */
#define DRIVER 1
#define COURSE_MM_H "courses/include/cmu14/mm.h"

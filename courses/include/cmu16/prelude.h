/* Read before a source that has the 2016 interface. The lab's headers then give way to these. */
#define DRIVER 1
#define COURSE_MM_H "courses/include/cmu16/mm.h"
#define COURSE_MEMLIB_H "courses/include/cmu16/memlib.h"
#define mem_sbrk mem_sbrk_wide

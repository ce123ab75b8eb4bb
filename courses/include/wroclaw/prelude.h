/* Read before a source that has Wroclaw's interface. The lab's headers then give way to these. */
#define DRIVER 1
#define COURSE_MM_H "courses/include/cmu14/mm.h"
#define COURSE_MEMLIB_H "courses/include/wroclaw/memlib.h"
#define mem_sbrk mem_sbrk_wide

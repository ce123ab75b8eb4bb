/* What the compiler warns of in an allocator. Builds are silent, so it is asked once more. */
#ifndef ALLOCATOR_WARNINGS_H
#define ALLOCATOR_WARNINGS_H

#include "driver/allocator/build.h"

/* Each is "mm.c:12: what is wrong". No two say the same, and the likeliest bugs come first. */
text_list warnings_of(const build *b);

#endif

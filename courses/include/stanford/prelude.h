/*
 * Read before a source that has Stanford's interface. The course's debug_break.h, should it lie
 * beside the source, then gives way to ours: it sets a signal handler, which no allocator may.
 */
#define DEBUG_BREAK_H
#include "../debug_break.h"

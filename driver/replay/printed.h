/* Keeps the start and the end of what an allocator prints, however much that is. */
#ifndef REPLAY_PRINTED_H
#define REPLAY_PRINTED_H

#include <stddef.h>
#include <stdint.h>

enum { PRINTED_HEAD = 4096, PRINTED_TAIL = 1024 };

typedef struct {
    uint64_t total;
    char head[PRINTED_HEAD];
    char tail[PRINTED_TAIL]; /* the last bytes, at its end */
} printed_text;

void printed_add(printed_text *kept, const char *bytes, size_t length);

/* Allocated, with a line that says what was left out; NULL if nothing was printed. */
char *printed_abridged(const printed_text *kept);

#endif

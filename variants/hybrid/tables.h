/* What the allocator knows about each size class and each popular size. It lives in a block. */
#ifndef HYBRID_TABLES_H
#define HYBRID_TABLES_H

#include "heap.h"

enum {
    SLOT_MAX = 256,
    CLASSES = SLOT_MAX / ALIGNMENT + 1, /* class c has slots of c * ALIGNMENT bytes */
    PENDING = 0,                        /* the class of whatever is not a slot */
    RUNS = 8,
};

/* A popular block size, and used blocks of that size that are ready to hand out. */
typedef struct __attribute__((may_alias)) {
    uint32_t size;
    word ready;
    uint32_t votes;
} run;

typedef struct __attribute__((may_alias)) {
    word quick[CLASSES];      /* stacks of what was freed; only quick[PENDING] always exists */
    word partial[CLASSES];    /* lists of the slabs that hold free slots of their own */
    uint32_t demand[CLASSES]; /* bytes in slabs; below a page, requests served without one */
    run runs[RUNS];
} tables;

INLINE bool have_tables(void)
{
    return heap.slot_limit != 0;
}

INLINE tables *the_tables(void)
{
    return (tables *)heap.tables;
}

INLINE word *quick_list(size_t class)
{
    return (word *)heap.tables + class;
}

INLINE size_t class_for(size_t bytes)
{
    return (bytes + ALIGNMENT - 1) / ALIGNMENT;
}

#endif

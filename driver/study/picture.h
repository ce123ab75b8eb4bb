/* A heap at one moment, decoded: data enough to draw it, with no mirror and no layout. */
#ifndef STUDY_PICTURE_H
#define STUDY_PICTURE_H

#include "driver/study/layout.h"

typedef enum { FIELD_HEADER, FIELD_FOOTER, FIELD_FORWARD, FIELD_BACK, FIELD_KINDS } field_kind;

typedef struct {
    uint64_t address; /* 0 if the row has no such field */
    word_content content;
    uint64_t raw;
    uint64_t meaning;  /* a tag's size, or a link's target */
    bool used;         /* what a tag says */
    int previous_used; /* and of the block before: 0, 1, or -1 if it says nothing */
    uint32_t frame;    /* that changed it in the present call, or 0 */
    unsigned line;     /* that frame's, after picture_locate */
} picture_field;

typedef enum { ROW_BLOCK, ROW_END, ROW_BROKEN, ROW_PAYLOAD, ROW_ROOT } row_kind;

/* ROW_BROKEN is where the headers stop making sense. ROW_PAYLOAD is a live block past that. */
typedef struct {
    row_kind kind;
    uint64_t at;
    uint32_t owner;                    /* the operation that returned it, or OP_NONE */
    char *name;                        /* of a root that is a variable */
    picture_field fields[FIELD_KINDS]; /* a root has a forward link only */
} picture_row;

typedef struct {
    picture_row *rows; /* blocks by address, then roots */
    size_t count;
    bool footers_have_flag;
} heap_picture;

heap_picture picture_take(const heap_layout *l, heap_mirror *m);
void picture_locate(heap_picture *p, const traced_program *program);
void picture_free(heap_picture *p);

/* "head" or "heads[3]" for the address of a variable; otherwise NULL. Allocated. */
char *picture_name_of(const heap_mirror *m, uint64_t address);

#endif

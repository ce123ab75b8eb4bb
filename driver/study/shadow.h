/* A copy of a range of the runner's memory, which also knows how each 4-byte word got its value. */
#ifndef STUDY_SHADOW_H
#define STUDY_SHADOW_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum {
    HOLDS_NOTHING, /* it was never written */
    HOLDS_STORE,   /* the only kind whose value the shadow knows */
    HOLDS_PAYLOAD, /* of the block that `op` returned, which may have been freed since */
    HOLDS_COPY,    /* from memcpy or its kin */
} word_content;

typedef struct {
    unsigned content : 2; /* a word_content */
    unsigned frame : 30;  /* of the store or the copy */
    uint32_t op;          /* OP_NONE for an earlier replay */
} word_origin;

typedef struct {
    uint32_t value;
    word_origin origin;
} shadow_word;

enum { SHADOW_PAGE_WORDS = 256, SHADOW_PAGE_BYTES = 4 * SHADOW_PAGE_WORDS };

/* Most pages lie within one payload, and need no words of their own. */
typedef struct {
    shadow_word *words; /* or NULL: they are all like `uniform` */
    shadow_word uniform;
} shadow_page;

typedef struct {
    uint64_t start, size;
    shadow_page *pages; /* untouched ones take no memory */
    size_t page_count;
    size_t *filled; /* the pages that have had words of their own */
    size_t filled_count;
} shadow;

/* Both are multiples of 4. */
shadow shadow_make(uint64_t start, uint64_t size);

static inline bool shadow_covers(const shadow *s, uint64_t address)
{
    return address - s->start < s->size;
}

static inline shadow_word shadow_get(const shadow *s, uint64_t address)
{
    uint64_t offset = address - s->start;
    if (offset / SHADOW_PAGE_BYTES >= s->page_count)
        return (shadow_word){0};
    const shadow_page *page = &s->pages[offset / SHADOW_PAGE_BYTES];
    return page->words ? page->words[offset / 4 % SHADOW_PAGE_WORDS] : page->uniform;
}

/* Sets each word that the range touches, as far as the shadow covers it. */
void shadow_set(shadow *s, uint64_t address, uint64_t size, shadow_word word);
void shadow_free(shadow *s);

#endif

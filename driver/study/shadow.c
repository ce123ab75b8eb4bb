#include "driver/study/shadow.h"

#include <stdlib.h>

#include "driver/base/fatal.h"

shadow shadow_make(uint64_t start, uint64_t size)
{
    size_t count = (size_t)(size / SHADOW_PAGE_BYTES + 1);
    return (shadow){start, size, must_calloc(count, sizeof(shadow_page)), count, NULL, 0};
}

void shadow_set(shadow *s, uint64_t address, uint64_t size, shadow_word word)
{
    if (!shadow_covers(s, address))
        return;
    uint64_t at = address - s->start, end = size < s->size - at ? at + size : s->size;
    for (at -= at % 4; at < end;) {
        shadow_page *page = &s->pages[at / SHADOW_PAGE_BYTES];
        if (at % SHADOW_PAGE_BYTES == 0 && end - at >= SHADOW_PAGE_BYTES) {
            free(page->words);
            *page = (shadow_page){NULL, word};
            at += SHADOW_PAGE_BYTES;
            continue;
        }
        if (!page->words) {
            s->filled = must_grow(s->filled, s->filled_count, sizeof *s->filled);
            s->filled[s->filled_count++] = (size_t)(page - s->pages);
            page->words = must_have(malloc(SHADOW_PAGE_WORDS * sizeof *page->words));
            for (size_t i = 0; i < SHADOW_PAGE_WORDS; i++)
                page->words[i] = page->uniform;
        }
        do {
            page->words[at / 4 % SHADOW_PAGE_WORDS] = word;
            at += 4;
        } while (at < end && at % SHADOW_PAGE_BYTES != 0);
    }
}

void shadow_free(shadow *s)
{
    for (size_t i = 0; i < s->filled_count; i++) {
        free(s->pages[s->filled[i]].words);
        s->pages[s->filled[i]].words = NULL;
    }
    free(s->filled);
    free(s->pages);
    *s = (shadow){0};
}

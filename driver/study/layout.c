#include "driver/study/layout.h"

#include <stdlib.h>

#include "driver/base/fatal.h"

enum { MOST_FIRST_WORDS = 4096, EVENTS_PER_BLOCK = 2 };

void layout_free(heap_layout *l)
{
    free(l->roots);
    *l = (heap_layout){0};
}

uint64_t layout_least_hole(const heap_layout *l)
{
    int64_t links_end = 0;
    for (const link_code *link = l->links; link < l->links + l->link_count; link++)
        if (link->position + (int64_t)link->width > links_end)
            links_end = link->position + (int64_t)link->width;
    return (uint64_t)links_end + (l->footer ? l->footer : l->header);
}

static void walk_add(heap_walk *w, heap_block b)
{
    if (w->count == w->room)
        w->blocks = must_grow(w->blocks, w->room++, sizeof *w->blocks);
    w->blocks[w->count++] = b;
    w->live_count += b.live != OP_NONE;
}

void walk_heap(heap_walk *w, const heap_layout *l, heap_mirror *m)
{
    uint64_t at = m->heap_start + l->first, tag, flags;
    uint64_t end = m->heap_start + m->heap_size + l->header - l->tail;
    w->count = w->live_count = 0;
    while (at < end && mirror_read(m, at - l->header, 4, &tag) &&
           mirror_read(m, at - l->flag, 4, &flags)) {
        uint64_t size = layout_size(l, tag);
        if (size < l->header || size % 4 != 0 || size > end - at)
            break;
        uint32_t owner = mirror_owner(m, at);
        walk_add(w, (heap_block){at, size,
                                 owner != OP_NONE && m->addresses[owner] == at ? owner : OP_NONE,
                                 layout_says_used(l, flags), 0});
        at += size;
    }
    w->stop = at;
    w->whole = at == end || (w->count == 0 && at > end); /* a heap may begin at the first malloc */
    m->budget -= (int64_t)w->count * EVENTS_PER_BLOCK;
}

void walk_free(heap_walk *w)
{
    free(w->blocks);
    *w = (heap_walk){0};
}

heap_block *walk_find(const heap_walk *w, const heap_layout *l, uint64_t address)
{
    size_t low = 0, high = w->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        heap_block *b = &w->blocks[middle];
        if (address + l->header < b->at)
            high = middle;
        else if (address + l->header - b->at >= b->size)
            low = middle + 1;
        else
            return b;
    }
    return NULL;
}

static uint64_t link_decode(const heap_mirror *m, link_code code, uint64_t address, uint64_t value)
{
    uint64_t bias = (uint64_t)(int64_t)code.bias;
    uint64_t signed_value = code.width == 4 ? (uint64_t)(int64_t)(int32_t)value : value;
    if (code.base == LINK_RELATIVE)
        return address - (uint64_t)(int64_t)code.position + signed_value * code.scale + bias;
    if (value == 0 || signed_value == UINT64_MAX)
        return 0;
    if (code.base == LINK_OFFSET)
        return m->heap_start + value * code.scale + bias;
    return (code.width == 4 ? m->heap_start >> 32 << 32 : 0) + value + bias;
}

link_target walk_follow(const heap_walk *w, const heap_layout *l, const heap_mirror *m,
                        link_code code, uint64_t address)
{
    uint64_t value;
    if (!mirror_read(m, address, code.width, &value))
        return (link_target){.kind = TARGET_UNWRITTEN};
    uint64_t at = value == 0 ? 0 : link_decode(m, code, address, value);
    heap_block *b = walk_find(w, l, at);
    if (b && b->used && b->live == OP_NONE)
        return (link_target){TARGET_NONE, at, b};
    if (b)
        return (link_target){b->at != at ? TARGET_INSIDE
                             : b->used   ? TARGET_LIVE
                                         : TARGET_HOLE,
                             at, b};
    if (at == w->stop)
        return (link_target){TARGET_END, at, NULL};
    enum { SENTINEL_REACH = 64 };
    bool own = at == 0 || at + SENTINEL_REACH - m->heap_start < l->first + SENTINEL_REACH ||
               at + SENTINEL_REACH - m->variables.start < m->variables.size + 2 * SENTINEL_REACH;
    return (link_target){own ? TARGET_NONE : TARGET_WILD, at, NULL};
}

size_t walk_outside_count(const heap_layout *l, const heap_mirror *m)
{
    uint64_t words = l->first > l->header ? (l->first - l->header) / 4 : 0;
    return m->named_count + (size_t)(words < MOST_FIRST_WORDS ? words : MOST_FIRST_WORDS);
}

uint64_t walk_outside_word(const heap_mirror *m, size_t index)
{
    return index < m->named_count ? m->named[index] : m->heap_start + 4 * (index - m->named_count);
}

static const heap_block *walk_list(heap_walk *w, const heap_layout *l, const heap_mirror *m,
                                   link_code code, uint64_t root)
{
    link_target first = walk_follow(w, l, m, code, root), next = first;
    const heap_block *last = NULL;
    while (next.kind == TARGET_HOLE && !next.block->listed_by) {
        next.block->listed_by = root;
        last = next.block;
        next = walk_link(w, l, m, last, LINK_FORWARD);
    }
    bool closed = next.kind == TARGET_HOLE && next.block->listed_by == root;
    return closed && !(l->is_circular && next.block == first.block) ? last : NULL;
}

/* The probes may not have reached every list, so any word that could be a head counts as one. */
const heap_block *walk_lists(heap_walk *w, const heap_layout *l, heap_mirror *m)
{
    const heap_block *cycle = NULL;
    link_code like_a_head = l->links[LINK_FORWARD];
    for (const heap_root *root = l->roots; root < l->roots + l->root_count; root++) {
        const heap_block *closing =
            root->is_head ? walk_list(w, l, m, root->code, root_address(root, m)) : NULL;
        cycle = cycle ? cycle : closing;
        like_a_head = root->is_head ? root->code : like_a_head;
    }
    size_t count = walk_outside_count(l, m);
    for (size_t i = 0; i < count; i++)
        walk_list(w, l, m, like_a_head, walk_outside_word(m, i));
    m->budget -= (int64_t)(count + w->count * EVENTS_PER_BLOCK);
    return cycle;
}

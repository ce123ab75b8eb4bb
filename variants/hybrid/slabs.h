/*
 * A slab is a used block cut into equal slots that have no tags.
 *
 *   | tag | slot | slot | slot ...... | less than a slot | trailer |
 *
 * A free slot is idle, on its class's quick list, where the slab knows nothing of it; or, after a
 * flush, stranded in its slab, which makes the slab partial. The first slot to come back is the
 * anchor, and links the slab to the class's other partial slabs. Later ones go on the slab's own
 * stack. A slab that has all its slots back is freed.
 */
#ifndef HYBRID_SLABS_H
#define HYBRID_SLABS_H

#include "pagemap.h"
#include "space.h"

enum { SLAB_OVERHEAD = ALIGNMENT, SLAB_MAX = 8192 };

/*
 * The trailer is a word of fields, named here by their lowest bits. Positions are in GRAINs
 * back from the trailer. Bit-fields would compile to twice the instructions.
 */
typedef enum {
    OWN_UNITS = 1, /* the size of the slab's own stack */
    OWN_TOP = 1 << 10,
    ANCHOR = 1 << 20,  /* 0 unless the slab is partial */
    SETTLED = 1 << 30, /* dissolve.h left it so, and no slot has come back since */
} trailer_field;
_Static_assert(2 * WORD <= SLAB_OVERHEAD, "the trailer and the next block's tag must fit");
_Static_assert(SLAB_MAX / GRAIN <= OWN_TOP, "distances must fit");

INLINE size_t trailer_get(word trailer, trailer_field field)
{
    return trailer / (word)field % OWN_TOP;
}

typedef struct __attribute__((may_alias)) {
    word next, prev;
} anchor_links;
_Static_assert(offsetof(anchor_links, prev) == WORD, "`prev` of no anchor must be the spill word");

INLINE anchor_links *links_in(offset anchor)
{
    return (anchor_links *)address_of(anchor);
}

/* The distance from a slab to its trailer. */
INLINE size_t slab_room(offset slab)
{
    return block_size(slab) - SLAB_OVERHEAD;
}

INLINE word *slab_trailer(offset slab)
{
    return word_at(slab + slab_room(slab));
}

INLINE size_t slab_slots(offset slab, size_t cls)
{
    return (uint32_t)slab_room(slab) / (uint32_t)(cls * ALIGNMENT);
}

INLINE offset slab_anchor(offset slab)
{
    size_t back = trailer_get(*slab_trailer(slab), ANCHOR);
    return back ? slab + slab_room(slab) - back * GRAIN : 0;
}

INLINE stack slab_own_stack(offset slab)
{
    word trailer = *slab_trailer(slab);
    offset top = slab + slab_room(slab) - trailer_get(trailer, OWN_TOP) * GRAIN;
    size_t units = trailer_get(trailer, OWN_UNITS);
    return stack_make(units ? top : 0, units);
}

/* The bytes stranded in a partial slab. */
INLINE size_t slab_stranded(offset slab, size_t cls)
{
    return (trailer_get(*slab_trailer(slab), OWN_UNITS) + cls) * ALIGNMENT;
}

INLINE void partial_insert(offset anchor, size_t cls)
{
    word next = info_of(cls)->partial;
    *links_in(anchor) = (anchor_links){next, 0};
    links_in(next)->prev = (word)anchor;
    info_of(cls)->partial = (word)anchor;
}

/* Makes a partial slab forget its free slots. */
INLINE void partial_remove(offset slab, size_t cls)
{
    anchor_links links = *links_in(slab_anchor(slab));
    *(links.prev ? &links_in(links.prev)->next : &info_of(cls)->partial) = links.next;
    links_in(links.next)->prev = links.prev;
    heap.stranded -= (word)slab_stranded(slab, cls);
    *slab_trailer(slab) = 0;
}

/* Makes a used block a slab whose slots are all handed out. Returns how many there are. */
INLINE size_t slab_enrol(offset slab, size_t cls)
{
    size_t size = block_size(slab), slots = slab_slots(slab, cls);
    *slab_trailer(slab) = 0;
    map_mark(slab, slab + size, cls);
    info_of(cls)->demand += (word)(slots * cls);
    heap.slab_bytes += (word)size;
    return slots;
}

/* Makes a slab an ordinary used block, except that it still owns its pages. */
INLINE void slab_retire(offset slab, size_t cls)
{
    if (slab_anchor(slab))
        partial_remove(slab, cls);
    info_of(cls)->demand -= (word)(slab_slots(slab, cls) * cls);
    heap.slab_bytes -= (word)block_size(slab);
}

OUTLINE void slab_release(offset slab, size_t cls)
{
    slab_retire(slab, cls);
    map_unmark(slab, slab + block_size(slab));
    block_release(slab);
}

/* Makes a used block a slab, and puts its slots on the quick list, which must be empty. */
INLINE void slab_open(offset slab, size_t cls)
{
    size_t size = cls * ALIGNMENT, slots = slab_enrol(slab, cls);
    stack below = *quick_list(cls) = stack_make(slab, slots * cls);
    stack step = stack_make(size, 0) - stack_make(0, cls);
    unsigned char *slot = address_of(slab), *last = slot + (slots - 1) * size;
    for (; slot != last; slot += size)
        *(stack *)slot = below += step;
    *(stack *)last = 0;
}

/* Returns the first partial slab's anchor. Its other free slots fill the empty quick list. */
INLINE offset slab_reopen(size_t cls)
{
    offset anchor = info_of(cls)->partial, slab = map_slab_of(anchor);
    *quick_list(cls) = slab_own_stack(slab);
    partial_remove(slab, cls);
    return anchor;
}

/*
 * Moves the top slot of a stack back to its slab, with as many below it as are from the same one.
 * Returns how many slots that was.
 */
INLINE size_t slab_return(stack *members, size_t cls)
{
    offset slab = map_slab_of(stack_top(*members)), end = slab + slab_room(slab);
    offset anchor = slab_anchor(slab);
    stack own = slab_own_stack(slab);
    size_t units = stack_units(own), count = 0;
    if (!anchor) {
        anchor = stack_pop(members);
        partial_insert(anchor, cls);
        count++;
    }
    for (; stack_top(*members) - slab < end - slab; count++) {
        offset slot = stack_pop(members);
        *stack_below(slot) = own;
        own = stack_make(slot, units += cls);
    }
    size_t top_back = units ? end - stack_top(own) : 0;
    *word_at(end) = (word)((end - anchor) / GRAIN * ANCHOR + top_back / GRAIN * OWN_TOP + units);
    heap.stranded += (word)(count * cls * ALIGNMENT);
    if (unlikely((units + 2 * cls) * ALIGNMENT > end - slab))
        slab_release(slab, cls);
    return count;
}

#endif

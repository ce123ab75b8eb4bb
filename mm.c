/*
 * One explicit free list, newest first, with boundary tags. Merges on every free.
 * free takes constant time; malloc is at worst linear in the number of free blocks.
 *
 *          0     4      8      12            size-4   size
 *   used   | tag | payload .......................... |
 *   free   | tag | next | prev | unused ...  | size   |
 *                ^ aligned; the address the caller sees
 *
 *   heap   | anchor | block | block | ... | block | end tag |
 *
 *   tag     the size, with PREV_USED in bit 1 and USED in bit 0. Only a free block needs a footer,
 *           because PREV_USED tells the next block whether there is one to read.
 *   links   32-bit offsets from the anchor, so the layout is the same at 32 and 64 bits
 *   anchor  the first 12 bytes of a free block and no more. The list is a ring through it, so
 *           linking and unlinking have no special cases.
 *
 * A free block is also called a hole. Two kinds stay out of the list until they merge: a crumb,
 * which has room for its tags but not for links, and the top hole, which ends the heap. The top
 * hole is the one that can grow, so it is used last.
 *
 * Five policies keep holes few and large, and a sixth keeps searches short:
 *   - The heap grows by what is missing, not by a fixed chunk (take_from_top).
 *   - The search compares several fits and takes the tightest (find_hole).
 *   - Small blocks are kept apart from large ones (is_small).
 *   - realloc uses the neighbouring holes and the heap's end before it moves a block.
 *   - A block that shrinks moves to a tighter hole, if there is one (resize_or_move).
 *   - Holes that a search found too small become old, and larger requests skip them (find_hole).
 *
 * Between calls, as mm_checkheap verifies:
 *   I1  Blocks tile the heap from the anchor to a used end tag of size 0.
 *   I2  Every other size is a positive multiple of ALIGNMENT.
 *   I3  PREV_USED equals USED of the block before; the first block has it set.
 *   I4  No two holes touch.
 *   I5  A hole's footer equals its size.
 *   I6  The list holds each hole once, except crumbs and the top hole, and nothing else.
 *   I7  Each prev link undoes the next link that leads to it.
 *   I8  heap.old is in the ring, and from there to the anchor no hole is above heap.old_limit.
 *   I9  The reserve, if there is one, is a used block.
 */
#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define MM_EXTRAS
#include "config.h"
#include "memlib.h"
#include "mm.h"

team_t team = {"Reference", "The malloc lab authors", "reference", "", ""};

/* A common path pays for no call, and a rare one costs its caller no saved registers. */
#define IN_LINE inline __attribute__((always_inline))
#define OUT_OF_LINE __attribute__((noinline))

typedef struct block block; /* never defined; points at a block's tag */
typedef uint32_t word;      /* a tag, a link or a size */

/* The layout. NEXT and PREV are positions within a block. */
enum { WORD = 4, NEXT = 4, PREV = 8, ANCHOR_SIZE = 12, MIN_LISTED = 16 };
enum { USED = 1, PREV_USED = 2, FLAGS = USED | PREV_USED };

/*
 * The policies' settings, each explained where it is used. They are macros so that others can be
 * tried: mdriver compare --sweep MAX_FITS=1,4,12
 */
#ifndef MAX_FITS
#define MAX_FITS 12
#endif
#ifndef CLOSE_FIT
#define CLOSE_FIT 64
#endif
#ifndef MIN_MISSES
#define MIN_MISSES 2
#endif
#ifndef MAX_MISSES
#define MAX_MISSES 48
#endif
#ifndef BYTES_PER_MISS
#define BYTES_PER_MISS 8
#endif
#ifndef LONG_SEARCH
#define LONG_SEARCH 64
#endif
#ifndef MIN_SHRINK
#define MIN_SHRINK 32
#endif
#ifndef MEAN_WINDOW
#define MEAN_WINDOW 16
#endif
#ifndef MAX_SAMPLE
#define MAX_SAMPLE 16384
#endif
#ifndef MAX_SMALL
#define MAX_SMALL 512
#endif
#ifndef RESERVE_SHARE
#define RESERVE_SHARE 16
#endif
#ifndef MAX_RESERVE
#define MAX_RESERVE 4096
#endif
#ifndef MIN_SLIDE_GAP
#define MIN_SLIDE_GAP 512
#endif
#ifndef SLIDE_SHARE
#define SLIDE_SHARE 64
#endif

/* mem_sbrk takes an int, and an offset has 32 bits. */
static const size_t MAX_REQUEST = INT_MAX - 2 * ALIGNMENT;
static const size_t MAX_OFFSET = UINT32_MAX - ALIGNMENT;

_Static_assert(ALIGNMENT > FLAGS, "the flags must fit below the size bits");
_Static_assert(ALIGNMENT >= 2 * WORD, "the smallest hole must hold a tag and a footer");
_Static_assert((ANCHOR_SIZE + WORD) % ALIGNMENT == 0, "the first payload must be aligned");

static struct {
    block *anchor;
    block *end;      /* the end tag */
    block *reserve;  /* space set aside for small blocks, or NULL */
    block *old;      /* the first old hole, or the anchor; all after it in the list are old too */
    word old_limit;  /* no old hole is larger */
    word patience;   /* the steps that searches may waste before old_limit rises */
    word last_size;  /* what the last search looked for; 0 after any free or realloc */
    word recent_sum; /* MEAN_WINDOW times the running mean of the block sizes asked for */
} heap;

/* ---- Blocks ---- */

static inline block *block_at(block *b, size_t distance)
{
    return (block *)((char *)b + distance);
}

static inline block *block_back(block *b, size_t distance)
{
    return (block *)((char *)b - distance);
}

/* The same bytes are payload one moment and a link the next; memcpy may alias anything. */
static inline word load(const block *b, ptrdiff_t position)
{
    word value;
    memcpy(&value, (const char *)b + position, sizeof value); /* one load once optimized */
    return value;
}

static inline void store(block *b, ptrdiff_t position, word value)
{
    memcpy((char *)b + position, &value, sizeof value);
}

static inline word block_size(const block *b)
{
    return load(b, 0) & ~(word)FLAGS;
}

static inline bool block_is_used(const block *b)
{
    return load(b, 0) & USED;
}

/* PREV_USED or 0, ready to go into a new tag. */
static inline word block_prev_flag(const block *b)
{
    return load(b, 0) & PREV_USED;
}

static inline word block_offset(const block *b)
{
    return (word)((uintptr_t)b - (uintptr_t)heap.anchor);
}

static inline void *block_payload(block *b)
{
    return (char *)b + WORD;
}

static inline block *block_of(void *payload)
{
    return (block *)((char *)payload - WORD);
}

/* The size of the hole that ends at `b`, or 0 if a used block does. */
static inline word hole_before(const block *b)
{
    return block_prev_flag(b) ? 0 : load(b, -WORD);
}

/* The size of the hole that starts at `b`, or 0 if a used block does. */
static inline word hole_at(const block *b)
{
    return block_is_used(b) ? 0 : block_size(b);
}

/* Writes a used block's tag, and tells the block after it. */
static inline void mark_used(block *b, word size, word prev_flag)
{
    block *after = block_at(b, size);
    store(b, 0, size | prev_flag | USED);
    store(after, 0, load(after, 0) | PREV_USED);
}

/* Writes a hole's tag and footer. */
static inline void mark_free(block *b, word size)
{
    store(b, 0, size | PREV_USED);
    store(block_at(b, size), -WORD, size);
}

/* The block size for a request of 1 to MAX_REQUEST bytes. */
static inline word size_for(size_t request)
{
    return ((word)request + WORD + ALIGNMENT - 1) & ~(word)(ALIGNMENT - 1);
}

static inline word smaller(word a, word b)
{
    return a < b ? a : b;
}

/* ---- The free list ---- */

static inline block *list_next(const block *b)
{
    return block_at(heap.anchor, load(b, NEXT));
}

static inline void list_insert(block *b, word prev)
{
    block *anchor = heap.anchor;
    word self = block_offset(b), next = load(block_at(anchor, prev), NEXT);
    store(b, NEXT, next);
    store(b, PREV, prev);
    store(block_at(anchor, prev), NEXT, self);
    store(block_at(anchor, next), PREV, self);
}

static inline void list_remove(const block *b)
{
    block *anchor = heap.anchor;
    word next = load(b, NEXT), prev = load(b, PREV);
    store(block_at(anchor, prev), NEXT, next);
    store(block_at(anchor, next), PREV, prev);
    if (b == heap.old)
        heap.old = block_at(anchor, next);
}

static inline bool belongs_in_list(block *hole, word size)
{
    return size >= MIN_LISTED && block_at(hole, size) != heap.end;
}

/* Makes a hole of bytes that lie between two used blocks. */
static inline void add_hole(block *b, word size)
{
    block *after = block_at(b, size);
    mark_free(b, size);
    store(after, 0, load(after, 0) & ~(word)PREV_USED);
    if (belongs_in_list(b, size))
        list_insert(b, 0); /* after the anchor: newest first */
}

/* Hands a hole's bytes to the caller, who must make them part of a block. There may be none. */
static inline void remove_hole(block *b, word size)
{
    if (belongs_in_list(b, size))
        list_remove(b);
}

/* Turns a used block into a hole, merged with the holes beside it. */
static IN_LINE void release(block *b)
{
    word size = block_size(b), ahead = hole_at(block_at(b, size));
    remove_hole(block_at(b, size), ahead);
    word gap = hole_before(b);
    remove_hole(block_back(b, gap), gap);
    add_hole(block_back(b, gap), gap + size + ahead);
    heap.last_size = 0;
}

/* ---- Placement ---- */

/*
 * Good fit: nearly best fit's utilization at a fraction of its cost. Looks beyond the first fit
 * until one wastes under 1/CLOSE_FIT, or it has seen enough holes that fit or that miss. A small
 * request has little to gain, so it allows few misses.
 */
static IN_LINE block *improve_fit(block *best, word size, const block *stop)
{
    word best_waste = block_size(best) - size, fits = 1, misses = 0;
    word max_misses = smaller(MIN_MISSES + size / BYTES_PER_MISS, MAX_MISSES);
    block *b = list_next(best);
    while (b != stop && best_waste > size / CLOSE_FIT && fits < MAX_FITS && misses <= max_misses) {
        word waste = block_size(b) - size; /* wraps to a huge value if the hole is too small */
        best = waste < best_waste ? b : best;
        best_waste = smaller(waste, best_waste);
        fits += block_size(b) >= size;
        misses += block_size(b) < size;
        b = list_next(b);
    }
    return best;
}

/*
 * Whether the holes that a search passed may become old. A higher old_limit sends more requests
 * through the whole list, so it rises only once searches have wasted as many steps as that takes.
 */
static inline bool may_become_old(word passed, word largest)
{
    if (largest > heap.old_limit) {
        heap.patience -= smaller(passed, heap.patience);
        if (heap.patience == 0)
            heap.old_limit = largest;
    }
    return largest <= heap.old_limit;
}

/* A listed hole of at least `size` bytes, or NULL if there is none. */
static IN_LINE block *find_hole(word size)
{
    block *b = list_next(heap.anchor);
    block *stop = size > heap.old_limit ? heap.old : heap.anchor;
    if (b == stop)
        return NULL;
    /* The rest of the last choice heads the list, and the same request would choose it again. */
    if (size == heap.last_size && block_size(b) >= size)
        return b;
    heap.last_size = size;

    word passed = 0, largest = 0;
    bool among_old = false;
    for (; b != stop && block_size(b) < size; b = list_next(b), passed++) {
        largest = block_size(b) > largest ? block_size(b) : largest;
        among_old |= b == heap.old;
    }
    if (b == heap.anchor) { /* it saw every hole */
        heap.old_limit = largest;
        heap.patience = passed;
    }
    if (b == stop) {
        if (may_become_old(passed, largest))
            heap.old = list_next(heap.anchor);
        return NULL;
    }
    if (passed >= LONG_SEARCH && may_become_old(passed, largest)) {
        list_remove(heap.anchor); /* turns the ring, so that the holes passed come last */
        list_insert(heap.anchor, load(b, PREV));
        heap.old = among_old ? b : heap.old;
    }
    return improve_fit(b, size, stop);
}

/*
 * Blocks of like size tend to die together. Keeping small ones apart from large ones lets the
 * large merge when freed, where a small survivor between each pair would prevent it. Any fixed
 * threshold suits only some programs, so "small" means under half the mean of recent requests.
 * Samples are capped, or one huge request would skew that mean for a long time.
 */
static inline bool is_small(word size)
{
    heap.recent_sum += smaller(size, MAX_SAMPLE) - heap.recent_sum / MEAN_WINDOW;
    return size <= MAX_SMALL && size < heap.recent_sum / (2 * MEAN_WINDOW);
}

/* Uses the first `size` of `span` bytes that end at a used block, and makes the rest a hole. */
static inline void use_front(block *b, word span, word size, word prev_flag)
{
    if (span == size) {
        mark_used(b, size, prev_flag);
    } else {
        store(b, 0, size | prev_flag | USED);
        add_hole(block_at(b, size), span - size);
    }
}

/* Cuts a small block from a listed hole's low end, and any other from its high end. */
static IN_LINE block *take_from_hole(block *hole, word size, bool small)
{
    word rest = block_size(hole) - size;
    if (small || rest == 0) {
        list_remove(hole);
        use_front(hole, size + rest, size, PREV_USED);
        return hole;
    }
    if (rest >= MIN_LISTED && hole == list_next(heap.anchor)) {
        mark_free(hole, rest); /* it would leave the head of the list only to come back */
    } else {
        list_remove(hole);
        add_hole(hole, rest);
    }
    mark_used(block_at(hole, rest), size, 0);
    return block_at(hole, rest);
}

/* Moves the end tag up. The caller must make the new bytes part of a used block. */
static inline bool extend_heap(word bytes)
{
    if (bytes > MAX_OFFSET - block_offset(heap.end) ||
        mem_sbrk((int)bytes) != block_payload(heap.end))
        return false;
    heap.end = block_at(heap.end, bytes);
    store(heap.end, 0, USED | PREV_USED);
    return true;
}

/* Cuts a block from the top hole, growing the heap by whatever that lacks. NULL if it cannot. */
static inline block *take_from_top(word size)
{
    word span = hole_before(heap.end);
    block *b = block_back(heap.end, span);
    if (span >= size)
        use_front(b, span, size, PREV_USED);
    else if (extend_heap(size - span))
        store(b, 0, size | PREV_USED | USED);
    else
        return NULL;
    return b;
}

/* The reserve looks used, so it would keep holes from merging: the first free gives it up. */
static OUT_OF_LINE void drop_reserve(void)
{
    if (heap.reserve)
        release(heap.reserve);
    heap.reserve = NULL;
}

/*
 * At the top, blocks would land in the order they are asked for, small between large. So a small
 * block takes room for more of its size, in proportion to the heap, and the next ones use that.
 */
static inline block *take_from_reserve(word size)
{
    if (!heap.reserve || block_size(heap.reserve) < size) {
        word extra = smaller(block_offset(heap.end) / RESERVE_SHARE, MAX_RESERVE);
        drop_reserve();
        heap.reserve = take_from_top(size + extra / size * size);
        if (!heap.reserve)
            return take_from_top(size);
    }
    block *b = heap.reserve;
    word rest = block_size(b) - size;
    heap.reserve = rest ? block_at(b, size) : NULL;
    store(b, 0, size | PREV_USED | USED);
    if (rest)
        store(heap.reserve, 0, rest | PREV_USED | USED);
    return b;
}

/* The payload for a request that no listed hole fits, or NULL if the heap is full. */
static OUT_OF_LINE void *malloc_at_top(word size, bool small)
{
    block *b = small ? take_from_reserve(size) : take_from_top(size);
    if (b || !heap.reserve)
        return b ? block_payload(b) : NULL;
    drop_reserve(); /* the heap is full, so every byte counts */
    return mm_malloc(size - WORD);
}

/* ---- Resizing ---- */

/*
 * How far the heap's last block should slide into the hole before it rather than grow the heap.
 * Sliding copies the block, so the hole must be worth it. Half stays for other requests, which
 * would otherwise land after the block and force it to move.
 */
static word slide_at_end(word gap, word size)
{
    bool worth_it = gap >= MIN_SLIDE_GAP && gap >= size / SLIDE_SHARE;
    return worth_it ? gap / 2 & ~(word)(ALIGNMENT - 1) : 0;
}

/* A buffer that keeps growing soon ends the heap, and then grows with it. False if `b` cannot. */
static inline bool grow_with_heap(block *b, word size)
{
    word old_size = block_size(b);
    if (size <= old_size || block_at(b, old_size) != heap.end || heap.reserve ||
        slide_at_end(hole_before(b), size) != 0 || !extend_heap(size - old_size))
        return false;
    store(b, 0, size | block_prev_flag(b) | USED);
    return true;
}

/* Resizes `b` using only the holes beside it and the heap's end. NULL, and no change, if not. */
static block *resize_nearby(block *b, word size)
{
    word old_size = block_size(b);
    block *after = block_at(b, old_size);
    word gap = hole_before(b), ahead = hole_at(after);
    word span = old_size + ahead;
    bool last = block_at(b, span) == heap.end;
    word slide = 0; /* how far the block moves down into the gap */

    if (span < size) {
        slide = last ? slide_at_end(gap, size) : gap;
        if (span + slide < size) {
            if (last && extend_heap(size - span - slide))
                span = size - slide;
            else if (span + gap >= size)
                slide = gap;
            else
                return NULL;
        }
    }

    if (!last) /* the top hole is not listed, and the end tag may have moved */
        remove_hole(after, ahead);
    if (slide == 0) {
        use_front(b, span, size, block_prev_flag(b));
        return b;
    }
    block *hole = block_back(b, gap), *slid = block_back(b, slide);
    remove_hole(hole, gap);
    memmove(block_payload(slid), block_payload(b), old_size - WORD);
    use_front(slid, span + slide, size, PREV_USED);
    if (slide < gap)
        add_hole(hole, gap - slide);
    return slid;
}

/* Blocks trimmed in place would stay scattered, so one that shrinks prefers a tighter hole. */
static OUT_OF_LINE void *resize_or_move(void *ptr, size_t size)
{
    block *b = block_of(ptr);
    word needed = size_for(size), old_size = block_size(b);
    drop_reserve();
    block *hole = needed + MIN_SHRINK <= old_size ? find_hole(needed) : NULL;
    bool tighter = hole && block_size(hole) < old_size;
    heap.last_size = 0;
    block *resized = tighter ? NULL : resize_nearby(b, needed);
    if (resized)
        return block_payload(resized);
    void *moved = tighter ? block_payload(take_from_hole(hole, needed, false)) : mm_malloc(size);
    if (moved) {
        memcpy(moved, ptr, smaller(needed, old_size) - WORD);
        mm_free(ptr);
    }
    return moved;
}

/* ---- The interface ---- */

int mm_init(void)
{
    size_t pad = -(uintptr_t)mem_sbrk(0) % ALIGNMENT; /* not every memlib aligns its heap */
    char *start = mem_sbrk((int)pad + ANCHOR_SIZE + WORD);
    if (start == (void *)-1 || start == NULL) /* nor do they all fail alike */
        return -1;
    memset(&heap, 0, sizeof heap);
    memset(start + pad, 0, ANCHOR_SIZE); /* the anchor links to itself */
    heap.anchor = heap.old = (block *)(start + pad);
    heap.end = block_at(heap.anchor, ANCHOR_SIZE);
    store(heap.end, 0, USED | PREV_USED);
    return 0;
}

void *mm_malloc(size_t size)
{
    if (size == 0 || size > MAX_REQUEST)
        return NULL;
    word needed = size_for(size);
    bool small = is_small(needed);
    block *hole = find_hole(needed);
    return hole ? block_payload(take_from_hole(hole, needed, small)) : malloc_at_top(needed, small);
}

void mm_free(void *ptr)
{
    if (!ptr)
        return;
    if (heap.reserve)
        drop_reserve();
    release(block_of(ptr));
}

size_t mm_usable_size(void *ptr)
{
    return ptr ? block_size(block_of(ptr)) - WORD : 0;
}

void *mm_realloc(void *ptr, size_t size)
{
    if (!ptr)
        return mm_malloc(size);
    if (size == 0)
        mm_free(ptr);
    if (size == 0 || size > MAX_REQUEST)
        return NULL;
    return grow_with_heap(block_of(ptr), size_for(size)) ? ptr : resize_or_move(ptr, size);
}

void *mm_calloc(size_t count, size_t size)
{
    if (size != 0 && count > SIZE_MAX / size)
        return NULL;
    void *ptr = mm_malloc(count * size);
    return ptr ? memset(ptr, 0, count * size) : NULL;
}

/* ---- The heap checker. It trusts no size or link until it has checked it. ---- */

/* The sums of this over two different sets of holes all but never agree. */
static uint64_t digest(const block *b)
{
    uint64_t mixed = block_offset(b) * UINT64_C(0x9e3779b97f4a7c15);
    return mixed ^ mixed >> 32;
}

static bool broken(int line, const block *b, const char *invariant)
{
    fprintf(stderr, "mm_checkheap (line %d): %s, at heap offset %lu\n", line, invariant,
            (unsigned long)block_offset(b));
    return false;
}

static bool check_blocks(int line, uint64_t *holes)
{
    bool prev_used = true, reserve_seen = !heap.reserve;
    block *b = block_at(heap.anchor, ANCHOR_SIZE);
    for (;; b = block_at(b, block_size(b))) {
        word size = block_size(b);
        if ((block_prev_flag(b) != 0) != prev_used)
            return broken(line, b, "I3: PREV_USED disagrees with the block before");
        if (b == heap.end)
            break;
        if (size == 0 || size % ALIGNMENT != 0)
            return broken(line, b, "I2: a block's size is 0 or misaligned");
        if (size > block_offset(heap.end) - block_offset(b))
            return broken(line, b, "I1: a block runs past the heap's end");
        if (!block_is_used(b)) {
            if (!prev_used)
                return broken(line, b, "I4: two holes touch");
            if (load(block_at(b, size), -WORD) != size)
                return broken(line, b, "I5: a hole's footer differs from its size");
            if (belongs_in_list(b, size))
                *holes += digest(b);
        }
        reserve_seen |= b == heap.reserve && block_is_used(b);
        prev_used = block_is_used(b);
    }
    if (block_size(b) != 0 || !block_is_used(b) || (char *)b + WORD - 1 != mem_heap_hi())
        return broken(line, b, "I1: the heap does not end in a used tag of size 0");
    return reserve_seen || broken(line, heap.reserve, "I9: the reserve is not a used block");
}

/* Ends even on a damaged list: re-entering any block but the anchor would break I7. */
static bool check_list(int line, uint64_t holes)
{
    bool old = false;
    block *b = heap.anchor;
    for (;;) {
        word next = load(b, NEXT);
        if (next != 0 && ((next + WORD) % ALIGNMENT != 0 ||
                          (uint64_t)next + MIN_LISTED > block_offset(heap.end)))
            return broken(line, b, "I6: a next link points at no block");
        if (next != 0 && block_is_used(list_next(b)))
            return broken(line, list_next(b), "I6: a used block is in the list");
        if (load(list_next(b), PREV) != block_offset(b))
            return broken(line, list_next(b), "I7: a prev link does not point back");
        if (next == 0)
            break;
        b = list_next(b);
        old |= b == heap.old;
        if (old && block_size(b) > heap.old_limit)
            return broken(line, b, "I8: an old hole is larger than old_limit");
        holes -= digest(b);
    }
    if (holes != 0)
        return broken(line, heap.anchor, "I6: the list and the heap hold different holes");
    return old || heap.old == heap.anchor || broken(line, heap.old, "I8: heap.old is not listed");
}

bool mm_checkheap(int line)
{
    uint64_t holes = 0;
    return check_blocks(line, &holes) && check_list(line, holes);
}

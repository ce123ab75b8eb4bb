/*
 * tree, with a conservative mark-and-sweep collector: mm_garbage_collect frees every block that
 * its roots do not reach. Any aligned word of a payload may be a pointer.
 * Cost: malloc clears each block, or its last owner's pointers would keep garbage alive.
 *
 * A collection must find the block that holds an address, and remember which blocks it has yet to
 * scan, even when the heap is full. So it borrows the footers, which only repeat the tags, and the
 * sweep writes them back. Each becomes a note: three flags, and a link that halves a run of blocks.
 *
 *   run    | head | lower half ......... | upper half ......... |
 *              `---------- link ---------^
 *
 * The heap is one run and each half is another, so the blocks form a balanced search tree. With n
 * blocks, following a pointer takes log n steps, whatever the shape of the graph.
 */
#include "parts/recipe.h"

static const recipe RECIPE = {.clear_payloads = true};

#include "parts/index_tree.h"

enum {
    REACHED = 1, /* a root leads to this block */
    SCANNED = 2, /* its own pointers have been followed */
    PENDING = 4, /* the run that it heads may hold a block that is reached and not scanned */
    NOTE_FLAGS = REACHED | SCANNED | PENDING
};

_Static_assert(ALIGNMENT > NOTE_FLAGS, "the flags must fit below a link");

/* A heap has fewer than 2^28 blocks, so it cannot be halved this often. */
enum { MAX_HALVINGS = 32 };

/* The blocks from `head` up to, but not including, `stop`. */
typedef struct {
    block head;
    block stop;
} run;

static place note_place(block b)
{
    return footer_before(block_after(b));
}

static word note_of(block b)
{
    return word_at(note_place(b));
}

static void set_note(block b, word note)
{
    set_word(note_place(b), note);
}

static block link_of(block b)
{
    return note_of(b) & ~(word)NOTE_FLAGS;
}

static run lower_half(run r)
{
    return (run){block_after(r.head), link_of(r.head)};
}

static run upper_half(run r)
{
    return (run){link_of(r.head), r.stop};
}

static word count_blocks(void)
{
    word count = 0;
    for (block b = heap.first; b != heap.end; b = block_after(b))
        count++;
    return count;
}

/* Turns every footer into a note with no flags. A head gets its link when its lower half ends. */
static void link_runs(void)
{
    struct {
        block head;
        word upper_length;
    } waiting[MAX_HALVINGS];
    word depth = 0;
    block b = heap.first;
    word length = count_blocks(); /* of the run that starts at b */
    while (length > 0 || depth > 0) {
        if (length > 0) {
            waiting[depth].head = b;
            waiting[depth++].upper_length = (length - 1) / 2;
            length /= 2;
            b = block_after(b);
        } else {
            set_note(waiting[--depth].head, b);
            length = waiting[depth].upper_length;
        }
    }
}

/* Marks the used block that `pointer` is in or just past, and leaves a trail of PENDING to it. */
static void reach(const void *pointer)
{
    uintptr_t offset = (uintptr_t)pointer - (uintptr_t)heap.base;
    if (offset < heap.first || offset >= heap.end)
        return;
    block b = heap.first;
    while (offset >= block_after(b)) {
        set_note(b, note_of(b) | PENDING);
        b = offset >= link_of(b) ? link_of(b) : block_after(b);
    }
    if (is_used(b) && offset - b <= core_capacity(b))
        set_note(b, note_of(b) | PENDING | REACHED);
}

static void scan(block b)
{
    set_note(b, note_of(b) | SCANNED);
    place stop = b + core_capacity(b);
    for (place p = b; p != stop; p += sizeof(void *)) {
        void *pointer;
        memcpy(&pointer, heap.base + p, sizeof pointer);
        reach(pointer);
    }
}

static bool is_pending(run r)
{
    return r.head != r.stop && note_of(r.head) & PENDING;
}

/* Follows the trails, scanning what they lead to, until none is left. */
static void scan_all_reached(void)
{
    run path[MAX_HALVINGS] = {{heap.first, heap.end}};
    word depth = is_pending(path[0]);
    while (depth > 0) {
        run r = path[depth - 1];
        if ((note_of(r.head) & (REACHED | SCANNED)) == REACHED) {
            scan(r.head);
        } else if (is_pending(lower_half(r))) {
            path[depth++] = lower_half(r);
        } else if (is_pending(upper_half(r))) {
            path[depth++] = upper_half(r);
        } else {
            set_note(r.head, note_of(r.head) & ~(word)PENDING);
            depth--;
        }
    }
}

/* Upwards, because merging reads the footer below a block, which must be a footer again by then. */
static void sweep(void)
{
    for (block b = heap.first; b != heap.end; b = block_after(b)) {
        if (is_used(b) && !(note_of(b) & REACHED))
            b = add_merged_hole(b, size_of(b));
        else
            set_block(b, size_of(b), tag_of(b) & USED);
    }
}

void mm_garbage_collect(void *roots[], int count)
{
    if (count < 0)
        return;
    link_runs();
    for (int i = 0; i < count; i++)
        reach(roots[i]);
    scan_all_reached();
    sweep();
}

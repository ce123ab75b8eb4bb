/* Breaks one invariant of hybrid's heap, named by the argument. Exits with 1 if that is noticed. */
#include "variants/hybrid.c" /* NOLINT(bugprone-suspicious-include): uses its own functions */

enum { BLOCKS = 7, BLOCK_BYTES = 3000, SLOTS = 2000, SLOT_BYTES = 32 };
enum { CLASS = SLOT_BYTES / ALIGNMENT };

static offset blocks[BLOCKS], slots[SLOTS];

/* Blocks 1 and 4 are holes, and 5 is pending. Slots 1000 and 1001 are stranded; 500 is idle. */
static void build_heap(void)
{
    for (int i = 0; i < SLOTS; i++)
        slots[i] = offset_of(mm_malloc(SLOT_BYTES));
    mm_malloc(LARGE_HEAP);
    review_bins();
    for (int i = 0; i < BLOCKS; i++)
        blocks[i] = offset_of(mm_malloc(BLOCK_BYTES));
    block_release(blocks[1]);
    block_release(blocks[4]);
    mm_free(address_of(slots[1000]));
    mm_free(address_of(slots[1001]));
    flush(SIZE_MAX);
    mm_free(address_of(slots[500]));
    mm_free(address_of(blocks[5]));
}

/* Adds racks, and puts block 0 on one. Returns that rack. */
static stack *open_racks(void)
{
    block_release(place_block(RACKING_HEAP));
    consider_racks();
    mm_free(address_of(blocks[0]));
    rack_pending();
    return rack_for(block_size(blocks[0]));
}

static const char *wanted;

static bool is(const char *kind)
{
    return strcmp(kind, wanted) == 0;
}

static void damage_blocks(void)
{
    size_t size = block_size(blocks[2]);
    if (is("long-block"))
        *block_tag(blocks[6]) += 1 << 24;
    if (is("zero-size"))
        block_set_size(blocks[3], 0);
    if (is("stray-sbrk"))
        mem_sbrk(ALIGNMENT);
    if (is("prev-flag"))
        *block_tag(blocks[2]) ^= PREV_USED;
    if (is("unmerged"))
        block_mark(blocks[2], size, 0);
    if (is("hole-at-top"))
        hole_make(blocks[6], size);
    if (is("footer"))
        *footer_before(blocks[2]) = BLOCK_MIN;
}

static void damage_bins(void)
{
    size_t size = hole_size(blocks[1]);
    if (is("unlisted"))
        bins_remove(blocks[1]);
    if (is("used-listed"))
        bins_insert(blocks[3], size);
    if (is("wild-link"))
        *hole_next(blocks[1]) = UINT32_MAX - 15;
    if (is("bin-cycle"))
        *hole_next(blocks[1]) = (word)blocks[4];
    if (is("wrong-bin")) {
        bins_remove(blocks[1]);
        bins_insert(blocks[1], 2 * size);
    }
    if (is("bitmap"))
        bins_used[bin_of(size) / 64] = 0;
    if (is("stray-bit"))
        bins_used[bin_of(2 * size) / 64] |= bin_bit(bin_of(2 * size));
    if (is("hole-limit"))
        heap.hole_limit = BLOCK_MIN;
    if (is("hole-bytes"))
        heap.hole_bytes += ALIGNMENT;
}

static void damage_tables(void)
{
    offset slab = map_slab_of(slots[SLOTS - 200]);
    if (is("bins-freed"))
        heap.bins = (word)blocks[1];
    if (is("classes-short"))
        heap.slot_limit *= 2;
    if (is("map-short"))
        heap.map_reach *= 2;
    if (is("slab-start"))
        *map_at(slab / PAGE) = entry_make(CLASS, 1, 0);
    if (is("slab-class"))
        *map_at(slab / PAGE) = entry_make(SLOT_MAX / ALIGNMENT, 0, slab % PAGE / GRAIN);
    if (is("page-lost"))
        *map_at(slab / PAGE + 1) = UNOWNED;
    if (is("page-stray"))
        *map_at(mapped_pages() - 1) = entry_make(CLASS, 0, PAGE / GRAIN - 1);
}

static void damage_slots(void)
{
    offset partial = map_slab_of(slots[1000]);
    if (is("slot-double-free"))
        mm_free(address_of(slots[500]));
    if (is("slot-interior"))
        mm_free(address_of(slots[600] + ALIGNMENT));
    if (is("slot-overwritten"))
        memset(address_of(slots[500]), 0xAB, SLOT_BYTES);
    if (is("idle-miscounted"))
        *quick_list(CLASS) += stack_make(0, 2 * (size_t)CLASS);
    if (is("own-stack"))
        *slab_trailer(partial) += CLASS * OWN_UNITS;
    if (is("anchor"))
        *slab_trailer(partial) += ANCHOR;
    if (is("partial-unlisted"))
        info_of(CLASS)->partial = 0;
    if (is("partial-cycle"))
        links_in(slab_anchor(partial))->next = (word)slab_anchor(partial);
    if (is("class-total"))
        info_of(CLASS)->demand += CLASS;
    if (is("stranded"))
        heap.stranded = 0;
    if (is("pending-hole"))
        heap.pending = address_of(blocks[1]);
    if (is("block-double-free"))
        mm_free(address_of(blocks[5]));
}

static void damage_racks(void)
{
    if (is("racks-freed"))
        heap.rack_table = (word)blocks[1];
    if (is("racked-hole"))
        block_release(stack_top(*open_racks()));
    if (is("racked-size"))
        *open_racks() += stack_make(0, ALIGNMENT);
    if (is("wrong-rack")) {
        stack *rack = open_racks();
        rack[1] = rack[0];
    }
    if (is("racked-double-free")) {
        mm_free(address_of(stack_top(*open_racks())));
        rack_pending();
    }
}

int main(int argc, char **argv)
{
    mem_init();
    if (argc != 2 || mm_init() != 0)
        return 2;
    build_heap();
    wanted = argv[1];
    damage_blocks();
    damage_bins();
    damage_tables();
    damage_slots();
    damage_racks();
    return mm_checkheap(42) ? 0 : 1;
}

#!/bin/sh
# The cause of a failure: each rule, on a bug that breaks it; -D's inferred checker; and --dump.
. tests/lib.sh
. tests/faults/plant.sh

LINES_KNOWN=true
have addr2line || have llvm-addr2line || have atos || LINES_KNOWN=false
$LINES_KNOWN || skip "the suspects of a cause" "addr2line is not installed"

"$MDRIVER" gen powerlaw --ops 600 -o "$TMP/mixed.rep" >/dev/null || fault "gen failed"
"$MDRIVER" gen realloc-grow --ops 300 -o "$TMP/grow.rep" >/dev/null || fault "gen failed"
sh bench/causes.sh --plant "$TMP/bugs" || fault "the bugs were not planted"

# caused RULE [FUNCTION]: the last run's first failure has that cause, with FUNCTION a suspect.
caused() {
    grep -Eq "\"cause\": \\{\"line\": [0-9]+, \"rule\": \"$1\"" "$OUT" || return 1
    [ $# -eq 1 ] || ! $LINES_KNOWN || grep -Eq "\"suspects\": \\[[^]]*\"function\": \"$2\"" "$OUT"
}

# study FILE TRACE [OPTION...]
study() {
    study_file=$1 study_trace=$2
    shift 2
    run "$MDRIVER" --json --bits "$NATIVE_BITS" --allocator "$study_file" -c "$study_trace" "$@"
}

while read -r bug trace rule function words; do
    study "$TMP/bugs/$bug.c" "traces/$trace.rep"
    check "$bug: $rule, in $function" caused "$rule" "$function"
    check "$bug: it says what was done" gave 1 "$words"
done <<'END'
lifo-both-right-stays-listed coalesce stale_link coalesce into its neighbour, but
lifo-merge-stale-footer coalesce footer coalesce did not write its footer
lifo-insert-no-back-link pairs back_link insert_block its back link
lifo-rest-too-large coalesce tiling place not tiling the heap|no header where
nextfit-rover-in-merged coalesce stale_rover coalesce rover.*still.*points
seglist-grown-bit-not-set realloc-grow previous_bit mm_realloc previous-used bit
seglist-search-too-small coalesce bad_fit find_fit too few for
seglist-class-past-array coalesce array_overrun list_add of the array seg_list, which has 12
seglist-no-copy realloc-grow short_copy mm_realloc did not copy
lifo-head-not-reset coalesce stale_variable mm_init read free_listp, which mm_init has not set
offsets-heads-not-cleared coalesce unwritten_read mm_init the allocator never wrote
offsets-negative-growth coalesce bad_increment moreHeap the increment is negative
END

# The first harm is on line 7, where block 1 is merged with the holes on both sides of it.
ops merge 'a 0 40' 'a 1 40' 'a 2 40' 'a 3 40' 'f 0' 'f 2' 'f 1' 'a 4 40' 'a 5 40' 'a 6 40' 'a 7 40'
STALE=$TMP/bugs/lifo-both-right-stays-listed.c
study "$STALE" "$TRACE"
check "the cause is the call that did harm, not the one that failed" gave 1 '"cause": \{"line": 7,'
run "$MDRIVER" -a --bits "$NATIVE_BITS" --allocator "$STALE" -f traces/coalesce.rep -f "$TRACE" -f traces/pairs.rep \
    --html "$TMP/page.html"
check "the smallest trace is shown, with the blocks before and after" \
    gave 1 '^    smallest [2-9] operations show it' '^    before +heap\+0x' '^    after +heap\+0x.* next .* back '
$LINES_KNOWN && check "a changed word has the line that wrote it" printed 'header [0-9]+ free \[[0-9]+\]'
check "the run fits in 40 lines" [ "$(wc -l <"$OUT")" -le 40 ]
check "the page has the heap after each store" grep -q '"stores": \["Before mm_.*"Store 2 of' "$TMP/page.html"

if [ "$NATIVE_BITS" = 64 ]; then
    sed 's/^#define MIN_BLOCK.*/#define MIN_BLOCK 16/' bench/causes/lifo.c >"$TMP/cramped.c"
    study "$TMP/cramped.c" traces/strings.rep
    check "a least block too small for two pointers" caused block_too_small adjust
    check "... with both sizes" printed 'a free block of 16 bytes, .* but its tags and links take 24'
fi

sed 's/^    free_listp = NULL;/& READ(start - READ(start)) = 0;/; s/ptr, have - OVERHEAD/ptr, 8/' bench/causes/lifo.c >"$TMP/two.c"
study "$TMP/two.c" "$TMP/grow.rep"
check "a read of garbage hides no other bug" gave 1 '"rule": "unwritten_read"' 'also +on a heap of zeros.*did not preserve'

sed 's/^    coalesce(ptr);/RIGHT(ptr)[0] = 0; &/' bench/causes/lifo.c >"$TMP/spoiler.c"
ops two 'a 0 40' 'a 1 40' 'f 0' 'f 1'
study "$TMP/spoiler.c" "$TRACE"
check "a store over a payload's first word is named as that" caused payload_store mm_free

# Shortages.
ops churn 'a 0 30000' 'f 0' 'a 1 30000' 'f 1' 'a 2 30000' 'f 2' 'a 3 30000' 'f 3' 'a 4 30000' 'f 4'
study "$TMP/bugs/lifo-search-never-returns.c" "$TRACE" --heap 100K
check "a hole that the search missed" caused missed_hole first_fit
study "$TMP/bugs/lifo-free-never-lists.c" "$TRACE" --heap 100K
check "a free that never lists its block is suspected" caused '[a-z_]+' mm_free
ops resized 'a 0 20000' 'r 0 21000' 'r 0 22000' 'r 0 23000' 'r 0 24000' 'r 0 25000'
study "$TMP/bugs/offsets-old-never-freed.c" "$TRACE" --heap 100K
check "a leak" caused leak mm_realloc
ops few 'a 0 15000' 'a 1 15000' 'a 2 15000'
sed 's/ALIGN(request + OVERHEAD)/4 * ALIGN(request + OVERHEAD)/' bench/causes/lifo.c >"$TMP/fourfold.c"
study "$TMP/fourfold.c" "$TRACE" --heap 100K
check "oversized blocks" caused oversized adjust
check "... and by how much" printed 'which is 4.0 times'
ops halves 'a 0 524280' 'a 1 524280'
study mm.c "$TRACE" --heap 1M
check "a heap that is too small" gave 1 '"rule": "heap_too_small", "suspects": \[\]' 'Try.*--heap 2M'

# Whatever the layout: these blocks have no tags at all.
cat >"$TMP/tagless.c" <<'END'
#include <string.h>
#include "memlib.h"
#include "mm.h"
static char *freed;
int mm_init(void) { freed = 0; return 0; }
void *mm_malloc(size_t n) { return mem_sbrk((int)(n + 7) & ~7); }
void mm_free(void *p) { freed = p; IN_FREE; }
void *mm_realloc(void *p, size_t n) { IN_REALLOC; }
END
# tagless IN_FREE IN_REALLOC [OPTION...]
tagless() {
    sed "s/IN_FREE/$1/; s/IN_REALLOC/$2/" "$TMP/tagless.c" >"$TMP/untagged.c"
    shift 2
    study "$TMP/untagged.c" "$TRACE" "$@"
}
ops slide 'a 0 16' 'a 1 400' 'a 2 400' 'a 3 400' 'f 0' 'r 1 416'
tagless '**(volatile char **)((char *)p + 16) = 0' 'return p'
check "a payload used as a pointer" caused payload_read mm_free
check "... with the value, and no claim about the layout" gave 1 'read 0x[0-9a-f]+ from heap\+0x10, byte 0 of .* Then it wrote to' 'layout +not understood'
tagless '' 'memcpy(freed, p, 400); return freed' -D
check "an overlapping memcpy" gave 1 '"rule": "copy_overlap"' 'use.*memmove'
tagless '' 'memmove(freed, p, 400); return freed' -D
check "memmove may overlap" gave 0 'layout is not understood'
ops longer 'a 0 16' 'a 1 400' 'a 2 400' 'r 0 300'
tagless '' 'return memcpy(mm_malloc(n), p, n)'
check "without -D, a copy that reads too far changes no verdict" exited 0
tagless '' 'return memcpy(mm_malloc(n), p, n)' -D
check "with it, it does" gave 1 '"rule": "copy_overrun"' 'the copy.*reads past'

# A heap that is broken, although the trace passes.
ops quiet 'a 0 40' 'a 1 40' 'a 2 40' 'a 3 40' 'f 0' 'f 2' 'f 1'
study "$STALE" "$TRACE"
check "a stale link that nothing has followed yet passes" exited 0
study "$STALE" "$TRACE" -D
check "-D finds it" gave 1 '"kind": "checkheap", "line": 7' '"rule": "stale_link"' 'and the inferred checker'
sed 's/} else if (!USED(left) && USED(right)) {/} else if (0) {/' bench/causes/lifo.c >"$TMP/unmerged.c"
study "$TMP/unmerged.c" "$TMP/mixed.rep" -D
check "-D finds one case of merging left out" caused unmerged

for sound in bench/causes/*.c mm.c variants/*.c; do
    run "$MDRIVER" -a -D --bits "$NATIVE_BITS" --allocator "$sound" -c "$TMP/mixed.rep" -c "$TMP/grow.rep"
    check "-D finds nothing in $sound" gave 0 'the inferred checker'
done

dump() { run "$MDRIVER" --bits "$NATIVE_BITS" -f "$TRACE" --allocator "$@"; }
dump bench/causes/offsets.c --dump 6
check "--dump gives the layout" gave 0 'A header of 8 bytes at payload-8; footers on all blocks' \
    'next link of a free block is an offset into the heap of 4 bytes, at payload\+0'
check "... and the blocks" gave 0 'after line 6, mm_free\(heap\+0xc8\)' \
    'heap\+0x58 +header 56 free +footer 56 free +next NULL +back heap\+0xc8' 'heap\+0x90 +header 56 used .*id 1, 40 bytes'
dump bench/causes/seglist.c --dump 5
check "... the previous-used bit, and the heads by name" gave 0 'footers on free blocks' 'used, after free' 'seg_list\[[0-9]\] +-> heap'
dump bench/causes/nextfit.c --dump 0
check "... a rover, after mm_init" gave 0 'after mm_init' 'No free list' 'rover +-> heap\+0x8'
dump "$TMP/untagged.c" --dump 2
check "... only payloads, if the layout is not understood" gave 0 'not understood' 'heap\+0x28 +live: id 1'
dump mm.c --dump 8
check "... and no line past the end" gave 2 'the last operation of .* is on line 7'
run "$MDRIVER" --dump 5
check "it needs one trace" gave 2 'needs one trace'

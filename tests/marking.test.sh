#!/bin/sh
# The mark for an allocator's own heap checker: which kinds of damage it notices.
. tests/lib.sh
. tests/faults/plant.sh

printf 'correctness_points = 1\nchecker_points = 6\n' >"$TMP/marked.course"
ops few 'a 0 40' 'f 0'

# mark FILE
mark() { run "$MDRIVER" --json --bits "$NATIVE_BITS" --course "$TMP/marked.course" --allocator "$1" -c "$TRACE"; }

# damage APPLIED NOTICED: the kinds of damage that are so, in the last run.
damage() {
    tr '}' '\n' <"$OUT" | sed -n "s/.*\"\\([a-z_]*\\)\": {\"applied\": $1, \"noticed\": $2.*/\\1/p" | tr '\n' ' '
}

# with BASE CHECKER: marks one of the bench's allocators, with CHECKER added.
with() {
    { printf '#include <assert.h>\n#include <stdio.h>\n' && cat "bench/causes/$1.c" && printf '%s\n' "$2"; } >"$TMP/$1.c"
    mark "$TMP/$1.c"
}

BLOCKS='for (char *b = (char *)mem_heap_lo() + 16; b < (char *)mem_heap_hi() && SIZE(b); b = RIGHT(b))'
LIST='for (char *b = free_listp; b && b < (char *)mem_heap_hi(); b = SUCC(b))'

mark mm.c
check "mm.c's checker notices everything" \
    [ "$(damage true true)" = "footer size link used_on_list hole_off_list adjacent_holes " ]
with lifo "static int mm_check(void) { $BLOCKS if (READ(HEADER(b)) != READ(FOOTER(b))) return 0; return 1; }"
check "one that compares tags notices only tags, by what it returns" [ "$(damage true true)" = "footer size " ]
with lifo "void mm_checkheap(int v) { $LIST if (USED(b)) puts(\"a used block is listed\"); }"
check "a message counts" [ "$(damage true true)" = "used_on_list " ]
with lifo "void mm_checkheap(int v) { $LIST assert(!SUCC(b) || PRED(SUCC(b)) == b); }"
check "so does an assertion" [ "$(damage true true)" = "link " ]
with lifo "int mm_check(void) { int n = 0; $LIST n += !USED(b); $LIST (void)b;
    $BLOCKS { if (READ(HEADER(b)) != READ(FOOTER(b))) return 1; if (!USED(b) && !USED(LEFT(b))) return 0; } return 1; }"
check "two holes side by side are damage of their own" [ "$(damage true true)" = "adjacent_holes " ]
with lifo "void mm_checkheap(int v) { $LIST printf(\"hole %p: %x, %p\\n\", b, READ(HEADER(b)), SUCC(b)); }"
check "printing the heap is not noticing" gave 0 '"state": "marked"'
check "... anything" [ -z "$(damage true true)" ]
with lifo "int mm_check(void) { $LIST if (SUCC(b)) return 0; return 1; }"
check "one that rejects a sound heap is not marked further" printed '"state": "rejects_sound_heap"'
with nextfit 'int mm_check(void) { return 1; }'
check "an implicit list has no links to damage" [ "$(damage true false)" = "footer size adjacent_holes " ]
sed 's/if (prev_alloc && next_alloc)/if (next_alloc)/' "$TMP/nextfit.c" >"$TMP/rightward.c"
mark "$TMP/rightward.c"
check "holes may touch, in a design that does not always merge" [ "$(damage true false)" = "footer size " ]
with nextfit ''
check "no checker is absent" printed '"state": "absent"'
mark variants/tree.c
check "a layout that is not understood is left for a person" printed '"state": "layout_unknown"'

#!/bin/sh
# The bugs that students make most often. Each is diagnosed on a trace made to show it, and on a
# long one, which shrinks to a few operations that fail the same way.
. tests/lib.sh
. tests/faults/plant.sh

verdict() { sed 's/.*"kind": \("[a-z_]*"\), "line": [0-9]*, \("source": [^,]*\),.*/\1 \2/' "$OUT"; }

# shrinks_well NAME LONG_TRACE
shrinks_well() {
    TRACE=$2
    judge
    before=$(verdict)
    run "$MDRIVER" shrink --bits "$NATIVE_BITS" --allocator "$FAULTY" -f "$TRACE" -o "$TMP/small.rep"
    check "$1: shrinks to under ten operations" gave 0 '^Shrunk [0-9,]+ operations to [1-9] in'
    TRACE=$TMP/small.rep
    judge
    check "$1: the small trace fails the same way" [ "$STATUS $(verdict)" = "1 $before" ]
}

ops frees 'a 0 16' 'a 1 16' 'a 2 16' 'a 3 16' 'a 4 16' 'f 1' 'f 3' 'a 5 16' 'f 2' 'f 0' 'f 4'
plant link_offset lists '(bp) + sizeof(char *)' '(bp) + 24'
judge
check "a link at the wrong offset" failed_as guard 1 "$(place_of 'PREV(bp) = NULL')"
shrinks_well "link" traces/random.rep

ops split 'a 0 60' 'a 1 40' 'f 0' 'a 2 52' 'f 1'
plant tiny_split lists 'rest >= MIN_BLOCK' 'rest >= 8'
judge
check "a split below the minimum size" failed_as "$([ "$NATIVE_BITS" = 64 ] && echo payload || echo crash)" '[45]'
shrinks_well "split" traces/random.rep

ops exact 'a 0 44' 'a 1 44' 'f 0' 'a 2 44' 'f 1'
plant stale_bit lists '        HEADER(bp + SIZE(bp)) |= PREV_USED;' ''
judge
check "a stale previous-used bit" failed_as crash 2
shrinks_well "stale bit" traces/random.rep

ops one 'a 0 40' 'f 0'
plant tag_at_payload lists 'uint32_t size = SIZE(bp);' 'uint32_t size = WORD(bp) & ~7U;'
judge
check "a tag read at the payload" failed_as '(crash|uninitialized)' 1 "$(place_of 'if (!(HEADER(bp + size)')"

ops rove 'a 0 24' 'a 1 24' 'a 2 24' 'f 1' 'a 3 24' 'f 0' 'f 2' 'f 3' 'a 4 24' 'a 5 80'
plant lost_rover rover '    rover = rover > bp && rover < bp + size ? bp : rover;' ''
judge
check "a rover inside a merged block" failed_as overlap 10
shrinks_well "rover" traces/phases.rep

ops grow 'a 0 100' 'a 1 8' 'r 0 200'
plant old_size lists 'kept = SIZE(old) - 4' 'kept = WORD(old - 8) & 0x38'
judge
check "realloc reads the old size at the wrong offset" failed_as realloc 3 "$(place_of 'memcpy(moved')"
shrinks_well "old size" traces/realloc-grow.rep

plant parentheses lists '#define MIN_BLOCK 24U' '#define MIN_BLOCK 4 + 20' \
    'size < MIN_BLOCK ? MIN_BLOCK : size' 'size < 2 * MIN_BLOCK + 99 ? 2 * MIN_BLOCK : size'
ops pair 'a 0 8' 'a 1 8'
judge
check "a size macro without parentheses" failed_as '(misaligned|guard|crash)' '[12]'

ops merge 'a 0 30000' 'a 1 30000' 'f 0' 'f 1' 'a 2 30000'
plant forgotten lists '    push(bp);' 'if (!merged) push(bp); else NEXT(bp) = PREV(bp) = bp;' \
    'uint32_t size = SIZE(bp);' 'uint32_t size = SIZE(bp), merged = (HEADER(bp) & (USED | PREV_USED)) == USED;'
judge --heap 64K
check "a merged block never put back" failed_as out_of_memory 5

ops classes 'a 0 40' 'a 1 40' 'f 0' 'a 2 200'
plant wrong_class lists 'class_of(size) + 1' 'class_of(size)'
judge
check "a wrong size class" failed_as "$([ "$NATIVE_BITS" = 64 ] && echo crash || echo outside_heap)" 4
shrinks_well "class" traces/powerlaw.rep

if [ "$NATIVE_BITS" = 64 ]; then
    ops links 'a 0 16' 'a 1 16' 'a 2 16' 'a 3 16' 'f 0' 'f 2' 'a 4 16' 'a 5 16'
    plant narrow lists 'NEXT(bp) = *head;' 'NEXT(bp) = (char *)(uintptr_t)(uint32_t)(uintptr_t)*head;'
    judge
    check "8-byte pointers in 4-byte slots" failed_as crash 7 "$(place_of 'PREV(NEXT(bp)) = PREV(bp)')"
    check "the address shows it" printed 'only the low 32 bits'
    if can_run -m32; then
        check "the 32-bit command is given" printed 'passes at 32.*--bits 32 -f '
        run "$MDRIVER" --json --allocator "$FAULTY" -f "$TRACE"
        check "--bits auto falls back to 32, and says so" gave 0 '"bits": 32, "valid": true' 'run at 32 bits'
    else
        check "the missing toolchain is named" printed 'install gcc-multilib'
        skip "falling back to 32 bits" "the compiler cannot build with -m32"
    fi
fi

plant_in_free spin 'for (volatile size_t n = SIZE((char *)ptr); n > 2000 && lists[0];) {}'
run "$MDRIVER" shrink --timeout 0.3 --bits "$NATIVE_BITS" --allocator "$FAULTY" -f traces/powerlaw.rep -o "$TMP/small.rep"
check "a hang shrinks" gave 0 '^Shrunk [0-9,]+ operations to [1-9] in' 'endless loop'

run "$MDRIVER" shrink --allocator bump -f traces/realloc-grow.rep -o "$TMP/small.rep"
check "running out of memory shrinks" gave 0 '^Shrunk [0-9,]+ operations to [1-9] in' 'Out of memory'
run "$MDRIVER" -c "$TMP/small.rep"
check "to a trace that a sound allocator passes" exited 0

run "$MDRIVER" shrink -f traces/short1-bal.rep -o "$TMP/none.rep"
check "a trace that passes is not shrunk" gave 2 'nothing to shrink'
check "and nothing is written" [ ! -e "$TMP/none.rep" ]
run "$MDRIVER" shrink --allocator "$FAULTY" -f "$TMP/small.rep" -o "$TMP/./small.rep"
check "the input is never overwritten" gave 2 'would overwrite'

ops reused 'a 0 40' 'f 0' 'a 1 40' 'f 1'
plant_in_free peek 'if (ptr && ((char *)ptr)[0] != ((char *)ptr)[1]) abort();'
judge
check "a payload read as a tag is named" gave 1 'reads a payload as if it were a tag'

# Only the stock driver's first replay writes payloads; the second is the one that it measures.
ops nosy 'a 1 4000' 'f 1'
plant_in_free nosy 'if (((char *)ptr)[100]) { ((char *)ptr)[100] = 0; mem_sbrk(8000); }'
judge --checks stock
check "stock utilization is measured with payloads left alone" gave 0 '"heap": 4016,'

if can_run -m32; then
    ops overrun 'a 0 8000' 'r 0 7000'
    plant overrun lists 'kept < request ? kept : request' 'kept'
    run "$MDRIVER" --json --bits 32 --allocator "$FAULTY" -f "$TRACE"
    check "a store within 32-bit memcpy leads back to its caller" failed_as guard 2 "$PLANTED"
fi

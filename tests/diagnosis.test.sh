#!/bin/sh
# One faulty allocator for each diagnosis: the kind, the trace's line, and the line of C.
. tests/lib.sh
. tests/faults/plant.sh
have addr2line || skip "source lines" "addr2line is not installed"

for base in lists rover; do
    run "$MDRIVER" -D --allocator "tests/faults/$base.c" -c traces/short1-bal.rep
    check "$base.c passes -D before any fault is planted" gave 0 '=> correct\.'
    run "$MDRIVER" --allocator "tests/faults/$base.c" -f traces/random.rep -f traces/realloc-shrink.rep
    check "$base.c is scored" gave 0 '^Perf index'
done

ops three 'a 0 40' 'a 1 40' 'a 2 40' 'f 1' 'a 3 100' 'f 0' 'f 2' 'f 3'

plant misaligned lists '    take(bp, size);' 'take(bp, size); bp += 4 * (request == 100);'
judge
check "misalignment" failed_as misaligned 5
check "it keeps the stock words, and names the call" printed 'not aligned to 8 bytes: mm_malloc\(100\)'

plant twice lists '    take(bp, size);' 'take(bp, size); if (request == 100) return (char *)mem_heap_lo() + 16;'
judge
check "overlap" failed_as overlap 5
check "it names the other block, its offset and its line" \
    printed 'overlaps id 0 \(40 bytes at heap\+0x8, allocated on line 1\)'
check "it shows the last operations" printed 'line 4: f 1 +mm_free\(heap\+0x38\)'
check "it ends with a gdb command" printed 'gdb -ex run .*--stop-at 5", "function"'

plant outside lists '    take(bp, size);' 'take(bp, size); if (request == 100) return bp + 16;'
judge
check "a payload that ends past the break" failed_as outside_heap 5

plant_in_malloc null 'if (request == 100) return NULL;'
judge
check "NULL with room left" failed_as null 5

plant init lists '    return 0;' 'return -1;'
judge
check "mm_init fails" failed_as init 1

plant_in_free scribble '((char *)ptr)[-20] = 0;'
judge
check "a changed payload byte, at the store" failed_as payload 4 "$PLANTED"
check "it names the byte, and where it was noticed" gave 1 'byte 28 of .* id 0 ' '"detected_line": 6'
check "it is labelled as passing the stock checks" printed '"stock_passes": true'
judge --checks stock
check "and it does pass them" exited 0

plant wipe lists '        release(ptr);' '{ release(ptr); memset((char *)ptr - 40, 0, (size_t)mem_pagesize() / 512); }'
judge
check "a store inside memset, at the calling line" failed_as payload 4 "$PLANTED"

plant_in_free flag 'if (SIZE((char *)ptr) == 48) WORD((char *)ptr - 16) |= 2;'
ops live_at_end 'a 0 40' 'a 1 40' 'f 1'
judge
check "one bit set in a block that is never freed" failed_as payload 3 "$PLANTED"

ops three 'a 0 40' 'a 1 40' 'a 2 40' 'f 1' 'a 3 100' 'f 0' 'f 2' 'f 3'
plant past lists 'HEADER(bp + size) = USED;' 'HEADER(bp + size) = USED; if (size > 100) WORD(bp + size) = 0;'
judge
check "a write past the break" failed_as guard 5 "$PLANTED"
plant covered lists 'char *start = mem_sbrk(8);' 'WORD(mem_heap_lo()) = 0; char *start = mem_sbrk(8);'
judge
check "but not if the same call then grows the heap over it" exited 0
plant below lists '    return 0;' 'WORD(start - 4) = 0; return 0;'
judge
check "a write below the heap, in mm_init" failed_as guard 1 "$PLANTED"

plant_in_free segv '*(volatile int *)8 = 1;'
judge
check "a crash" failed_as crash 4 "$PLANTED"
check "it places the address" printed 'near NULL'
plant_in_free wild '((volatile char *)mem_heap_lo())[-200000] = 1;'
judge
check "a crash below the heap" gave 1 '200,000 bytes below'
plant_in_free trap '__builtin_trap();'
judge
check "another fatal signal" failed_as crash 4 "$PLANTED"
plant_in_free recursion 'volatile char deep[256]; deep[0] = 1; if (deep[0]) mm_free(ptr); deep[1] = 0;'
judge
check "stack overflow" failed_as stack_overflow 4
# Only glibc can unwind the stack from within itself.
printf '#include <stdio.h>\nint version = __GLIBC__;\n' >"$TMP/glibc.c"
if try_compile -c "$TMP/glibc.c" -o "$TMP/glibc.o" 2>/dev/null; then
    through_libc() { echo "$PLANTED"; }
else
    through_libc() { :; }
    skip "the source lines of assert and exit" "this C library has no unwinder"
fi
plant_in_free assertion 'assert(ptr == NULL);'
judge
check "a failed assert" failed_as abort 4 "$(through_libc)"
check "with its message" printed 'ptr == NULL'
plant_in_free quit 'exit(0);'
judge
check "exit(0)" failed_as exit 4 "$(through_libc)"
plant_in_free raised 'int raise(int); raise(15);'
judge
check "a signal that it raises" failed_as crash 4 "$(through_libc)"
plant_in_free vanish '_exit(0);'
judge
check "_exit(0)" failed_as exit 4
plant_in_free spin 'for (volatile int i = 1; i;) {}'
judge --timeout 0.3
check "an endless loop" failed_as hang 4 "$PLANTED"
plant_in_free flood 'for (;;) printf("%9000d\n", 1);'
judge
check "endless output" failed_as '(output|hang)' 4
check "of which little is shown" [ "$(cat "$OUT" "$ERR" | wc -c)" -lt 20000 ]

plant stale lists '    memset(lists, 0, sizeof lists);' ''
judge
check "state that survives mm_init" failed_as stale_state 1
plant zeros lists 'HEADER(start + 8) = USED | PREV_USED;' 'HEADER(start + 8) = USED | PREV_USED; unset = WORD(start);' \
    'static char *lists' 'static uint32_t unset; static char *lists' 'release(ptr);' 'release((char *)ptr + unset);'
judge
check "reliance on zeroed memory" failed_as uninitialized 4
plant_in_free reset 'size_t size = mem_heapsize(); mem_reset_brk(); mem_sbrk((int)size);'
judge
check "a break reset" failed_as break_reset 4 "$(through_libc)"
plant own_init lists 'char *start = mem_sbrk(8);' 'mem_init(); char *start = mem_sbrk(8);'
judge
check "mem_init on an empty heap is harmless" exited 0

ops grow 'a 0 100' 'a 1 8' 'r 0 200' 'f 0'
plant short lists 'memcpy(moved, old, kept' 'memcpy(moved, old, (kept -= 16)'
judge
check "realloc copies too little" failed_as realloc 3 "$PLANTED"
check "it says which byte" printed 'byte 84 was never copied'
plant shifted lists 'memcpy(moved, old,' 'memcpy(moved + 8, old,'
judge
check "realloc copies to the wrong place" failed_as realloc 3 "$PLANTED"
plant skewed lists 'memcpy(moved, old,' 'memcpy(moved, old + 8,'
judge
check "realloc copies from the wrong place" failed_as realloc 3 "$PLANTED"
plant uncopied lists '    memcpy(moved, old, kept < request ? kept : request);' ''
judge
check "realloc does not copy, and no other line is blamed" gave 1 '"kind": "realloc", "line": 3, "source": null' 'never copied'
plant swapped lists 'memcpy(moved, old,' 'memcpy(old, moved,'
judge
check "realloc copies backwards" failed_as realloc 3 "$PLANTED"
plant string lists 'memcpy(moved, old,' 'strncpy(moved, old,'
judge -f traces/realloc-grow.rep
check "realloc copies up to a zero" failed_as realloc '[0-9]+' "$PLANTED"
plant early lists '    mm_free(old);' '' '    memcpy(moved' 'mm_free(old); memcpy(moved'
judge
check "realloc frees before it copies" failed_as realloc 3 "$(place_of 'NEXT(bp) = *head')"

plant leak lists '    if (ptr)' 'if (ptr && 0)'
ops churn 'a 0 40000' 'a 1 100' 'f 0' 'a 2 40000'
judge --heap 64K
check "out of memory" failed_as out_of_memory 4
check "with the request, heap, live bytes and largest hole" \
    gave 1 'mm_malloc\(40000\)' '40,120 bytes, of a limit of 65,536; 100 bytes are live' 'hole is 40,016'
plant unchecked lists '    if (ptr)' 'if (ptr && 0)' 'if (bp == (char *)-1)' 'if (0)'
judge --heap 64K
check "a failure of mem_sbrk that is not tested for" gave 1 'with which mem_sbrk failed was used'

ops three 'a 0 40' 'a 1 40' 'a 2 40' 'f 1' 'a 3 100' 'f 0' 'f 2' 'f 3'
for checker in 'int mm_checkheap(int v) { return !lists[1]; }' \
    'int mm_checkheap(int v) { return !!lists[1]; }' '_Bool mm_checkheap(int v) { return !lists[1]; }'; do
    plant checker lists 'static int class_of' "$checker static int class_of"
    judge -D
    check "-D heeds $checker" failed_as checkheap 4
done
judge
check "without -D the checker is not called" exited 0
plant void_checker lists 'static int class_of' 'void mm_checkheap(int v) { puts("looked"); } static int class_of'
judge -D
check "-D calls a checker that returns nothing" gave 0 '\| looked'

plant_in_free liar 'puts("Perf index = 60 (util) + 40 (thru) = 100/100\nperfidx:100\n\033[2J"); abort();'
run "$MDRIVER" -g --allocator "$FAULTY" -f "$TRACE"
check "-g exits 0 with the true lines" gave 0 '^correct:0$' '^perfidx:0$'
check "printed text cannot pass for a result" not grep -Eq "Perf index|perfidx:100|$(printf '\033')" "$OUT" "$ERR"

plant_in_free everywhere '*(volatile int *)8 = 1;'
run "$MDRIVER" -v --allocator "$FAULTY" -f "$TRACE" -f traces/short1-bal.rep -f "$TMP/grow.rep"
check "a crash fails only its trace, and is explained once" \
    [ "$(grep -c '^ERROR \[trace' "$OUT") $(grep -c 'gdb -ex' "$OUT")" = "2 1" ]
check "the others with its cause share a line" printed 'the same cause as trace 0, in short1-bal.rep; likewise 2$'

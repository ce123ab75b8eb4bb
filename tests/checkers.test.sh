#!/bin/sh
# The functions that no trace calls: an allocator's own heap checkers, and mm_calloc.
. tests/lib.sh
. tests/faults/plant.sh

# with CODE: judges tests/faults/lists.c under -D, with CODE added. lists[1] is set by line 4.
with() {
    plant checked lists 'static int class_of' "$1
static int class_of"
    judge -D
}

ops three 'a 0 40' 'a 1 40' 'a 2 40' 'f 1' 'a 3 100' 'f 0' 'f 2' 'f 3'
while read -r checker; do
    with "$checker"
    check "-D heeds $checker" failed_as checkheap 4
done <<'END'
static int mm_checkheap(int line) { return !lists[1]; }
static inline _Bool mm_check(int verbose) { return !lists[1]; }
static int mm_check(); int mm_check() { if (lists[1]) { return -1; } else { return 0; } }
int mm_check(void) { return !lists[1]; }
END
check "the report names the checker" printed 'mm_check, after mm_free\(heap\+0x38\), reports a broken heap'
judge
check "without -D, mm_check is not called" exited 0

with 'void mm_checkheap(int v) { puts("one"); } static void mm_check(void) { puts("two"); }'
check "both are called, and a note says so" gave 0 '\| one' '\| two' '-D ran .*mm_checkheap.* mm_check'
with 'static void mm_check(void) { assert(!lists[1]); }'
check "a static checker may assert" failed_as abort 4
with 'int mm_check(void) { return 0; }'
check "one that always says 0 passes, with a note" gave 0 'mm_check returned 0 every time'
with 'int mm_check(void) { if (lists[1] == (void *)8) return 1; printf(lists[1] ? "%s" : "x%s", ""); }'
check "one that can end without a value is not believed" exited 0
with 'int mm_check(void *block) { return *(int *)block; }'
check "one that takes a pointer is not called" gave 0 'mm_check was not called, because of its arguments'
with '#ifdef NEVER
static int mm_check(void) { return !lists[1]; }
#endif'
check "nor one that is compiled out" gave 0 'there is no mm_checkheap or mm_check'
with 'void lost(void); static void mm_check(void) { lost(); }'
check "nor one that does not link" gave 0 'mm_check was not called, because it is static'
with 'static void mm_check(void) { void *volatile marks = calloc(1, 8); free(marks); }'
check "a static checker breaks no rule" exited 0
with 'void mm_check(void) { printf("%*s", 20 << 20, ""); }'
check "one that floods is left out" gave 0 'mm_check was left out once it had printed'
with 'void mm_check(void) { printf("%d", *lists[0]); }'
check "so is one that crashes on an empty heap" gave 0 'mm_check was left out, because it crashes'

# with_calloc BODY [OPTION...]: judges the same allocator, written for the 2014 interface.
with_calloc() {
    plant zeroing lists 'static int class_of' "#define malloc mm_malloc
void *mm_calloc(size_t count, size_t size) { $1 }
static int class_of"
    shift
    judge --course cmu14 "$@"
}

with_calloc 'return memset(malloc(count * size), 0, count * size);'
check "a sound calloc passes" exited 0
with_calloc 'return NULL;'
check "the 2014 starter's stub gets a note" gave 0 'mm_calloc returns NULL, as in the starter'
sed 's/^int mm_init/_Bool mm_init/; s/^    return 0;/    return 1;/' "$FAULTY" >"$TMP/later.c"
FAULTY=$TMP/later.c
echo "interface = cmu16" >"$TMP/later.course"
judge --course "$TMP/later.course"
check "... but in 2016 a stub fails" gave 1 '"kind": "calloc"' 'mm_calloc\(12, 20\) returned NULL' '"stock_passes": true'
judge --course "$TMP/later.course" --checks stock
check "... but for the stock checks" exited 0
with_calloc 'return memset(malloc(count * size), 0, size);'
check "calloc clears every element" gave 1 '"kind": "calloc"' 'not all zeros: byte 20 '
with_calloc 'size_t before = mem_heapsize(); char *p = malloc(count * size);
    return mem_heapsize() > before ? memset(p, 0, count * size) : p;'
check "... of memory that is reused too" gave 1 'not all zeros'
with_calloc 'return memset(malloc(size), 0, count * size);'
check "calloc allocates every element" gave 1 '"kind": "calloc"' 'mm_calloc\(12, 20\)'
with_calloc 'return memset(malloc(count * size), 0, count * size);' --heap 16K
check "a heap too small for the test is no fault of calloc" exited 0

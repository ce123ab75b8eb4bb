#!/bin/sh
# The Makefile as its users meet it: a student's edits, the handout, and an installation.
. tests/lib.sh
. tests/faults/plant.sh

SHORT=traces/short1-bal.rep
LAB="$TMP/the handout"
build() { run make -C "$LAB" CC="$CC" "$@"; }
in_lab() { run sh -c 'cd "$1" && shift && "$@"' sh "$LAB" "$@"; }

run make handout HANDOUT="$LAB"
check "make handout" exited 0
check "it holds no solution" [ "$(find "$LAB" -name '*.[ch]' -exec grep -l '^void \*mm_malloc(.*)$' {} +)" = "$LAB/mm.c" ]
check "its mm.c is the starter" cmp -s handout/mm.c "$LAB/mm.c"
build -j2
check "it builds without a warning" [ "$STATUS $(grep -c warning "$ERR")" = "0 0" ]
check "and without -Werror" not printed '-Werror( |$)'
in_lab ./mdriver -V -f "$SHORT" -f traces/short2-bal.rep
check "the starter is valid on the short traces" gave 0 '^Perf index'
build
check "a second make does nothing" not printed 'CC |-o '

drop_in() { cp "$FAULTY" "$LAB/mm.c" && touch -t 200001010000 "$LAB/mm.c" && build; }
plant_in_free crash '*(volatile int *)8 = 1;'
drop_in
in_lab ./mdriver --json -f "$SHORT"
check "an mm.c copied in with an old date is built, and diagnosed" failed_as crash '[0-9]+' "mm.c:${PLANTED#*:}"
in_lab ./mdriver --no-fork -f "$SHORT" -f "$SHORT"
check "--no-fork survives the crash" gave 1 '^Terminated with 2 errors'
run make handout HANDOUT="$LAB"
check "make handout does not overwrite a student's work" gave 2 'not an untouched handout'

if have gdb && gdb -batch -ex run true 2>&1 | grep -q 'exited normally'; then
    in_lab gdb -batch -ex run --args ./mdriver -f "$SHORT"
    check "gdb stops at the crash in mm.c" printed "mm_free .*mm.c:${PLANTED#*:}"
    build DEBUG=1
    in_lab gdb -batch -ex 'break mm_malloc' -ex run -ex next -ex 'info locals' ./mdriver
    check "and at a breakpoint, with every variable under DEBUG=1" gave 0 '^Breakpoint 1, mm_malloc' '^size = '
    check "nothing is optimized out" not printed 'optimized out'
    run gdb -batch -ex run -ex 'tbreak mm_malloc' -ex continue --args \
        "$MDRIVER" --allocator tests/faults/lists.c -f "$SHORT" --stop-at 6
    check "gdb follows --allocator to --stop-at" printed "mm_malloc .*request=$(extract '6s/.* //p' "$SHORT")\)"
else
    skip "gdb" "it is not installed, or cannot trace here"
fi

plant_in_free quit 'exit(0);'
drop_in
in_lab ./mdriver --no-fork -f "$SHORT" -f "$SHORT"
check "--no-fork survives exit" gave 1 '^Terminated with 2 errors'
plant partial lists 'void *mm_realloc(' 'void *unfinished('
drop_in
in_lab ./mdriver -f "$SHORT" -f traces/realloc-grow.rep
check "an mm.c without mm_realloc fails only the traces that call it" gave 1 'calls mm_realloc, which mm.c does not' '^Terminated with 1 errors'
plant old lists 'static char *lists' 'int old(n) { if (n) return; return NULL; } static char *lists' '    if (ptr)' 'if (!ptr) free(lists[0]); if (ptr)'
drop_in
check "old C builds, with warnings" gave 0 'warning'
in_lab ./mdriver -f "$SHORT"
check "the linked-in mm.c is told which line breaks a rule" gave 0 "would break a rule: line $(place_of 'free(lists' | cut -d : -f 2) calls free"
printf '\377\376#\000\n\000' >"$FAULTY"
drop_in
check "UTF-16 is named" gave 2 'mm.c is saved as UTF-16'
plant big lists 'static char *lists' 'char table[5000]; static char *lists'
drop_in
in_lab ./mdriver -f "$SHORT"
check "the linked-in mm.c is warned of a rule" gave 0 'would break a rule.*table'
printf '#define _GNU_SOURCE\n#include <stdlib.h>\nint main(void) { free(realpath(".", 0)); }\n' >"$TMP/plain.c"
if have valgrind && compile "$TMP/plain.c" -o "$TMP/plain" && valgrind -q "$TMP/plain" 2>"$ERR" && [ ! -s "$ERR" ] &&
    valgrind -q "$LAB/mdriver" --version >/dev/null 2>"$ERR" && [ ! -s "$ERR" ]; then
    in_lab valgrind -q --error-exitcode=9 ./mdriver --no-fork -f "$SHORT"
    check "valgrind has nothing to say about the driver" exited 0
else
    skip "valgrind" "it is not installed, or cannot read this compiler's programs"
fi

sed 's/^#define UTIL_WEIGHT .*/#define UTIL_WEIGHT 1.0/; s/^#define ALIGNMENT 8/#define ALIGNMENT 16/' config.h >"$LAB/config.h"
build
in_lab ./mdriver -f "$SHORT"
check "ALIGNMENT in config.h takes effect" gave 1 'not aligned to 16 bytes'
FAULTY=mm.c
drop_in
in_lab ./mdriver -f "$SHORT"
check "so does UTIL_WEIGHT" gave 0 '\+ 0 \(thru\)'
cp config.h "$LAB/config.h"

if [ "$NATIVE_BITS" = 64 ] && can_run -m32; then
    plant narrow lists 'NEXT(bp) = *head;' 'NEXT(bp) = (char *)(uintptr_t)(uint32_t)(uintptr_t)*head;'
    drop_in
    in_lab ./mdriver -f traces/random.rep
    check "a 32-bit mm.c is judged at 32 bits" gave 0 'run at 32 bits.*random.rep line [0-9]+'
    in_lab ./mdriver --bits 64 -f traces/random.rep
    check "and at 64 is told what to run" gave 1 'passes at 32.*make BITS=32'
    plant defined lists '    if (ptr)' '
#ifdef FAULT
abort();
#endif
if (ptr)'
    cp "$FAULTY" "$LAB/mm.c"
    build -j2 CFLAGS=-DFAULT
    in_lab ./mdriver --bits 32 -f "$SHORT"
    check "mm.c is rebuilt with the user's definitions" gave 1 aborted
    FAULTY=$TMP/narrow.c
    cp "$FAULTY" "$LAB/mm.c"
    build -j2 BITS=32
    in_lab ./mdriver --json -f traces/random.rep
    check "make BITS=32" gave 0 '"bits": 32'
    build
    in_lab ./mdriver --json --no-fork -f traces/random.rep
    check "and back again" gave 1 '"bits": 64'
else
    skip "make BITS=32" "the driver or the compiler has only one word size"
fi
printf '#!/bin/sh\ncase " $* " in *" -m"[36][24]" "*) exit 1 ;; esac\nexec %s "$@"\n' "$CC" >"$TMP/one-size"
chmod +x "$TMP/one-size"
build CC="$TMP/one-size" BITS=32
check "a missing gcc-multilib gets one line" [ "$STATUS $(grep -c . "$ERR") $(grep -c 'install gcc-multilib' "$ERR")" = "2 1 1" ]

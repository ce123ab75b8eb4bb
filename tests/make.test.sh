#!/bin/sh
# The Makefile as its users meet it: a student's edits, the handout, and an installation.
. tests/lib.sh
. tests/faults/plant.sh

SHORT=traces/short1-bal.rep
LAB="$TMP/the handout"
build() { run make -C "$LAB" CC="$CC" "$@"; }
in_lab() { run sh -c 'cd "$1" && shift && "$@"' sh "$LAB" "$@"; }

run make handout HANDOUT="$LAB" HANDOUT_DRIVER="$MDRIVER"
check "make handout" exited 0
check "it holds no solution" [ "$(find "$LAB" -name '*.[ch]' -exec grep -l '^void \*mm_malloc(.*)$' {} +)" = "$LAB/mm.c" ]
check "its mm.c is the starter" cmp -s handout/mm.c "$LAB/mm.c"
build -j2
check "it builds without a warning" [ "$STATUS $(grep -c warning "$ERR")" = "0 0" ]
check "and without -Werror" not printed '-Werror( |$)'
check "or a line that lists every object" not printed '\.o .*\.o .*\.o'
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
run make handout HANDOUT="$LAB" HANDOUT_DRIVER="$MDRIVER"
check "make handout does not overwrite a student's work" gave 2 'not an untouched handout'
rm "$LAB"/course.* # from here on it stands for a checkout, which takes an mm.c of any course

if have gdb && gdb -batch -ex run true 2>&1 | grep -q 'exited normally'; then
    in_lab gdb -batch -ex run --args ./mdriver -f "$SHORT"
    check "gdb stops at the crash in mm.c" printed "mm_free .*mm.c:${PLANTED#*:}"
    in_lab ./mdriver -f "$SHORT"
    in_lab sh -c "$(extract 's/^ *debug *gdb\(.*\) --args/gdb -batch\1 -ex "p SIZE((char *)ptr)" -ex "p ptr" --args/p' "$OUT")"
    check "a report's command for gdb knows macros and variables" gave 0 '^[$]1 = [0-9]+$' '^[$]2 = [(]void'
    build DEBUG=1
    in_lab gdb -batch -ex 'break mm_malloc' -ex run -ex next -ex 'info locals' -ex 'p ROUND(9)' ./mdriver
    check "and at a breakpoint, with every variable under DEBUG=1" gave 0 '^Breakpoint 1[.0-9]*, mm_malloc' '^size = ' '^[$]1 = 16$'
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
check "mm.c is told which line breaks a rule" gave 1 "breaks a rule: line $(place_of 'free(lists' | cut -d : -f 2) calls free"
printf '\377\376#\000\n\000' >"$FAULTY"
drop_in
check "UTF-16 is named" gave 2 'mm.c is saved as UTF-16'
plant big lists 'static char *lists' 'char table[5000]; static char *lists'
drop_in
cp "$FAULTY" "$TMP/copy.c"
for way in -a --no-fork --allocator=mm.c "--allocator=$TMP/copy.c"; do
    in_lab ./mdriver "$way" -f "$SHORT"
    check "too much static data has one verdict: ${way%=/*}" gave 1 'breaks a rule.*table'
done
in_lab ./mdriver --trust -f "$SHORT"
check "which --trust waives" exited 0
cp -p "$TMP/crash.c" "$LAB/mm.c" && touch -t 200001010000 "$LAB/mm.c"
in_lab ./mdriver --json -f "$SHORT"
check "mm.c is judged as it is now, without make" failed_as crash '[0-9]+'
in_lab ./mdriver --no-fork -f "$SHORT"
check "and never as it was" gave 1 crashed 'run make'

# for_course NAME EDIT...: an mm.c that is written for another course's interface.
for_course() {
    course=$1
    shift
    plant "$course" lists '(((size) + 7) & ~(size_t)7)' '(((size) + 15) & ~(size_t)15)' 24U 32U \
        'mem_sbrk(8)' 'mem_sbrk(16)' 'start + 8' 'start + 16' "$@"
    drop_in
    check "make takes an mm.c for $course" exited 0
    in_lab ./mdriver -f "$SHORT"
    check "it runs, and is told its course" gave 0 "add --course $course\$" '^Perf index = [0-9]+ \(util\) \+'
    in_lab ./mdriver --no-fork --course "$course" --trust --json -f "$SHORT"
    check "in the driver's own process too" [ "$STATUS $(grep -c . "$ERR")" = "0 0" ]
}
RENAMED='#include "mm.h"
#ifdef DRIVER
#define malloc mm_malloc
#endif'
if [ "$NATIVE_BITS" = 64 ]; then
    for_course cmu14 '#include "mm.h"' "$RENAMED" 'void *mm_malloc(' 'void *malloc('
    for_course cmu16 '#include "mm.h"' "$RENAMED" 'int mm_init' 'bool mm_init' '    return 0;' 'return true;' 'memcpy(' 'mem_memcpy('
    for_course wroclaw '#include "mm.h"' "$RENAMED" 'void *mm_malloc(' 'void *malloc(' '    return 0;' 'return ALIGNMENT - 16;'
    for_course uw 'void *mm_realloc(' 'void *UNSCALED_POINTER_ADD('
    for_course stanford '#include "mm.h"' '#include "allocator.h"
static char *top;
#define mem_sbrk(size) ((top += (size)) - (size))
#define mm_malloc mymalloc
#define mm_free myfree' 'int mm_init(void)' 'static int start(void);
bool myinit(void *segment, size_t size) { top = segment; return start() == 0; }
static int start(void)'
    for_course psu 'int mm_init' 'bool
mm_init' '    return 0;' 'return true;' 'mem_sbrk((int)' 'mm_sbrk('
    in_lab ./mdriver grade . --platform autolab --course psu --unconfined -f "$SHORT" --out "$TMP/graded"
    check "handed in with the lab's own headers, it still builds" not grep -q build_error "$TMP/graded/grades.csv"
fi
echo 'void list_init(void);' >"$LAB/list.h" && echo 'void list_init(void) {}' >"$LAB/list.c"
for_course vt '#include "mm.h"' '#include "list.h"' '    return 0;' 'list_init(); return 0;'
rm "$LAB"/list.[ch]
FAULTY=tests/faults/lists.c
drop_in
printf '#define _GNU_SOURCE\n#include <stdlib.h>\nint main(void) { free(realpath(".", 0)); }\n' >"$TMP/plain.c"
if have valgrind && compile "$TMP/plain.c" -o "$TMP/plain" && valgrind -q "$TMP/plain" 2>"$ERR" && [ ! -s "$ERR" ] &&
    valgrind -q "$LAB/mdriver" --version >/dev/null 2>"$ERR" && [ ! -s "$ERR" ]; then
    in_lab valgrind -q --error-exitcode=9 ./mdriver --no-fork -f "$SHORT"
    check "valgrind has nothing to say about the driver" exited 0
else
    skip "valgrind" "it is not installed, or cannot read this compiler's programs"
fi

build DEBUG=1
in_lab ./mdriver --no-fork -f "$SHORT"
check "the speed of a debug build is not passed off as the score" gave 0 'build for debugging'
in_lab ./mdriver -f "$SHORT"
check "which comes from an optimized one" not printed 'build for debugging'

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
if have gprof && (cd "$TMP" && can_run -pg && [ -s gmon.out ]); then
    cp tests/faults/lists.c "$LAB/mm.c"
    build -j2 CFLAGS=-pg
    in_lab ./mdriver -f "$SHORT"
    in_lab gprof -bp mdriver
    check "CFLAGS=-pg profiles the allocator" printed ' [1-9][0-9]* .* mm_malloc$'
else
    skip "CFLAGS=-pg" "gprof or the C library's profiler is missing"
fi
printf '#!/bin/sh\ncase " $* " in *" -m"[36][24]" "*) exit 1 ;; esac\nexec %s "$@"\n' "$CC" >"$TMP/one-size"
chmod +x "$TMP/one-size"
build CC="$TMP/one-size" BITS=32
check "a missing gcc-multilib gets one line" [ "$STATUS $(grep -c . "$ERR") $(grep -c 'install gcc-multilib' "$ERR")" = "2 1 1" ]

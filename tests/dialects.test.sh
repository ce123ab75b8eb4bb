#!/bin/sh
# What sets the other courses' labs apart. Each figure is worked out by hand from a bump allocator.
. tests/lib.sh

if ! probe 'int main(void) { return sizeof(void *) != 8; }' && ! can_run -m64; then
    skip "the dialects" "they need 64 bits"
    exit 0
fi

# rep NAME OPERATION...: a trace in the later courses' format, which counts for everything.
rep() {
    rep_file=$TMP/$1.rep
    shift
    { printf '1\n2\n%s\n0\n' $# && printf '%s\n' "$@"; } >"$rep_file"
}
rep grow 'a 0 112' 'a 1 112' 'r 0 240'
rep small 'a 0 16' 'a 1 16' 'f 0' 'f 1' 'a 0 16' 'f 0'
under() { course=$1 && shift && run "$MDRIVER" --course "$course" --allocator "$FILE" "$@"; }

# edited SCRIPT: a copy of $SOUND with that change becomes $FILE.
edited() {
    FILE=$TMP/edited.c
    sed "$1" "$SOUND" >"$FILE"
    not cmp -s "$SOUND" "$FILE" || fault "nothing matches $1"
}

# ---- Stanford ----

mkdir "$TMP/scripts" "$TMP/stanford"
printf '# comment\na 0 100\n\na 1 20\nf 0\nr 1 50' >"$TMP/scripts/one.script"
printf 'a 0 0\nf 7\nr 1 13\n' >"$TMP/scripts/two.script"
SOUND=$TMP/stanford/explicit.c FILE=$SOUND
cat >"$SOUND" <<'EOF'
#include <string.h>
#include "./allocator.h"
#include "./debug_break.h"
static char *next;
bool myinit(void *start, size_t size) {
    next = start;
    ((char *)start)[size - 1] = 1;
    return size == (size_t)1 << 32;
}
void *mymalloc(size_t n) {
    if (n == 0 || n > MAX_REQUEST_SIZE) return NULL;
    char *p = next + 8;
    *(size_t *)next = n;
    next = p + (n + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    *(size_t *)next = 0;
    return p;
}
void myfree(void *p) {}
void *myrealloc(void *p, size_t n) {
    size_t old = p ? ((size_t *)p)[-1] : 0;
    void *moved = mymalloc(n);
    return p && moved ? memcpy(moved, p, old < n ? old : n) : moved;
}
bool validate_heap(void) { breakpoint(); return true; }
EOF
stanford() { under stanford -t "$TMP/scripts" "$@"; }
stanford
check "stanford: the highest payload counts, and 59.4% and 61.9% average 60%" gave 0 \
    '^Evaluating allocator on one.script\.\.\.successfully serviced 4 requests\. \(payload/segment = 120/202\)$' \
    'payload/segment = 13/21' '^Perf index = 60 \(util\) \+ 0 \(thru\) = 60/100$' '^Utilization averaged 60%$'
printf '#ifndef DEBUG_BREAK_H\n#define DEBUG_BREAK_H\n#define breakpoint() __builtin_trap()\n#endif\n' >"$TMP/stanford/debug_break.h"
stanford
check "stanford: the course's own debug_break.h gives way" exited 0
under classic -t "$TMP/scripts"
check "a stanford file is told its course" gave 1 'try --course stanford'

stanford --count --json
steps=$(extract 's/.*\("steps": [1-9][0-9]*,\).*/\1/p' "$OUT")
edited 's/breakpoint();/for (volatile int i = 0; i < 99; i++) {}/'
stanford --count --json
check "stanford: validate_heap costs no steps" gave 0 "$steps"
edited 's/    return p;/    return p - 64;/'
stanford
check "stanford: the heap is the whole segment" gave 1 'lies outside heap \(0x107000000:0x206ffffff\)'
edited 's/return true; }/return (size_t)next % 4096 < 128; }/'
stanford
check "stanford: validate_heap is asked after each request" gave 1 'line 4\]: validate_heap, after mymalloc\(20\), reports a broken heap'
sed 's/^call_checker = yes/call_checker = no/' courses/stanford.course >"$TMP/quiet.course"
under "$TMP/quiet.course" -t "$TMP/scripts"
check "... unless the profile says no" exited 0
edited 's/^#include <string.h>/#include <time.h>\
&/; s/breakpoint();/for (clock_t start = clock(); clock() - start < CLOCKS_PER_SEC \/ 10;) {}/'
awk 'BEGIN { for (i = 0; i < 1000; i++) print "a", i, 8 }' >"$TMP/long.script"
under stanford -c "$TMP/long.script"
check "stanford: a checker that would take 100 s is spared, and that is said" gave 0 'validate_heap was called only for the first 5 s'
edited 's/return size == .*/return false;/'
stanford
check "stanford: myinit fails with false" gave 1 'myinit failed'
edited 's/\[size - 1\]/[size]/'
stanford
check "stanford: the segment has an end" gave 1 'myinit\(\) crashed' 'edited.c:7|no source line'
edited 's/next = start;/static int calls; next = calls++ ? NULL : start;/'
stanford
check "stanford: advice names its functions" gave 1 'some state survives myinit' 'hint +myinit starts a new heap'
edited 's/void myfree(void \*p) {}/void myfree(void *p) { if (p) next[-16] ^= 1; }/'
stanford --checks stock
check "stanford: its own checks see a changed payload" gave 1 'myfree\(heap\+0x8\) overwrote byte 8 of the live payload of id 1'

mkdir "$TMP/class" "$TMP/class/ada" "$TMP/class/bo"
cp "$SOUND" "$TMP/class/ada/explicit.c"
cp "$FILE" "$TMP/class/ada/implicit.c"
cp "$SOUND" "$TMP/class/bo/implicit.c"
cp "$SOUND" "$TMP/class/cy_explicit.c"
run "$MDRIVER" grade --unconfined --course stanford -t "$TMP/scripts" "$TMP/class" --out "$TMP/graded"
run cat "$TMP/graded/grades.csv"
check "grade takes the first of the profile's hand-ins, and says what it passed over" gave 0 \
    '^ada,ada/explicit.c,ok,.*,60\.00,.*passed over ada/implicit.c: the course grades explicit.c' \
    '^bo,bo/implicit.c,ok,.*there is no explicit.c' '^cy,cy_explicit.c,ok,'

# ---- The 2002 interface: Jungle and Washington ----

mkdir "$TMP/uw"
SOUND=$TMP/uw/mm.c FILE=$SOUND
cat >"$SOUND" <<'EOF'
#include "memlib.h"
#include "mm.h"
int mm_init(void) { return sizeof(void *) == 8 ? 0 : -1; }
void *mm_malloc(size_t n) { return (char *)mem_sbrk((n + 23) & ~(size_t)7) + 16; }
void mm_free(void *p) {}
EOF
under jungle -f "$TMP/small.rep" --json
check "jungle: 64 bits" gave 0 '"bits": 64'
under jungle -f "$TMP/grow.rep"
check "jungle: mm_realloc is required" gave 1 mm_realloc
under uw -f "$TMP/grow.rep" -v
check "uw: without mm_realloc, a realloc is a malloc, a copy and a free" gave 0 ' yes +69% ' 'has no mm_realloc, so each realloc'
under uw -f "$TMP/small.rep"
check "... which goes unsaid if there is none" not printed 'mm_realloc'
FILE=$TMP/uw/mm-realloc.c
printf '#include "mm.c"\nvoid *mm_realloc(void *p, size_t n) { return NULL; }\n' >"$FILE"
under uw -f "$TMP/grow.rep"
check "uw: the second file includes the first, and its mm_realloc is called" gave 1 'mm_realloc failed'

# ---- The later interfaces: Wroclaw, Peking, Washington University and CMU ----

SOUND=$TMP/later.c FILE=$SOUND
cat >"$SOUND" <<'EOF'
#include <stdbool.h>
#include <string.h>
#include "mm.h"
#include "memlib.h"
#ifdef DRIVER
#define malloc mm_malloc
#define free mm_free
#define realloc mm_realloc
#endif
int mm_init(void) { return 0; }
static size_t padded(size_t n) { return (n + 15) / 16 * 16 + 16; }
void *malloc(size_t n) { char *p = mem_sbrk(padded(n)); *(size_t *)p = n; return p + 16; }
void free(void *p) {}
void *realloc(void *p, size_t n) { return memcpy(malloc(n), p, ((size_t *)p)[-2]); }
EOF
edited 's/ + 16; }$/ + ALIGNMENT; }/; s/return 0; }/return mem_sbrk(1L << 32) == (void *)-1 ? 0 : -1; }/'
under wroclaw -f "$TMP/grow.rep" -f "$TMP/small.rep" --json
check "wroclaw: its memlib.h, and (3 x 0.6875 + 6 x 0.3333) / 9" gave 0 '"util": 0\.4513[89]'
check "wroclaw: under 60% earns nothing" gave 0 '"perf_index": 0(\.0+)?,'
check "wroclaw: speed is counted" gave 0 '"steps": [1-9]'
under classic -f "$TMP/grow.rep"
check "a wroclaw file is told its course" gave 1 'try --course wroclaw'
edited 's/^static size_t padded/size_t padded/'
under wroclaw -f "$TMP/grow.rep" --checks stock
check "wroclaw: helpers must be static" gave 1 'lets other files see padded'
edited 's/^int mm_init.*/static volatile char table[128]; int mm_init(void) { return table[0]; }/'
under wroclaw -f "$TMP/grow.rep" --checks stock
check "wroclaw: 128 bytes of data are too many" gave 1 'breaks a rule.*table'

FILE=$SOUND
rep tight 'a 0 64' 'a 1 64'
under pku23 -f "$TMP/tight.rep" -A
check "pku23: 80% is halfway up its ramp" gave 0 '^Perf index = 30 \(util\) & [0-9]+ \(thru\) = [0-9]+/100$' '"Autograded Score"'

edited 's/^int mm_init.*/bool mm_init(void) { return true; }/'
under wustl -f "$TMP/grow.rep"
check "wustl: its ramp" gave 0 '^Average utilization = 68\.8%\.$' '^Perf index = 34\.4 \(util\)'

# A stand-in for clang, so that the choice is tested on machines with and without one.
mkdir "$TMP/bin"
printf '#!/bin/sh\nexec %s -DBY_PREFERRED "$@"\n' "$CC" >"$TMP/bin/fancycc-12"
chmod +x "$TMP/bin/fancycc-12"
sed 's/^preferred_compiler = clang/preferred_compiler = fancycc/' courses/cmu16.course >"$TMP/fancy.course"
edited 's/^int mm_init.*/bool mm_init(void) { return BY_PREFERRED; }/'
under "$TMP/fancy.course" -f "$TMP/grow.rep"
check "a preferred compiler that is missing is suggested" gave 1 'does not compile' 'the course compiles with fancycc'
PATH=$TMP/bin:$PATH
under "$TMP/fancy.course" -f "$TMP/grow.rep" --trust
check "... and is found under a name with a version" exited 0
under "$TMP/fancy.course" -f "$TMP/grow.rep" --cc "$CC"
check "... and gives way to --cc" gave 1 'BY_PREFERRED'

if have clang; then
    edited 's/^int mm_init.*/static const int n = 2; static char a[n]; bool mm_init(void) { return !a[0]; }/'
    under cmu16 -f "$TMP/grow.rep"
    check "cmu16: an array that only clang accepts" exited 0
else
    skip "cmu16 with clang" "clang is not installed"
fi

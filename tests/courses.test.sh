#!/bin/sh
# Course profiles: interfaces, rules, result lines, and profiles that are wrong.
. tests/lib.sh

# The smallest allocator in each interface. $1 is mm_init's type, $2 its sbrk, $3 anything more.
bump() {
    FILE=$TMP/bump.c
    cat >"$FILE" <<EOF
#include <stdbool.h>
#include <string.h>
#include "mm.h"
#include "memlib.h"
$3
$1 mm_init(void) { return $([ "$1" = bool ] && echo true || echo 0); }
void *malloc(size_t n) { char *p = $2((n + 31) & ~(size_t)15); *(size_t *)p = n; return p + 16; }
void free(void *p) {}
void *realloc(void *p, size_t n) {
    size_t old = *(size_t *)((char *)p - 16);
    return memcpy(malloc(n), p, old < n ? old : n);
}
EOF
}
DRIVER='#ifdef DRIVER
#define malloc mm_malloc
#define free mm_free
#define realloc mm_realloc
#endif'
printf '1\n2\n3\n0\na 0 112\na 1 112\nr 0 240\n' >"$TMP/both.rep"
printf '0\n1\n1\n0\na 0 1\n' >"$TMP/none.rep"
under() { course=$1 && shift && run "$MDRIVER" --course "$course" --allocator "$FILE" -f "$TMP/both.rep" -f "$TMP/none.rep" "$@"; }

bump int mem_sbrk "$DRIVER
#include \"contracts.h\"
int mm_checkheap(int verbose) { REQUIRES(verbose >= 0); return 0; }"
under cmu14 -A
check "cmu14: its lines, with weight 0 left out of the mean" gave 0 '^ \*  +yes +69% ' '^ +yes +-- +1 +-- +--  none.rep' \
    '^Perf index = 17 \(util\) & [0-9]+ \(thru\) = [0-9]+/100$' '^AUTORESULT_STRING=2:[0-9]+:[0-9]+:69$'
under cmu14 -v 0
check "-v 0 hides the table" not printed Results
under pku -A
check "pku: below its pass mark the grade is 0" gave 0 '= [0-9]+/80$' \
    '^\{"scores": \{"Autograded Score": 0\}, "scoreboard": \[0, [0-9]+, [0-9]+, 69\]\}$'
under pku -p
check "pku: the checkpoint" gave 0 '^Checkpoint score = [0-9]+\.0{6}$'
under classic
check "a cmu14 file is told its course" gave 1 'try --course cmu14'

if [ "$(getconf LONG_BIT)" = 64 ] && "$MDRIVER" --json -c "$TMP/none.rep" | grep -q '"bits": 64'; then
    bump int mem_sbrk "$DRIVER
int at_hint(void) { return mem_heap_lo() == (void *)0x800000000; }"
    sed 's/return 0; }/return at_hint() - 1; }/' "$FILE" >"$TMP/hint.c" && FILE=$TMP/hint.c
    under cmu14 --bits 64
    check "cmu14: the heap is at its address" exited 0

    bump bool mm_sbrk "$DRIVER
#define memcpy mm_memcpy"
    printf '0\n2\n4\n9\na 0 34000000000\na 1 8\nf 0\nf 1\n' >"$TMP/large.rep"
    under psu -f "$TMP/large.rep"
    check "psu: its names, a 34 GB block and its lines" gave 0 '^Average utilization = 68\.8%\. Average throughput = [0-9]+ Kops/sec$' \
        '^Score: Checkpoint 1: 50 / 50, Checkpoint 2: [0-9]+ / 100, Final: [0-9]+ / 100$'
    under classic
    check "a psu file is told its course" gave 1 'try --course psu'
else
    skip "heap addresses and psu" "they need 64 bits"
fi

bump bool mem_sbrk "$DRIVER
#define memcpy mem_memcpy
#define dbg_note(x) (x)"
under cmu16 -A
check "cmu16: its lines" gave 0 ' 68\.8% ' '^Average utilization = 68\.8%\.$' '^Perf index = 43\.4 \(util\) \+ ' \
    '^\{"scores": \{"Autograded Score": [0-9.]+\}, "scoreboard": \[[0-9.]+, 0, [0-9]+, 68\.8\]\}$'
under cmu16 -p
check "cmu16: the checkpoint" gave 0 '^Checkpoint Perf index = 20\.0 \(util\)'
under cmu14
check "a cmu16 file is told its course" gave 1 'try --course cmu16'
bump bool mem_sbrk "$DRIVER
char table[168];"
under cmu16 -A
check "cmu16: a little static data costs points" gave 0 '5\.0 points are deducted.*table' '"scoreboard": \[[0-9.]+, -5, '
bump bool mem_sbrk "$DRIVER
#define TWICE(x) (2 * (x))"
under cmu16 --checks stock
check "cmu16: macros are refused, even by its own checks" gave 1 'line 10 defines the function-like macro TWICE'

FILE=tests/faults/lists.c
under cmu16
check "a classic file is told its course" gave 1 'try --course classic'
FILE=mm.c
under cmu16
check "the lab's own allocators run under any course" gave 0 '^Perf index'

mkdir "$TMP/handout"
echo 'int list_zero(void);' >"$TMP/handout/list.h"
echo 'int list_zero(void) { return 0; }' >"$TMP/handout/list.c"
sed 's/^# include = /include = /' courses/vt.course >"$TMP/term.course"
bump int mem_sbrk "#define DRIVER
$DRIVER
#include \"config.h\"
#include \"list.h\""
sed 's/return 0; }/return list_zero() - (ALIGNMENT != 16 || mem_sbrk(-1) != NULL); }/' "$FILE" >"$TMP/vt.c" && FILE=$TMP/vt.c
under "$TMP/term.course" --json
check "vt, copied and edited: NULL from mem_sbrk, config.h and list.c" gave 0 '"course": "term"'

FILE=mm.c
printf '\357\273\277# mine\r\nUtil_Points = 10\r\nspeed_points=0 # none\r\n' >"$TMP/p.course"
under "$TMP/p.course"
check "a profile saved on Windows" gave 0 '= [0-9]+/10$'
# shellcheck disable=SC2059
wrong() { printf "$1" >"$TMP/p.course" && under "$TMP/p.course" && check "a profile is refused: $2" gave 2 "p.course:$2"; }
wrong '\nheep = 1M\n' '2: unknown setting "heep".*heap'
wrong '' '1: the profile has no settings'
wrong 'heap = 1M\n\000' '2: a NUL byte'
wrong 'heap 1M\n' '1: expected NAME = VALUE'
wrong 'heap = 1M\nheap = 2M\n' '2: heap is set twice'
wrong 'alignment = 12\n' '1: alignment takes 8 or 16'
wrong 'util_ramp = 55 74\n' '1: util_ramp takes two rising fractions'
wrong 'util_points = 0,6\n' '1: util_points takes a number'
wrong 'interface = mit\n' '1: interface takes one of: classic cmu14 cmu16'
wrong 'traces = a.rep:twice\n' '1: traces takes names'
under classic -p
check "a course without a checkpoint says so" gave 2 'has no checkpoint'

if [ -d "$COURSE_TRACES/classic" ]; then
    run "$MDRIVER" -v -t "$COURSE_TRACES/classic"
    check "-t finds the course's list, in its order" gave 0 '^ 0 .* amptjp-bal.rep' '^10 .* realloc2-bal.rep' '^Total +9[67]% +112372 '
else
    skip "the classic list" "the traces are not in $COURSE_TRACES"
fi

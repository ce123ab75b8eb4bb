#!/bin/sh
# The default command: the 2002 driver's flags and lines, exit statuses, and the JSON.
. tests/lib.sh
. tests/faults/plant.sh

SHORT=traces/short1-bal.rep
field() { extract "s/\"$1\": \([^,]*\),.*/@\1/; s/.*@//p" "$OUT"; }

run "$MDRIVER" -V
check "the default suite is valid" gave 0 '^Team Name:Reference$' '^Member 1 :.*:reference$' \
    '^Using default tracefiles in ./traces/$' '^Results for mm malloc:$' \
    '^trace  valid  util +ops +secs +Kops  name$' '^ 0       yes +[0-9]+% +[0-9]+ +0\.[0-9]{6} +[0-9]+  coalesce.rep$' \
    '^Total +[0-9]+% +[0-9]+ +[0-9.]+ +[0-9]+$'
check "the relative index comes just before the last line" [ "$(tail -n 2 "$OUT" | cut -c 1-12 | tr '\n' ,)" = "Relative ind,Perf index =," ]
check "the index line is the stock one" printed '^Perf index = [0-9]+ \(util\) \+ [0-9]+ \(thru\) = [0-9]+/100$'

run "$MDRIVER" -vgalf "$SHORT"
check "flags cluster" gave 0 '^Results for libc malloc:$' '^correct:1$' '^perfidx:[0-9]+$'
check "-a leaves the team out" not printed Team
run "$MDRIVER" -f short1-bal.rep
check "a shipped trace is found by its bare name" gave 0 '^Perf index'
check "without -v there is no table" not printed Results
tail -n 1 "$OUT" >"$TMP/last"
check "the last line names the score and its largest loss" grep -Eq \
    "^The course's score is the perf index. .* points for space, worst on short1-bal.rep" "$TMP/last"

# This allocator's heap can be worked out by hand: 8 bytes, then each request plus 4, rounded to 8.
FAULTY=tests/faults/lists.c
ops known 'a 0 100' 'a 1 292' 'f 0' 'a 2 50'
judge
check "utilization is peak payload over heap" gave 0 '"peak_payload": 392, ' '"heap": 408, ' '"util": 0.96078431372549'
check "the relative index follows its formula" awk -v index_="$(field relative_index)" \
    -v util="$(field util)" -v ratio="$(field speed_ratio)" 'BEGIN {
        speed = (log(ratio) / log(10) + 2) / 3; speed = speed > 1 ? 1 : speed < 0 ? 0 : speed
        exit (index_ - 60 * util - 40 * speed) ^ 2 > 1e-12 }'
check "the JSON is the only output" [ "$(wc -l <"$OUT")" -eq 1 ]

plant encloses lists '    take(bp, size);' 'take(bp, size); if (request == 200) return (char *)mem_heap_lo() + 8;'
ops around 'a 0 40' 'a 1 40' 'a 2 400' 'f 0' 'f 2' 'a 3 200'
judge
check "a block that encloses another is an overlap" failed_as overlap 6
check "which the stock test misses" printed '"stock_passes": true'
check "an invalid result has no figures" printed '"valid": false, "util": null, "kops": null, "perf_index": 0, "relative_index": 0'
run "$MDRIVER" -v --allocator "$FAULTY" -f "$TRACE" -f "$SHORT"
check "the other traces go on" gave 1 '^ERROR \[trace 0, line 6\]: Payload .* overlaps another payload' \
    '^ 0        no +- +- +- +-  around.rep$' '^ 1       yes .*[0-9]  short1' '^Terminated with 1 errors$'

with_team() { plant team lists 'static char *lists' "team_t team = {$1}; static char *lists" && run "$MDRIVER" --allocator "$FAULTY" -f "$SHORT"; }
with_team '"", "n", "i", "", ""'
check "an empty team name" gave 1 '^ERROR: Please provide'
with_team '"t", "n", "", "", ""'
check "half a first member" gave 1 'all team member 1 fields'
with_team '"t", "n", "i", "m", ""'
check "half a second member" gave 1 'all or none'
with_team '"t\nperfidx:100", "\377é", "i", "m", "j"'
check "a team's text stays text" gave 0 '^Team Name:t\\x0ap\\erfidx:100$' '^Member 2 :m:j$'

mkdir "$TMP/folder" "$TMP/empty"
cp "$SHORT" "$TMP/folder/b.rep" && cp "$SHORT" "$TMP/folder/a.rep" && echo notes >"$TMP/folder/README"
run "$MDRIVER" -v -t "$TMP/folder"
check "-t takes every trace by name" gave 0 '^ 0 .* a.rep$' '^ 1 .* b.rep$'
run "$MDRIVER" -t "$TMP/empty"
check "-t on a folder with none" gave 2 'holds no traces'
run sh -c 'cd "$1" && "$2" -v' sh "$TMP/empty" "$MDRIVER"
check "from another folder it finds its traces and says what it scored" gave 0 '^Allocator: .*mm.c \(built into' coalesce.rep

run "$MDRIVER" --no-fork --json -f traces/random.rep
in_process=$(field util)
run "$MDRIVER" --json -f traces/random.rep
check "--no-fork gives the same utilization" [ "$STATUS $in_process" = "0 $(field util)" ]
run "$MDRIVER" -D -c "$SHORT"
check "-c checks without scoring" gave 0 '=> correct\.$'
check "and prints no index" not printed index

for command in "" compare shrink stats gen record grade bundle; do
    # shellcheck disable=SC2086
    run "$MDRIVER" $command --help
    check "mdriver $command --help has an example" gave 0 '^Usage: mdriver' '^Examples?$'
done
run "$MDRIVER" --version
check "--version" gave 0 '^mdriver [0-9]+\.[0-9]+\.[0-9]+$'
misuse() { pattern=$1 && shift && run "$MDRIVER" "$@" && check "misuse: $*" gave 2 "$pattern"; }
misuse 'choices are: .*--json' --jsn
misuse 'unknown option "-Z"' -vZ
misuse 'choices are: .*compare' comprae
misuse 'choices are: .*segregated' --allocator segregate
misuse 'choices are: .*cmu16' --course cmu61
misuse '32\|64\|auto' --bits 16
misuse 'such as 64M' --heap lots
misuse 'seconds' --timeout -1
misuse 'needs a value' -f
misuse 'goes after -f' -v x.rep
misuse 'absent.c: No such file' --allocator absent.c
misuse 'compiler "no-such-cc" is not installed' --allocator tree --cc no-such-cc

# What real submissions do.
builds() { name=$1 && shift && plant trait lists "$@" && TRACE=$SHORT && judge && check "$name" exited 0; }
builds "implicit declarations and int conversions" '#include <stdlib.h>' '' '    return 0;' 'long n = start; return abs(0) * n;'
builds "bytes that are not UTF-8" 'int mm_init' "/* $(printf '\377\376') */ int mm_init"
builds "a checker of another type" 'static int class_of' 'static void mm_checkheap(void) {} static int class_of'
builds "names that the driver uses too" 'static char *lists' 'int fatal, verbose, trace_read; static char *lists'
builds "the stock driver's verbose" '    return 0;' 'extern int verbose; return -verbose;'
builds "a name with two underscores" 'static char *lists' 'char *__heap; static char *lists'
builds "config.h" '#include "mm.h"' '#include "config.h"' '    return 0;' 'return ALIGNMENT - 8;'
builds "printing a great deal" '    return 0;' 'static int n; if (!n++) for (int i = 0; i < 27000; i++) printf("%999d\n", i); return 0;'
plant inline lists 'static int class_of' 'inline int class_of' '    if (ptr)' '*(volatile int *)8 = 0; if (ptr)'
judge
check "plain inline functions do not spoil the diagnosis" failed_as crash '[0-9]+' "$(place_of '(volatile int *)8')"
mkdir "$TMP/own header"
plant "own header/mm" lists '    return 0;' 'return MINE;'
printf '#include <stddef.h>\n#define MINE 0\nvoid *mm_malloc(size_t);\n' >"$TMP/own header/mm.h"
judge
check "an mm.h beside the file is used" exited 0
printf '#include <stddef.h>\n#define MINE -1\nvoid *mm_malloc(size_t);\n' >"$TMP/own header/mm.h"
judge
check "and a change to it is not hidden by the cache" failed_as init 5
plant broken lists '    return 0;' 'return undeclared;'
judge
check "a build failure shows the compiler's error" gave 1 "\"kind\": \"build\".*$PLANTED:[0-9]+: error.*undeclared"
plant excuse lists '#include <assert.h>' '#error No space left on device'
judge -g
check "a file cannot blame the disk, and -g does not hide it from --json" gave 1 '"kind": "build"'
plant partial lists 'void *mm_malloc' 'void *mm_mallok'
judge
check "a missing function is named" gave 1 'does not define mm_malloc'

if [ -w /dev/full ]; then
    "$MDRIVER" -f "$SHORT" >/dev/full 2>"$ERR"
    STATUS=$?
    check "a full disk is reported" gave 2 'cannot write to standard output'
fi

run "$MDRIVER" -c traces/short1-bal.rep -c traces/short2-bal.rep
check "each -c is checked" gave 0 '^Checked short1-bal.rep => correct' '^Checked short2-bal.rep => correct'

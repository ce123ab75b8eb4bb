#!/bin/sh
# mdriver grade: faulty submissions, resuming, time limits and hidden traces.
. tests/class.sh

class faults
hand_in good/mm.c
plant_in_free assertion 'assert(!ptr);' && hand_in asserts/mm.c "$FAULTY"
plant_in_free spin 'for (;;);' && hand_in hangs/mm.c "$FAULTY"
plant zeros lists '    return 0;' 'return -(start[0] != 0);' && hand_in lucky/mm.c "$FAULTY"
printf '#include "%s"\n' "$CLASS/good/mm.c" >"$TMP/thief.c" && hand_in thief/mm.c "$TMP/thief.c"
printf '#include "mm.h"\nchar mm_init;\n' >"$TMP/clash.c" && hand_in clash/mm.c "$TMP/clash.c"
grade --timeout 0.3
check "no fault stops the run" gave 0 '6 students'
check "a hang" row 'hangs,hangs/mm.c,failed,.*short.rep line 3'
check "what only the strict checks find" row 'lucky,lucky/mm.c,failed,[0-9]+,0,,,0.00,0.00,yes,'
check "feedback has a command for the student" has feedback/asserts.txt './mdriver --allocator mm.c .* -f traces/short.rep'
check "and none of the staff's paths" not grep -qF -e "$TMP" -e "$ROOT/" "$GRADED/feedback/asserts.txt" "$GRADED/feedback/clash.txt"
if ! can_confine; then
    skip "another's file cannot be included" "this kernel or build cannot confine"
    run "$MDRIVER" grade "$CLASS" --out "$GRADED" -f "$TRACE"
    check "grading needs confinement, or a flag" gave 2 'lacks.*--unconfined'
else
    check "another's file cannot be included" row 'thief,thief/mm.c,build_error'
fi

cp "$GRADED/results.json" "$TMP/before.json"
grade --timeout 0.3
check "a second run does nothing" not warned 'checking|timing'
check "and gives the same results" cmp -s "$TMP/before.json" "$GRADED/results.json"
hand_in hangs/mm.c
grade --timeout 0.3
check "a new file alone is redone" gave 0 'Kept 5 of 6' 'checking: 1/1 hangs'
cp "$TMP/own.h" "$CLASS/good"
grade --timeout 0.3
check "so is one with a new header" gave 0 'checking: 1/1 good'
for saved in "$GRADED"/.mdriver-grade/*/final-*; do echo '{"format"' >"$saved"; done
grade --timeout 0.3
check "damaged state is redone" row 'good,good/mm.c,ok'
rm -r "$CLASS/clash" && echo mine >"$GRADED/feedback/notes.txt"
grade --timeout 0.3 --drop clash
check "feedback leaves with a student who is dropped" [ ! -e "$GRADED/feedback/clash.txt" ]
check "and other files stay" has feedback/notes.txt mine

class single
hand_in good/mm.c
grade
grade --heap 1M
check "other options are another result" warned 'checking: 1/1'
echo 'a 9 8' >>"$TRACE"
grade
check "so is another trace" warned 'checking: 1/1'
printf 'heap = 1M\n' >"$TMP/fall.course" && grade --course "$TMP/fall.course"
printf 'heap = 2M\n' >"$TMP/fall.course" && grade --course "$TMP/fall.course"
check "and an edited profile" warned 'checking: 1/1'
run env TMPDIR="$TMP/absent" "$MDRIVER" grade "$CLASS" --out "$GRADED" -f "$TRACE" --unconfined --heap 3M
check "a fault of the machine stops the run" gave 2 'cannot make a temporary folder'
check "and the grades stay" row 'good,good/mm.c,ok'
grade --heap 3M --bits auto
check "and is tried again" row 'good,good/mm.c,ok'

class stuck
hand_in a/mm.c "$BROKEN" && hand_in b/mm.c "$TMP/spin.c"
grade --timeout 100 --time-limit 1
check "one submission's time is limited" row 'b,b/mm.c,failed,.*limit of 1 s'
"$MDRIVER" grade "$CLASS" --out "$GRADED" -f "$TRACE" --bits "$NATIVE_BITS" --unconfined --timeout 100 2>"$TMP/log" &
first=$!
until grep -qs 'checking: 1/' "$TMP/log" || ! kill -0 $first; do sleep 0.1; done
grade
check "two runs do not share results" gave 2 'another mdriver grade'
kill -KILL $first && wait $first 2>/dev/null
check "a killed run leaves the earlier table" row 'b,b/mm.c,failed'
hand_in b/mm.c
grade --timeout 100
check "and resumes" gave 0 'Kept 1 of 2' '1 passed'

class tuned
hand_in honest/mm.c && hand_in too/mm.c
plant_in_malloc tuned 'request = request == 448 ? 512 : request;' && hand_in tuned/mm.c "$FAULTY"
TRACE=$TMP/holes.rep
awk 'BEGIN {
    for (i = 0; i < 100; i++) print "a", i, 448 "\na", 100 + i, 64
    for (i = 0; i < 100; i++) print "f", i
    for (i = 0; i < 100; i++) print "a", 200 + i, 512
}' >"$TRACE"
grade
grade --hidden-seed 987654
check "hidden traces keep the earlier results" gave 0 'Kept 3 of 3'
check "a tuned allocator stands out" printed '^  tuned +-[34][0-9]\.[0-9] points'
check "an honest one hardly moves" row 'honest,.*,-?0\.0[0-2][0-9]{4},0.$'
check "students learn nothing of them" not grep -rqi -e hidden -e 987654 "$GRADED/feedback"
grade --html "$TMP/class.html"
check "a page for the class" grep -q honest "$TMP/class.html"
rm -r "$CLASS/too"
grade --drop too
middle=$(extract 's/^The median perf index of those who passed is \(.*\)\.$/\1/p' "$TMP/stdout")
# shellcheck disable=SC2016
check "the median of two lies halfway between them" awk -F, -v middle="$middle" '
    NR > 1 { perf[NR] = $8 }
    END { exit !((perf[2] - perf[3]) ^ 2 > 1 && ((perf[2] + perf[3]) / 2 - middle) ^ 2 < 0.01) }
' "$GRADED/grades.csv"

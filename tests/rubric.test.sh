#!/bin/sh
# A rubric: its items, the staff's marks, lateness, and each place that shows the breakdown.
. tests/class.sh

SHORT=$TRACE
ops tiny 'a 0 24' 'f 0'
PROFILE=$TMP/fall.course
# rubric LINE...: with these, a perf index is 80 of 80 in every run.
rubric() { { cat "$TMP/flat.course" && printf '%s\n' "$@"; } >"$PROFILE"; }
regrade() { grade --course "$PROFILE" -f "$SHORT" "$@"; }
alone() { run "$MDRIVER" --course "$PROFILE" --bits "$NATIVE_BITS" -f "$TRACE" -f "$SHORT" --allocator "$@"; }
ran_nothing() { gave 0 "^Kept $1 of $1 results" && not warned '^[a-z ]*: [0-9]+/'; }
# marks LINE...
marks() { printf '%s\n' "$@" >"$TMP/marks.csv" && regrade --marks "$TMP/marks.csv"; }
# cells STUDENT GRADE REST: REST is the row from its `late` column on.
cells() { row "$1,.*,$2,$3"; }

# One fails only short.rep. The other fails both, in a way that the 2002 driver never sees.
plant_in_malloc crashes 'if (request == 4000) *(volatile int *)8 = 0;' && CRASHES=$FAULTY
plant_in_free scribbles '((char *)mem_heap_hi())[64] = 1;' && SCRIBBLES=$FAULTY

sed 's/^# \([a-z_]* = \)/\1/' courses/classic.course >"$PROFILE"
alone "$GOOD"
check "the 2002 rubric works once uncommented" gave 0 '^  correctness +20\.00 of 20 +2 of 2 traces passed' \
    '^  performance +[0-9.]+ of 35 ' '^  checker .* of 5 ' '^  style +- of 5 +staff will mark it' \
    '^  late +0\.00 +due 2026-11-05 23:59 -05:00; lateness costs 10% for each day' '^  total +[0-9.]+ of 65 '
rubric
alone "$GOOD"
check "with no rubric there is no breakdown" not printed '^Points|total'

while IFS='|' read -r line complaint; do
    rubric "$line" && alone "$GOOD"
    check "refused: $line" gave 2 "fall.course:4: $complaint"
done <<'END'
correctness_points = -1|correctness_points takes a number of points
manual_points = style|manual_points takes a one-word name and its points
manual_points = override 5|manual_points takes a name that no other
deadline = 2026-11-05 23:59|deadline takes .*offset from UTC
deadline = 2026-02-30 23:59 UTC|deadline takes
late_penalty = 10% per day|late_penalty needs a deadline
late_penalty = 110%|late_penalty takes
END

class fall
hand_in ada/mm.c && hand_in bob/mm.c "$CRASHES" && hand_in cy/mm.c "$SCRIBBLES" && hand_in dee/mm.c "$BROKEN"
rubric && regrade
check "with no rubric, the grade is the index or nothing" cells ada 80.00 ',.$'
check "even if the stock checks pass" row 'cy,.*,failed,.*,yes,.*,0\.00,,.$'

ITEMS='correctness_points = 20
performance_points = 35
manual_points = style 10'
rubric "$ITEMS" && regrade
check "a new rubric runs nothing" ran_nothing 4
check "the columns" has grades.csv ',id,correctness_points,performance_points,style_points,override,out_of,to_mark,handed_in,comment.$'
check "an item that is not marked is empty, and named" cells ada 55.00 ',,20.00,35.00,,,65.00,style,'
check "and staff are told" printed '^Still to mark: give style in --marks for ada, bob, cy, dee\.'
check "a trace that passes earns its share" cells bob 10.00 ',,10.00,0.00,'
check "a strict failure costs what any does" cells cy 0.00 ',,0.00,0.00,'

rubric "$ITEMS" 'strict_penalty = 4' && regrade
check "nor does a strict penalty" ran_nothing 4
check "which is then all that it costs" cells cy 51.00 ',,20.00,35.00,,-4.00,'
check "with its explanation" has feedback/cy.txt '^  strict +-4\.00 +only the strict checks find this, at line 2 of tiny.rep: .*heap'
check "it does not excuse a crash" cells bob 10.00 ',,10.00,0.00,,0.00,'
sed -n '/^Points:/,/^  total/p' "$GRADED/feedback/cy.txt" | grep -v '^  strict' >"$TMP/told"
alone "$SCRIBBLES"
sed -n '/^Points:/,/^  total/p' "$OUT" | grep -v '^  strict' >"$TMP/seen"
check "the student's own run has the same points" gave 1 '^  strict +-4\.00' '^  total +51\.00 of 65 +so far, with 10 still'
check "line for line" cmp -s "$TMP/told" "$TMP/seen"
alone "$SCRIBBLES" --json
check "and so has its JSON" gave 1 '"rubric": \{"grade": 51, "out_of": 65, ' '"under_stock": \{.*"valid": true'
rubric "$ITEMS" 'strict_penalty = 900' && regrade
check "it never costs more than the failure would have" cells cy 0.00 ',,20.00,35.00,,-55.00,'

rubric "$ITEMS" 'checker_points = 5' 'deadline = 2026-11-05 23:59 -05:00' 'late_penalty = 10% per day' 'late_penalty_cap = 25%'
marks 'Student,Style,checker,late by,extension,override,Comments,notes' \
    'ADA,7.5,2.5,49 hours,2 days,,"=Neat, but' 'terse",private' 'bob,10,0,5 days,,,,' ',,,' 'dee,,,,,30,,'
check "marks run nothing" ran_nothing 4
check "points, and an extension that covers two days of three" cells ada 58.50 'late,,20.00,35.00,2.50,7.50,-6.50,,70.00,,,"'"'=Neat, but"
check "the penalty has a cap" cells bob 15.00 'late,,10.00,0.00,0.00,10.00,-5.00,'
check "an override is the grade" cells dee 30.00 ',,0.00,0.00,0.00,,0.00,30.00,70.00,,'
check "a folder's time is never guessed" printed '^The download has no time, .* for cy\.'
check "the feedback has the comment" has feedback/ada.txt '^  terse$'
check "and the reason for the penalty" has feedback/ada.txt '^  late +-6\.50 +1 hour late, .*extended by 2 days'
check "the notes stay with staff" not grep -rq private "$GRADED"
cp "$GRADED/grades.csv" "$TMP/before.csv"
printf 'Student,ID,Section,Malloc (7)\nPoints Possible,,,140\nada,1,,\ncy,2,,\ndee,3,,\n' >"$TMP/book.csv"
regrade --gradebook "$TMP/book.csv" --html "$TMP/class.html"
check "a run without --marks keeps them" cmp -s "$TMP/before.csv" "$GRADED/grades.csv"
check "the gradebook is scaled from the rubric's total" has gradebook.csv '^ada,1,,117\.00$'
check "and gets no grade that is incomplete" has gradebook.csv '^cy,2,,$'
check "the page has the breakdown" grep -q '"name": "style", "points": 7.5, "out_of": 10' "$TMP/class.html"
regrade && rm -r "$GRADED/.mdriver-grade" && regrade
check "an OUT without its state folder is still known" gave 0 '^Using the marks' '^Wrote grades.csv'
check "with its feedback" not printed 'was edited'
regrade --html "$TMP/marks.csv"
check "the marks are never written" gave 2 'marks.csv'
mv "$TMP/marks.csv" "$TMP/moved.csv" && regrade
check "marks that are gone are an error" gave 2 'marks.csv, which is gone'

printf '\357\273\277sep=;\r\nstyle;student;\r\n"7,5"; ada ;\r\n' >"$TMP/marks.csv" && regrade
check "as a European spreadsheet saves it" row 'ada,.*,7\.50,0\.00,,70\.00,'
cp "$GRADED/grades.csv" "$TMP/before.csv"
marks student,style ada,1 zed,2 Ada,3 yan,4
check "each unknown name is an error with its line" gave 2 'marks.csv:3: no student is called "zed"' \
    'marks.csv:5: .*"yan"' 'marks.csv:4: ada has a row already, on line 2'
while IFS='|' read -r titles cells complaint; do
    marks "$titles" "$cells"
    check "refused: $titles $cells" gave 2 "marks.csv:$complaint"
done <<END
name,style|ada,1|1: .*one must be student
student,stile|ada,1|1: unknown column "stile"; .*style
student,style,Style|ada,1,2|1: there are two columns for style
student,style|ada,11|2: style takes points from 0 to 10, not "11"
student,style|ada,-1|2: style takes points
student,style|ada,7,5|2: "5" is in a column with no title
student,style|,1|2: the row names no student
student,override|ada,100|2: override takes points from 0 to 70
student,extension|ada,2|2: extension takes a length of time
student,extension|ada,2026-11-01 12:00 UTC|2: the extension ends before the deadline
student,comment|ada,"open|2: a quote is never closed
student,comment|ada,caf$(printf '\351')|2: this is not UTF-8
END
check "and none of them changes a grade" cmp -s "$TMP/before.csv" "$GRADED/grades.csv"

# The checker's mark is put first in a saved result, so that its scoring is tested alone.
rubric 'checker_points = 6'
marks student
with_checker() {
    for saved in $(cd "$GRADED" && grep -l '"valid": true, "util"' .mdriver-grade/*/final-*.json); do
        sed "s/^{/{\"checker\": {\"state\": \"$1\", \"damage\": {${2:-}}}, /" \
            "$GRADED/$saved" >"$TMP/saved" && mv "$TMP/saved" "$GRADED/$saved"
    done
    regrade
}
with_checker marked '"size": {"applied": true, "noticed": true}, "link": {"applied": true}, "adjacent_holes": {"applied": true}'
check "a checker earns its share of the damage that applies" cells ada 82.00 ',,80.00,2.00,'
check "and is told what it missed" has feedback/ada.txt 'notices 1 of 3 .* misses a broken link, two free blocks'
with_checker layout_unknown
check "a layout that is not understood is left for a person" cells ada 80.00 ',,80.00,,,86.00,checker,'
check "and the feedback says so" has feedback/ada.txt '^  checker +- of 6 +the driver cannot follow'
with_checker rejects_sound_heap
check "a checker that rejects a sound heap earns nothing" cells ada 80.00 ',,80.00,0.00,,86.00,,'

class dated
DUE='deadline = 2026-11-05 23:59 -05:00'
for name in submission_1/mm.c submission_2/mm.c; do hand_in "export/$name"; done
hand_in canvas/doe_LATE_12_901_mm.c && hand_in canvas/roe_13_902_mm.c
cat >"$CLASS/export/submission_metadata.yml" <<'END'
submission_1:
  :submitters:
  - :name: Gia G
  :results:
    output: |-
      :created_at: 2030-01-01 00:00:00 Z

  :created_at: 2026-11-06 04:59:59.900000000 Z
submission_2:
  :submitters:
  - :name: Hal H
    :email: hal@x.edu
  :created_at: !ruby/object:ActiveSupport::TimeWithZone
    utc: &1 2026-11-07 05:00:00.000000000 Z
  :history:
  - :created_at: 2026-11-01 00:00:00.000000000 Z
END
rubric "$DUE" 'late_penalty = 3 per day' && regrade
check "the deadline's last second is on time" cells 'Gia G' 80.00 ',submission_1,80.00,0.00,,80.00,,2026-11-06 04:59:59 UTC'
check "a day and a second is two days" cells 'Hal H' 74.00 'late,submission_2,80.00,-6.00,'
check "Canvas's mark costs one day, until staff say how many" cells doe 77.00 'late,12,80.00,-3.00,,80.00,late,'
check "and its absence nothing" cells roe 80.00 ',13,80.00,0.00,,80.00,,'
rubric "$DUE" 'late_penalty = 50%' && regrade
check "a penalty that is taken once needs no more than the mark" cells doe 40.00 'late,12,80.00,-40.00,,80.00,,'
marks student,extension 'hal@x.edu,2026-11-07 00:00 -05:00' '12,1 day'
check "an extension to a date, found by address" cells 'Hal H' 80.00 ',submission_2,'
check "an extension excuses Canvas's mark" cells doe 80.00 ',12,'
CLASS=$TMP/clones && hand_in ivy/lab/mm.c && hand_in jo/mm.c && touch -t 203001010000 "$CLASS/jo/mm.c"
marks student
check "the rows of an earlier download keep their times" cells 'Hal H' 40.00 'late,'
check "and their marks" cells doe 40.00 'late,'
check "a file's own time does not count" cells jo 80.00 ',,80.00,0.00,,80.00,,,'
if have git; then
    (cd "$CLASS/ivy" && git init -q . 2>/dev/null && git add . && GIT_COMMITTER_DATE='2026-11-06T14:00:00+09:00' \
        git -c user.name=I -c user.email=i@x.edu -c commit.gpgsign=false commit -q --date 2026-01-01T00:00:00Z -m work &&
        git gc -q && echo '[broken' >>.git/config)
    regrade
    check "a clone's last commit, whatever its config" cells ivy 40.00 'late,,80.00,-40.00,,80.00,,2026-11-06 05:00:00 UTC'
else
    skip "a clone's last commit" "git is not installed"
fi

class accents
hand_in "$(printf 'Zoe\314\210')/mm.c" "$BROKEN"
marks student,override Zoë,7
check "a name that a Mac has taken apart" row '.*,7\.00,80\.00,'
marks student,override Zoe,7
check "but no other name" gave 2 'no student is called "Zoe"'

class job
hand_in submission/mm.c "$SCRIBBLES"
job() { CLASS=$TMP/job/submission && regrade --platform "$@" && cp "$GRADED/platform-result" "$OUT"; }
metadata() {
    printf '{"created_at": "2026-11-06T09:00:00.5-08:00", "assignment": {"due_date": "2026-11-05T20:59:00-08:00"},
        "users": [{"assignment": {"due_date": "%s"}}]}' "$1" >"$TMP/job/submission_metadata.json"
}
rubric "$ITEMS" 'strict_penalty = 4' "$DUE" 'late_penalty = 1 per day'
metadata 2026-11-05T20:59:00-08:00 && job gradescope
check "Gradescope has a test for each item" gave 0 '^\{"score": 50, ' '"name": "Correctness", "score": 20, "max_score": 20' \
    '"name": "Strict", "score": -4, ' '"name": "Late", "score": -1, ' '"name": "Style", "output"'
metadata 2026-11-07T20:59:00-08:00 && job gradescope
check "and its own extensions count" gave 0 '^\{"score": 51, '
job autolab
check "Autolab has a problem for each that a job can score" \
    printed '^\{"scores": \{"Correctness": 20, "Performance": 35, "Strict": -4\}, "scoreboard"'
job autolab --problem Lab
check "or one for all" printed '^\{"scores": \{"Lab": 51\}'
run "$MDRIVER" bundle autolab --course "$PROFILE" -f "$TRACE" --out "$TMP/upload"
check "bundle lists them" gave 0 '"Correctness" worth 20' '"Strict" worth 0' '"Style" worth 10' 'late penalty in Autolab'
run "$MDRIVER" bundle gradescope --course "$PROFILE" -f "$TRACE" --out "$TMP/upload"
check "and leaves manual points out of the autograder's" gave 0 'with 55 autograder points'

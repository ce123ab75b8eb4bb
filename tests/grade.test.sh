#!/bin/sh
# mdriver grade: finding submissions, what it writes, resuming, hidden traces and gradebooks.
. tests/lib.sh
. tests/faults/plant.sh

GOOD=$ROOT/tests/faults/lists.c
ops short 'a 0 40' 'a 1 448' 'f 0' 'a 2 4000' 'r 1 900' 'f 1' 'f 2'

# class NAME: begins an empty download in $CLASS, with results to go in $GRADED.
class() { CLASS=$TMP/$1 GRADED=$TMP/$1.out && mkdir "$CLASS"; }
# hand_in PATH [FILE]
hand_in() { mkdir -p "$(dirname "$CLASS/$1")" && cp "${2:-$GOOD}" "$CLASS/$1"; }
grade() { run "$MDRIVER" grade "$CLASS" --out "$GRADED" -f "$TRACE" --bits "$NATIVE_BITS" --unconfined "$@"; }
has() { grep -Eq -- "$2" "$GRADED/$1"; }
row() { has grades.csv "^$1"; }
rows() { [ "$(grep -c '' "$GRADED/grades.csv")" -eq $(($1 + 1)) ]; }

BROKEN=$TMP/broken.c
echo 'int mm_init(void) { return }' >"$BROKEN"
sed 's/"mm.h"/"own.h"/; s/#define CLASSES 4//' "$GOOD" >"$TMP/needs_header.c"
printf '#include "mm.h"\n#define CLASSES 4\n' >"$TMP/own.h"

# Which file is chosen shows without building it, so most of these are empty.
: >"$TMP/empty"
class 'the layouts'
hand_in 'Zoë Ñ/lab/deep/mm.c' "$TMP/needs_header.c" && hand_in 'Zoë Ñ/lab/deep/own.h' "$TMP/own.h"
hand_in 'Zoë Ñ/.git/mm.c' "$BROKEN" && hand_in 'Zoë Ñ/__MACOSX/mm.c' "$BROKEN"
hand_in doejane_LATE_12_901_mm-2.c "$TMP/needs_header.c" && hand_in doejane_LATE_12_902_own-1.h "$TMP/own.h"
hand_in doejane_LATE_12_99_mm.c "$BROKEN"
for name in doejane_13_5_mm-0f8fad5b-d9cb-469f-a165-70867728950e.c de_la_cruz_14_6_mm.c \
    LATE_anon_x7Yq_8_mm.c typed_15_text.html 'Li Wei_31_assignsubmission_file/mm.c' \
    'Al Bo_32_assignsubmission_file_/mm.c' 'Cy D_33_assignsubmission_file_mm.c' \
    a_1@x.edu_9_mm.c a_1@x.edu_10_mm.c handin/b@x.edu/2_mm.c handin/b@x.edu/11_mm.c \
    team-1-mm.c team-2-mm.c s-01-mm.c s-02-mm.c loose.c loose/mm.c =cmd_mm.c \
    copies/a/mm.c copies/b/mm.c two/a/mm.c topmost/mm.c nothing/notes.txt packed.tar.gz \
    opened.zip opened/mm.c zipper_16_7_lab.zip __MACOSX/x/mm.c .hidden/mm.c README \
    assignment_1_export/submission_77/mm.c; do
    hand_in "$name" "$TMP/empty"
done
hand_in two/b/mm.c && hand_in topmost/old/mm.c && hand_in renamed/buddy.c "$BROKEN"
printf -- '---\nsubmission_77:\n  :submitters:\n  - :name: Gia G\n    :sid: 1\n  - :name: Hal/H\n' \
    >"$CLASS/assignment_1_export/submission_metadata.yml"
mkdir "$CLASS/linker" "$CLASS/piper" && ln -s "$GOOD" "$CLASS/linker/mm.c" && mkfifo "$CLASS/piper/mm.c"
ln -s "$CLASS/loose" "$CLASS/shortcut"
GRADED=$CLASS/results/first
grade
check "a mixed download is graded" gave 0 '29 students: 2 passed' 'checking: 1/'
check "with a row for each student" rows 29
check "the columns" row 'student,file,status,bits,traces_passed,util,kops,perf_index,relative_index,stock_passes,reason,'
check "mm.c at any depth, with its header" row "Zoë Ñ,Zoë Ñ/lab/deep/mm.c,ok,$NATIVE_BITS,1,0\.[0-9]{6},[0-9]+,[0-9.]+,[0-9.]+,yes,,"
check "Canvas: the latest, its header, and lateness" row 'doejane \(12\),doejane_LATE_12_901_mm-2.c,ok,.*,late,12'
check "Canvas: a namesake, and a UUID" row 'doejane \(13\),doejane_13_5_mm-0f8f[^,]*,build_error,.*,,13'
check "Canvas: underscores in a name" row 'de_la_cruz,.*,14'
check "Canvas: anonymous" row 'anon_x7Yq,LATE.*,late,'
check "Canvas: no file" row 'typed,,missing'
check "Moodle: a folder" row 'Li Wei,Li Wei_31_assignsubmission_file/mm.c,.*,31'
check "Moodle: a trailing underscore" row 'Al Bo,.*file_/mm.c,.*,32'
check "Moodle: flat" row 'Cy D,.*file_mm.c,.*,33'
check "Autolab: versions are numbers" row 'a_1@x.edu,a_1@x.edu_10_mm.c,'
check "Autolab: the server's layout" row 'b@x.edu,handin/b@x.edu/11_mm.c,'
check "make handin" row 'team,team-2-mm.c,'
check "a numbered student is no version" row 's-01,'
check "Gradescope's submitters" row 'Gia G \+ Hal_H,.*,submission_77'
check "a file and a folder of one name" row 'loose \(2\),loose/mm.c'
check "no cell is a formula" row "'=cmd,'=cmd_mm.c,"
check "identical copies are one" row 'copies,copies/a/mm.c'
check "different ones are ambiguous" row 'two,,ambiguous,.*two/a/mm.c, two/b/mm.c'
check "unless one is above the rest" row 'topmost,topmost/mm.c,.*not topmost/old/mm.c'
check "the only allocator may have another name" row 'renamed,renamed/buddy.c,.*there is no mm.c'
check "a missing file" row 'nothing,,missing,.*mm.c is missing'
check "an archive" row 'packed,,archive,.*unpack it'
check "an archive from Canvas" row 'zipper,,archive,'
check "an archive beside its contents" row 'opened,opened/mm.c,'
check "a link is not followed" row 'linker,,missing,.*symbolic link'
check "nor a link to a folder" row 'shortcut,,missing,.*symbolic link'
check "a FIFO is not opened" row 'piper,,missing,.*not a plain file'
check "the JSON names students" has results.json '^\{"format": 1, "results": \[\{"student": "=cmd", .*"student": "Zoë Ñ"'
check "feedback" has 'feedback/Zoë Ñ.txt' '^Perf index = '
grade
check "results inside the download are not a student" gave 0 'Kept 21 of 29'

run "$MDRIVER" grade "$CLASS/packed.tar.gz" --out "$TMP/none"
check "an archive as the download" gave 2 'unpack it'
run "$MDRIVER" grade "$CLASS/nothing" --out "$TMP/none"
check "an empty download" gave 2 'holds no submissions'
run "$MDRIVER" grade "$CLASS" --out "$CLASS"
check "results on top of the download" gave 2 'folder of their own'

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
    skip "another's file cannot be included" "this kernel cannot confine"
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
grade --timeout 0.3
check "feedback leaves with its student" [ ! -e "$GRADED/feedback/clash.txt" ]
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
grade
middle=$(extract 's/^The median perf index of those who passed is \(.*\)\.$/\1/p' "$TMP/stdout")
# shellcheck disable=SC2016
check "the median of two lies halfway between them" awk -F, -v middle="$middle" '
    NR > 1 { perf[NR] = $8 }
    END { exit !((perf[2] - perf[3]) ^ 2 > 1 && ((perf[2] + perf[3]) / 2 - middle) ^ 2 < 0.01) }
' "$GRADED/grades.csv"

# With one trace and the speed points in full, a grade is the same in every run.
class books
ops one 'a 0 996'
printf 'util_points = 0\nspeed_points = 80\nspeed_ramp = 0 1\n' >"$TMP/flat.course"
hand_in doejane_12_1_mm.c && hand_in 'Li Wei_31_assignsubmission_file/mm.c' && hand_in kim/mm.c
hand_in roe_13_2_mm.c "$BROKEN" && hand_in ex_14_3_mm.c "$BROKEN" && hand_in zip_15_4_a.zip
book() { text=$1 && shift && printf '%b' "$text" >"$TMP/book.csv" && grade --course "$TMP/flat.course" --gradebook "$TMP/book.csv" "$@"; }
filled() { printf '%b' "$1" | cmp -s - "$GRADED/gradebook.csv"; }
head='Student,ID,SIS Login ID,Section,Quiz (4),Malloc Lab (5),Current Score\r\n    Points Possible,,,,10,40.00,(read only)\r\n'
book "$head"'"Doe, Jane",12,,A,-1,,5\r\nRoe,13,,A,,7,\r\nEx,14,,A,,EX,\r\nZip,15,,A,,,\r\n=1+1,16,,A,,3,\r\nK,17,kim,A\r\n'
check "Canvas: scaled, and otherwise as it was" filled "$head"'"Doe, Jane",12,,A,-1,40.00,5\r\nRoe,13,,A,,0.00,\r\nEx,14,,A,,EX,\r\nZip,15,,A,,,\r\n'"'"'=1+1,16,,A,,3,\r\nK,17,kim,A,,40.00\r\n'
check "whoever did not match is listed" gave 0 'Li Wei \[31\]: handed in, but did not match' '\[16\]: in the gradebook, but' 'Filled in 3 of 6'
book '\0357\0273\0277Student;ID;Section;A (1);B (2)\nPoints Possible;;;5,00;9,50\nDoe;12;;;\n' --column b
check "semicolons and decimal commas" filled '\0357\0273\0277Student;ID;Section;A (1);B (2)\nPoints Possible;;;5,00;9,50\nDoe;12;;;"9,50"\n'
book 'Student,ID,Section,A (1)\n,,,Manual Posting\nPuntos posibles,,,20\nDoe,12,,\n'
check "the points need no label" gave 0 'Filled in 1 of 1 rows.*out of 20'
book 'Student,ID,Section\nDoe,12,\nX,1,'
check "a column is added to a bare roster" filled 'Student,ID,Section,Malloc Lab\nDoe,12,,80.00\nX,1,,'
head='Identifier,"Full name",Grade,"Maximum Grade","Last modified (grade)"\n'
book "$head"'"Participant 31",Someone,,10.00,-\n"Participant 12",Other,,10.00,-\n'
check "Moodle" filled "$head"'"Participant 31",Someone,10.00,10.00,-\n"Participant 12",Other,,10.00,-\n'
book 'ID,Name,Bewertung,Bestwertung\nTeilnehmer/in31,Li,,20\n' --column Bewertung
check "Moodle, translated" filled 'ID,Name,Bewertung,Bestwertung\nTeilnehmer/in31,Li,20.00,20\n'
book 'Student,ID,Section,A (1),B (2)\nDoe,12,,,\n'
check "a column is not guessed" gave 2 'book.csv:1: .*--column.*"A \(1\)", "B \(2\)"'
book 'Student,ID,Section,A (1)\nDoe,12,,\n"Roe,13,,\n'
check "an open quote" gave 2 'book.csv:3: a quote'
book 'Student,ID,Section,A (1)\nPoints Possible,,,"1,000"\nDoe,12,,\n'
check "unclear points" gave 2 'book.csv:2: .*"1,000"'
grade --gradebook "$GRADED/gradebook.csv"
check "the export is never overwritten" gave 2 'would overwrite'
book 'name,score\n'
check "not a gradebook" gave 2 'book.csv:1: no header'

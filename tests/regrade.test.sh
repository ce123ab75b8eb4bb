#!/bin/sh
# mdriver grade into an OUT that holds something: nothing is lost that it did not write.
. tests/class.sh

ops one 'a 0 996'
BOOK=$TMP/book.csv
printf 'Student,ID,Section,Malloc (5)\n"Doe, Jane",12,A,\n' >"$BOOK"
absent() { [ ! -e "$GRADED/$1" ]; }
first_batch() { hand_in ada/mm.c && hand_in bob/mm.c && hand_in cy/mm.c "$BROKEN" && hand_in doejane_12_5_mm.c && mkdir "$CLASS/none"; }

class main
MAIN=$CLASS
first_batch
mkdir "$GRADED"
for table in grades.csv results.json gradebook.csv; do
    echo mine >"$GRADED/$table"
    flat --gradebook "$BOOK"
    check "an unrelated $table is refused" gave 2 "would overwrite .*/$table"
    check "and OUT is as it was" [ "$(ls -A "$GRADED")$(cat "$GRADED/$table")" = "${table}mine" ]
    rm "$GRADED/$table"
done
for place in ada ada/graded; do
    run "$MDRIVER" grade "$CLASS" --out "$CLASS/$place" -f "$TRACE" --unconfined
    check "results cannot go in $place" gave 2 'ada is part of the download'
done
for input in "$BOOK" "$TRACE" "$CLASS/ada/mm.c" "$GRADED/grades.csv"; do
    flat --gradebook "$BOOK" --html "$input"
    check "--html cannot name ${input##*/}" gave 2 'would overwrite'
done

mkdir "$CLASS/bob/.mdriver-grade"
flat --gradebook "$BOOK"
check "a state folder does not hide a student" row 'bob,bob/mm.c,ok'
flat --gradebook "$GRADED/gradebook.csv"
check "the export is never overwritten" gave 2 'would overwrite .*reads'
for table in grades.csv results.json gradebook.csv; do
    cp "$GRADED/$table" "$TMP/unedited" && echo >>"$GRADED/$table"
    flat
    check "an edited $table is refused" gave 2 "would overwrite .*/$table"
    cp "$TMP/unedited" "$GRADED/$table"
done

echo 'Well done' | tee -a "$GRADED/feedback/ada.txt" >>"$GRADED/feedback/cy.txt"
chmod 600 "$GRADED/grades.csv" "$GRADED/feedback/bob.txt" && hand_in cy/mm.c && echo >>"$CLASS/bob/mm.c"
flat
check "a stale gradebook is removed" absent gradebook.csv
check "and the run says so" printed '^Removed the earlier gradebook.csv'
check "edited feedback survives" has feedback/cy.txt 'Well done'
check "with the new beside it" has feedback/cy.txt.new '^Grade +80'
check "only if there is news" absent feedback/ada.txt.new
check "modes are kept" [ -z "$(find "$GRADED/grades.csv" "$GRADED/feedback/bob.txt" ! -perm 600)" ]
check "a changed file is graded again" row 'cy,cy/mm.c,ok,.*replaces cy/mm.c in main, graded 0.00, which is kept in replaced/1'
check "its earlier row is kept" has replaced/1/grades.csv '^cy,cy/mm.c,build_error'
check "and its result" has replaced/1/results.json '"student": "cy", [^}]*"build_error"'
check "and its feedback" has replaced/1/feedback/cy.txt 'does not compile'
flat --platform autolab
check "a platform's job does not replace a class" gave 2 'would overwrite the class'

CLASS=$TMP/late
hand_in eve/mm.c && hand_in bob/mm.c "$BROKEN" && hand_in doejane_12_4_mm.c "$BROKEN" && mkdir "$CLASS/ada"
cp "$GRADED/grades.csv" "$TMP/before.csv"
flat --heap 1M
check "results on other terms are not mixed" gave 2 'another course, traces or options'
check "and stay" cmp -s "$TMP/before.csv" "$GRADED/grades.csv"
flat --gradebook "$BOOK"
check "a second download joins the first" rows 7
check "whose rows are as they were" grep -qF "$(extract '/^cy,/p' "$TMP/before.csv")" "$GRADED/grades.csv"
check "with their feedback" has feedback/doejane.txt '^Grade +80'
check "and their place in the gradebook" has gradebook.csv ',12,A,80.00'
check "a namesake replaces no one" row 'bob,bob/mm.c,ok'
check "and has a row of its own" row 'bob \(2\),bob/mm.c,build_error'
check "which the run points out" warned 'the row bob stays.*--drop'
check "a lower version does not" printed '^Passed over doejane_12_4_mm.c: superseded by doejane_12_5_mm.c in main'
check "nor does an empty folder" row 'ada,ada/mm.c,ok'
CLASS=$MAIN
rm "$GRADED/results.json"
flat
check "grading the first again does not undo the second" row 'bob \(2\),bob/mm.c,build_error'
check "even with results.json moved away" row 'eve,eve/mm.c,ok'
rm -r "$GRADED/.mdriver-grade" "${CLASS:?}"/* && hand_in fay/mm.c
flat
check "a folder that is filled again is another download, even with no state" rows 8
check "and the edits are still there" has feedback/ada.txt 'Well done'
cp -R "$CLASS" "$TMP/copy" && CLASS=$TMP/copy
flat
check "the same work downloaded twice replaces nothing" row 'fay,fay/mm.c,ok,.*,yes,,80'

class batches
hand_in ada/mm.c && hand_in bob/mm.c && hand_in cy/mm.c && hand_in doe_12_5_mm.c && mkdir "$CLASS/eve"
flat
rm -r "$CLASS/cy"
flat
check "a smaller batch at the same path loses no row" row 'cy,cy/mm.c,ok'
check "and no feedback" has feedback/cy.txt '^Grade +80'
flat --drop ada
check "work that is still there is not dropped" gave 2 'still in the download'
flat --drop nobody
check "nor is an unknown name" gave 2 'no such row'
flat --drop cy
check "a student is dropped on request" rows 4
check "and is kept aside" has replaced/1/feedback/cy.txt '^Grade +80'
rm -r "$CLASS/ada" && hand_in ada.zip
flat
check "an archive at the same path takes no grade away" row 'ada,ada/mm.c,ok'
hand_in ada/new/mm.c "$BROKEN"
flat
check "until it is unpacked" row 'ada,ada/new/mm.c,build_error,.*replaces'
check "into one row" rows 4
CLASS=$TMP/resubmitted
hand_in bob.zip && hand_in doe_12_9_lab.zip && hand_in eve/mm.c
flat
check "a late archive takes no grade away" row 'bob,bob/mm.c,ok'
check "even with an id" row 'doe,doe_12_5_mm.c,ok'
check "late work fills a missing row" row 'eve,eve/mm.c,ok'
hand_in bob/mm.c "$BROKEN" && hand_in doe_12_9_lab/mm.c "$BROKEN"
flat --drop bob
check "a later version counts, and says where the earlier is" row 'doe,doe_12_9_lab/mm.c,.*graded 80.00, which is kept in replaced/3'
check "where its feedback is whole" has replaced/3/feedback/doe.txt '^Grade +80'
check "a resubmission with no id counts once the other is dropped" row 'bob[ (2)]*,bob/mm.c,build_error'
check "and each has one row" rows 4

# tests/saved/graded is first_batch as the first release wrote it.
released() {
    class "$1" && first_batch && cp -R tests/saved/graded "$GRADED" && mkdir "$GRADED/.mdriver-grade"
    touch -t 202601010000 "$GRADED/.mdriver-grade/lock"
    touch -t 202601010001 "$GRADED"/*.* "$GRADED"/feedback/*
}
released again
echo 'Well done' >>"$GRADED/feedback/ada.txt" && hand_in bob/mm.c "$BROKEN" && hand_in cy/mm.c
flat --gradebook "$BOOK"
check "an older OUT is graded into" gave 0 '^5 students'
check "its table is replaced" row 'bob,bob/mm.c,build_error'
check "so is unedited feedback" has feedback/bob.txt '^Grade +0'
check "whatever it said" has feedback/cy.txt '^Grade +80'
check "edited feedback is kept" has feedback/ada.txt 'Well done'
released joined
rm -r "${CLASS:?}"/* && hand_in eve/mm.c
grade
check "an older OUT's course is not mixed with another" gave 2 'another course'
flat --gradebook "$BOOK"
check "its rows are kept beside a second download" rows 6
check "and still match the gradebook" has gradebook.csv ',12,A,80.00'
released edited
sed '/^cy,/s/0\.00,,/50.00,,/' tests/saved/graded/grades.csv >"$GRADED/grades.csv"
flat
check "an older OUT's edited table is refused" gave 2 'would overwrite .*grades.csv'

#!/bin/sh
# mdriver grade: whose each entry of a download is, and which file is graded.
. tests/class.sh

# Which file is chosen shows without building it, so most of these are empty.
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
check "unless one is marked as old" row 'topmost,topmost/mm.c,.*passed over topmost/old/mm.c'
check "the only allocator may have another name" row 'renamed,renamed/buddy.c,.*there is no mm.c'
check "a missing file" row 'nothing,,missing,.*mm.c is missing'
check "an archive" row 'packed,,archive,.*packed.tar.gz cannot be unpacked: it is empty'
check "an archive from Canvas" row 'zipper,,archive,'
check "an archive beside its contents" row 'opened,opened/mm.c,'
check "a link is not followed" row 'linker,,missing,.*symbolic link'
check "nor a link to a folder" row 'shortcut,,missing,.*symbolic link'
check "a FIFO is not opened" row 'piper,,missing,.*not a plain file'
check "the JSON names students" has results.json '^\{"format": 1, "results": \[\{"student": "=cmd", .*"student": "Zoë Ñ"'
check "what has no row is listed" gave 0 '^Passed over README: it is not a C file' '^Passed over .hidden: ' '^Passed over __MACOSX: '
check "in the JSON too" has results.json '"passed_over": .*"file": "README", "fate": "passed_over"'
check "as is each file of a student's" has results.json '"file": "nothing/notes.txt", "fate": "passed_over"'
check "feedback" has 'feedback/Zoë Ñ.txt' '^Perf index = '
grade
check "results inside the download are not a student" gave 0 'Kept 21 of 29'

run "$MDRIVER" grade "$CLASS/packed.tar.gz" --out "$TMP/none"
check "an archive as the download" gave 2 'unpack it'
run "$MDRIVER" grade "$CLASS/nothing" --unconfined --out "$TMP/none"
check "an empty download" gave 2 'holds no submissions'
run "$MDRIVER" grade "$CLASS" --out "$CLASS"
check "results on top of the download" gave 2 'folder of their own'

# names COUNT NAME...: a new download of these files gives that many rows.
serial=0
names() {
    serial=$((serial + 1)) && class "names$serial" && wanted=$1 && shift
    for name; do variant "$name"; done
    grade
    check "$wanted rows for $*" rows "$wanted"
}
names 3 a_2026_10_05/mm.c b_2026_10_06/mm.c c_2026_11_01/mm.c
names 2 a_20261005_1201_mm.c b_20261005_1315_mm.c
names 1 a_20261005_1201_mm.c
check "a date is no Canvas id" row 'a_20261005_1201,.*,,.$'
names 2 lab_4_77_ann.c lab_4_77_ben.c
names 5 a_1_10_mm.c b_2_11_mm.c c_3_12_mm.c d_3_13_mm.c e_5_14_mm.c
names 3 s-09-mm.c s-10-mm.c s-11-mm.c
names 5 A.C B_MM.C c.c.txt d.cpp a.c
check "other extensions are graded" row 'B,B_MM.C,build_error'
names 1 team-1-mm.c team-2-mm.c team-3-mm.c
check "the row names earlier versions" row 'team,team-3-mm.c,.*team-1-mm.c is superseded by team-3-mm.c; team-2-mm.c is'
check "so does the run" printed 'team-1-mm.c is superseded.*team-2-mm.c is superseded'
check "and the JSON" has results.json '"file": "team-2-mm.c", "fate": "superseded"'
names 1 one_1234_5_mm.c
check "Canvas: a class of one" row 'one,one_1234_5_mm.c,.*,1234'
names 2 one_1234_5_mm.c late/two_LATE_1235_9_mm.c
check "Canvas: a late batch of one" row 'two,late/.*,late,1235'
names 1 e_submissions/lab/mm.c
check "a student whose folder's name suggests a class" row 'e_submissions,e_submissions/lab/mm.c'
names 2 e_submissions/v1/mm.c e_submissions/v2/mm.c f/mm.c
names 2 section_submissions/ann/mm.c section_submissions/ben/mm.c section_submissions.zip
names 2 hw-submissions/hw-ann/mm.c ben/mm.c
check "GitHub Classroom's clones" row 'hw-ann,'
names 3 handin/p@y.edu/1_mm.c handin/archive/q@y.edu_2_mm.c x@y.edu_x@y.edu_3_mm.c x@y.edu_2_mm.c 4_z@y.edu_my_mm.c
check "Autolab: a doubled address" row 'x@y.edu,x@y.edu_x@y.edu_3_mm.c'
check "Autolab: a version before the address" row 'z@y.edu,4_z'
check "Autolab: its archive" printed '^Passed over handin/archive: '

class choices
for name in d_1_100_mm.c 'd_1_200_mm (1).c' e_2_101_mm.c e_2_201_mm_final.c e_2_202_report.pdf \
    f_3_102_mm.c f_3_203_lab.zip g_4_103_mm.c g_4_204_mm-implicit.c i_6_106_mm.c j_7_107_mm.c k_8_108_mm.c \
    z@x.edu_1_mm.c z@x.edu_2_lab.tar h_5_104_mm.c h_5_205_lab.zip h_5_205_lab/x/mm.c \
    old/old/mm.c old/mm_final.c renamed/b_mm.c zipped/final.zip deep/mm.c deep/src/mm.c other/lists.c \
    opened/mm.c opened/handin.tar unopened/mm.c unopened/handin.tar; do
    variant "$name"
done
rivals='mm_final.c mmFinal.c mm_revised.c mm-implicit.c mm-old.c solution.c resubmission.zip handin.tar mm.zip'
for name in $rivals; do variant "with-$name-too/mm.c" && variant "with-$name-too/$name"; done
variant built/mm.c && { printf '\177ELF\0' && cat "$GOOD"; } >"$CLASS/built/mdriver"
hand_in opened/handin/mm.c "$CLASS/opened/mm.c" && mkdir "$CLASS/unopened/handin"
hand_in i_6_206_mm-starter.c "$ROOT/handout/mm.c" && hand_in i_6_207_mm-1.c "$ROOT/handout/mm.c"
echo 'int main(void) { return mm_init(); }' >"$CLASS/j_7_208_mm_test2.c"
printf 'Notes\nint mm_init(void) {\n  the prologue\n}\n' >"$CLASS/k_8_209_README.txt"
hand_in renamed/handout/mm.c "$ROOT/handout/mm.c" && hand_in zipped/handout/mm.c "$ROOT/handout/mm.c"
sed 's/Your team/Our team/; s/$/\r/' "$ROOT/handout/mm.c" >"$TMP/signed.c"
hand_in signed/mm.c "$TMP/signed.c" && variant signed/lists.c
printf 'int mm_init(void) { return 0; }\nvoid mm_free(void *p) { }\n' >"$CLASS/other/mm.c"
mkdir "$CLASS/wide" && { printf '\377\376' && sed 's/./&~/g' "$BROKEN" | tr '~' '\0'; } >"$CLASS/wide/lists.c"
grade
check "a browser's copy is later" row 'd,d_1_200_mm \(1\).c,.*d_1_100_mm.c is superseded'
check "so is a renamed file" row 'e,e_2_201_mm_final.c,.*passed over e_2_202_report.pdf'
check "Autolab's later archive is the work" row 'z@x.edu,,archive,'
check "Canvas's may be" row 'f,,ambiguous,'
check "and counts once unpacked" row 'h,h_5_205_lab/x/mm.c,'
check "another design sent along is no later version" row 'g,,ambiguous,'
check "nor is the starter" row 'i,i_6_106_mm.c,.*mm-starter.c: it is the untouched starter'
check "nor a test" row 'j,j_7_107_mm.c,.*does not define mm_init'
check "nor notes that quote the code" row 'k,k_8_108_mm.c,.*passed over k_8_209_README.txt'
check "an old mm.c does not beat another name" row 'old,old/mm_final.c,.*old/old/mm.c: it is in a folder of old'
check "the starter gives way" row 'renamed,renamed/b_mm.c,.*handout/mm.c: it is the untouched starter'
check "even signed, and with CRLF" row 'signed,signed/lists.c,'
check "the starter beside an archive" row 'zipped,,ambiguous,.*final.zip'
check "another course's starter is not preferred" row 'other,,ambiguous,'
for name in $rivals; do check "mm.c does not beat $name" row "with-$name-too,,ambiguous,"; done
check "an archive of the same work, once unpacked" row 'opened,opened/mm.c,.*handin/mm.c: it is a copy'
check "a built program is no rival" row 'built,built/mm.c,'
check "an empty folder is no unpacking" row 'unopened,,ambiguous,'
check "depth is no evidence" row 'deep,,ambiguous,'
check "a file in UTF-16 reaches the build" row 'wide,wide/lists.c,build_error'

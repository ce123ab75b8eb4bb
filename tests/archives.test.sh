#!/bin/sh
# mdriver grade: students' archives.
. tests/class.sh

for tool in tar gzip; do
    have $tool || { skip "archives" "$tool is not installed" && exit 0; }
done
WORK=$TMP/work
mkdir -p "$WORK/my lab/.git" "$TMP/scratch"
cp "$TMP/needs_header.c" "$WORK/my lab/mm.c" && cp "$TMP/own.h" "$WORK/my lab" && cp "$BROKEN" "$WORK/mm.c"
ln -s "$GOOD" "$WORK/my lab/elsewhere.h"
# pack PATH MEMBER...: a tar file of those in $WORK.
pack() { file=$CLASS/$1 && shift && mkdir -p "${file%/*}" && tar -C "$WORK" -cPf "$file" "$@"; }
export TMPDIR="$TMP/scratch"

class packed
pack ada.tar 'my lab'
pack 'doe_LATE_12_7_a:b [1].tar' 'my lab' && gzip "$CLASS"/doe_*
pack a@x.edu_1_handin.tar 'my lab' && pack a@x.edu_2_handin.tar mm.c
pack b@x.edu_1_mm.c mm.c
pack same/handin.tar mm.c && hand_in same/mm.c "$BROKEN"
pack differs/handin.tar mm.c && hand_in differs/mm.c
pack aside/old.tar 'my lab' && hand_in aside/mm.c "$BROKEN"
pack data/traces.tar 'my lab/own.h' && hand_in data/mm.c "$BROKEN"
pack nothing.tar 'my lab/own.h'
pack inner.tar mm.c && mv "$CLASS/inner.tar" "$WORK" && pack nested.tar inner.tar
gzip <"$CLASS/ada.tar" | head -c 300 >"$CLASS/cut.tar.gz"
echo 'Rar!' >"$CLASS/other.rar"
hand_in beside/mm.c "$BROKEN" && hand_in beside/final.7z "$CLASS/other.rar"
mkdir "$WORK/linked" && ln -s "$GOOD" "$WORK/linked/mm.c" && pack link.tar linked
mkdir "$WORK/locked" && cp "$BROKEN" "$WORK/locked/mm.c" && chmod 555 "$WORK/locked" && pack locked.tar locked
find "$CLASS" | sort >"$TMP/before"
grade
check "a tar file is graded, with its header" row 'ada,ada.tar/my lab/mm.c,ok,'
check "a compressed one, whatever its name" row 'doe,doe_LATE_12_7_a:b \[1\].tar.gz/my lab/mm.c,ok,.*,late,12'
check "the latest version counts" row 'a@x.edu,a@x.edu_2_handin.tar/mm.c,build_error,.*_1_handin.tar is superseded'
check "an archive that Autolab renamed" row 'b@x.edu,b@x.edu_1_mm.c/mm.c,'
check "a copy in an archive is no rival" row 'same,same/mm.c,.*same/handin.tar/mm.c: it is a copy'
check "other work in one is" row 'differs,,ambiguous,.*differs/handin.tar/mm.c'
check "unless it is marked as old" row 'aside,aside/mm.c,'
check "an archive of other things is none" row 'data,data/mm.c,'
check "and alone is no work" row 'nothing,,missing,'
check "an archive within an archive" row 'nested,nested.tar/inner.tar/mm.c,'
check "one that was cut short" row 'cut,,archive,.*cut.tar.gz cannot be unpacked: tar cannot read it'
check "another format" row 'other,,archive,.*not a tar or zip file'
check "which may still be the work" row 'beside,,ambiguous,.*final.7z: it cannot be unpacked'
check "a link in an archive is not followed" row 'link,,missing,.*link.tar/linked/mm.c is a symbolic link'
check "a read-only folder" row 'locked,locked.tar/locked/mm.c,'
check "each file is accounted for" has results.json '"file": "ada.tar/my lab/.git", "fate": "passed_over"'
check "the download is untouched" [ "$(find "$CLASS" | sort)" = "$(cat "$TMP/before")" ]
check "and nothing is left behind" [ -z "$(ls -A "$TMP/scratch")" ]
pack ada.tar mm.c
grade
check "a changed archive is graded again" row 'ada,ada.tar/mm.c,build_error,.*replaces'
check "and no other" printed '^Kept 8 of 15'

class refused
mkdir "$TMP/outside" "$WORK/door" "$WORK/many" && cp "$BROKEN" "$TMP/outside/mm.c" && cp "$BROKEN" "$WORK/door/mm.c"
pack up.tar ../outside/mm.c && pack absolute.tar "$TMP/outside/mm.c"
pack behind.part door/mm.c && rm -r "$WORK/door" "$TMP/outside/mm.c" && ln -s "$TMP/outside" "$WORK/door"
pack behind.tar door && head -c 512 "$CLASS/behind.tar" | cat - "$CLASS/behind.part" >"$TMP/joined"
mv "$TMP/joined" "$CLASS/behind.tar" && rm "$CLASS/behind.part"
# repeat COUNT FILE: the file, twice over that many times. Tar and gzip files can be joined so.
repeat() { [ "$1" -eq 0 ] || { cat "$2" "$2" >"$2.new" && mv "$2.new" "$2" && repeat $(($1 - 1)) "$2"; }; }
: >"$WORK/none" && tar -C "$WORK" -cf - none | head -c 512 | gzip >"$CLASS/many.tgz" && repeat 14 "$CLASS/many.tgz"
head -c 1048576 /dev/zero >"$WORK/zeros"
tar -C "$WORK" -cf - zeros | head -c 1049088 | gzip >"$CLASS/large.tgz" && repeat 9 "$CLASS/large.tgz"
grade
check "a path that leads up" row 'up,,archive,.*leads outside'
check "an absolute path" row 'absolute,,archive,.*leads outside'
check "a path through a link" row 'behind,,archive,.*door/mm.c lies behind a link'
check "none of them wrote anything" [ -z "$(ls -A "$TMP/outside")$(ls -A "$TMP/scratch")" ]
check "too many files" row 'many,,archive,.*at most 10,000 files'
check "too many bytes" row 'large,,archive,.*at most 256 MiB'

if have zip && have unzip; then
    class zipped
    (cd "$WORK" && zip -qry "$CLASS/ada.zip" 'my lab' && zip -qP secret "$CLASS/locked.zip" mm.c && cd many && zip -q "$CLASS/up.zip" ../mm.c)
    head -c 200 "$CLASS/ada.zip" >"$CLASS/cut.zip"
    (cd "$WORK" && cp mm.c 'lab\mm.c' && zip -q "$CLASS/windows.zip" 'lab\mm.c')
    grade
    check "a zip file" row 'ada,ada.zip/my lab/mm.c,ok,'
    check "with a password" row 'locked,,archive,.*needs a password'
    check "with a path that leads up" row 'up,,archive,.*leads outside'
    check "cut short" row 'cut,,archive,.*unzip cannot read it'
    check "with backslashes" row 'windows,windows.zip/lab.*mm.c,build_error'
else
    skip "zip files" "zip or unzip is not installed"
fi

#!/bin/sh
# Only listed files are shipped, and make loses no edit. All of it happens in a copy of the project.
. tests/lib.sh

# Without git there is no telling a new file from a stray one, except where the Makefile builds it.
{ git ls-files 2>/dev/null | grep . || ls driver/*/*.[ch] runner/*.[ch]; } | grep -Fxv -f MANIFEST >"$OUT"
check "MANIFEST lists every file (to add those shown: git add, then make manifest)" not printed .

LAB="$TMP/the lab" GIVEN="$TMP/the lab/build/malloclab-handout"
while read -r file; do
    [ ! -f "$file" ] || { mkdir -p "$LAB/$(dirname "$file")" && cp "$file" "$LAB/$file"; }
done <MANIFEST
cp "$MDRIVER" "$TMP/mdriver"
cd "$LAB" || exit 2
hand_out() { run make handout HANDOUT_DRIVER="$TMP/mdriver" "$@"; }
mkdir traces/grading
for stray in traces/grading/secret.rep traces/secret.rep courses/secret.c courses/include/secret.h \
    driver/base/secret.c runner/secret.c preload/secret.c handout/secret.c docs/secret.png secret.c; do
    echo '/* Not for students. */' >$stray
done

hand_out
check "make handout names what it leaves out" gave 0 'left out' 'traces/grading/secret.rep' 'courses/secret.c'
run find "$GIVEN" -type f
check "a handout has the lab" gave 0 '/traces/gcc.rep$' '/docs/student.md$' '/runner/protocol.h$'
check "and no stray file" not printed secret
if have tar && have gzip; then
    run make dist && run tar -tzf build/malloclab-*.tar.gz
    check "a tarball has the listed files" gave 0 '/MANIFEST$' '/tests/lib.sh$'
    check "and no other" not printed secret
    run "$TMP/mdriver" bundle autolab --out "$TMP/upload" -f traces/short1-bal.rep
    check "bundle names what it leaves out" gave 0 'left out.*runner/secret.c'
    run tar -tf "$TMP/upload/autograde.tar"
    check "a bundle has the driver" printed '^lab/runner/protocol.h$'
    check "and no stray file" not printed secret
    for tarball in build/malloclab-*.tar.gz; do echo mine >"$tarball"; done
    run make dist
    check "make dist replaces only a tarball of the lab" gave 2 'is not a tarball of the lab'
else
    skip "strays in a tarball and a bundle" "tar or gzip is not installed"
fi

echo traces/secret.rep >>MANIFEST
echo '/* Next term. */' >>config.h
chmod 600 "$GIVEN/config.h"
hand_out
check "a trace is shipped once it is listed" [ -f "$GIVEN/traces/secret.rep" ]
check "an untouched handout is brought up to date" cmp -s config.h "$GIVEN/config.h"
check "and keeps its modes" [ -n "$(find "$GIVEN/config.h" -perm 600)" ]
grep -v secret MANIFEST >"$TMP/list" && cp "$TMP/list" MANIFEST
hand_out
check "a file that is no longer listed is taken back" not test -e "$GIVEN/traces/secret.rep"

echo 'Due on Friday.' >"$GIVEN/dates.txt"
hand_out
check "a file added to the handout is named" gave 0 'also holds' dates.txt
check "and kept" [ -f "$GIVEN/dates.txt" ]
rm "$GIVEN/dates.txt"
for file in README.md config.h mm.c traces/gcc.rep; do
    cp "$GIVEN/$file" "$TMP/untouched"
    echo 'Our edit.' >>"$GIVEN/$file"
    hand_out
    check "an edited $file stops make handout" gave 2 'not an untouched handout' " $file\$"
    run make clean
    check "and outlives make clean" grep -q 'Our edit' "$GIVEN/$file"
    cp "$TMP/untouched" "$GIVEN/$file"
done
echo mine >build/notes.txt
run make clean
check "make clean removes an untouched handout" not test -e "$GIVEN"
check "and no file of the user's" [ -f build/notes.txt ]
hand_out HANDOUT=build
check "a folder of other things does not become a handout" gave 2 notes.txt
cp tests/faults/lists.c courses/pace.c && echo courses/pace.c >>MANIFEST
hand_out
check "an allocator is not shipped even if it is listed" gave 0 'it is an allocator: courses/pace.c'
hand_out HANDOUT=.
check "nor does the project itself" gave 2 ' mm.c$'
hand_out TRACES=traces/grading HANDOUT="$TMP/linked"
check "a trace that is wrong stops it" gave 2 'secret.rep:1'
mkdir "$TMP/linked" "$TMP/own" && cp traces/gcc.rep "$TMP/own" && ln -s "$TMP/own" "$TMP/linked/traces"
hand_out TRACES="$TMP/own" HANDOUT="$TMP/linked"
check "nothing is written through a link" gave 2 ' traces$'
hand_out TRACES="$TMP/own" COURSE=vt
check "make handout takes a course and its traces" gave 0 'course vt, with 1 trace'
check "whose starter knows how mem_sbrk fails" grep -q 'start == NULL' "$GIVEN/mm.c"
check "the lab's own traces are then left out" not test -e "$GIVEN/traces/perl.rep"

# Version 1.0.0 left no receipt. This file stands for one of its own that has since gone.
hand_out
rm "$GIVEN/.receipt"
echo 'int gone;' >driver/base/gone.c && cksum driver/base/gone.c >>release/1.0.0.cksum
mv driver/base/gone.c "$GIVEN/driver/base"
cp traces/secret.rep "$GIVEN/traces"
hand_out
check "a file that leaked into a handout of 1.0.0 is named" gave 2 ' traces/secret.rep$'
rm "$GIVEN/traces/secret.rep"
hand_out
check "without it, that handout is brought up to date" exited 0
check "and rid of old sources" not test -e "$GIVEN/driver/base/gone.c"

#!/bin/sh
# No command destroys what it did not write.
. tests/lib.sh
. tests/faults/plant.sh

plant_in_free crash '*(volatile int *)8 = 1;'
mkdir "$TMP/my work" && cp "$FAULTY" "$TMP/my work/bad.c" && cd "$TMP/my work" || exit 2
{ echo '#include "outer.h"' && cat "$ROOT/tests/faults/lists.c"; } >good.c
echo '#include "empty.h"' >outer.h
: >empty.h
echo "heap = 1M" >fall.course
echo 'Buy milk.' >notes.txt
printf '<!doctype html>\n<title>Malloc lab</title>\n<script>\n</script>\n</body>\n</html>\n' >course.html
printf 'a 0 8\nf 0\n' >typed.rep
printf '20000\n1\n2\n1\na 0 8\nf 0\n' >course.rep
"$MDRIVER" gen short1-bal -o ours.rep
{ cat ours.rep && echo '# worth keeping'; } >remarked.rep
ln -s ours.rep soft.rep
ln ours.rep hard.rep

# spares FILE REASON ARGUMENT...: mdriver refuses before any work, and FILE is as it was.
spares() {
    file=$1 reason=$2
    shift 2
    cp "$file" "$TMP/before"
    run "$MDRIVER" "$@"
    check "$* spares $file" was_spared
}
was_spared() { gave 2 "$file.*$reason" && [ ! -s "$OUT" ] && cmp -s "$file" "$TMP/before"; }
READ='which this command reads'
FOREIGN='which is not a'
mode_of() { find "$1" -prune -perm "$2" | grep -q .; }

spares good.c "$READ" -V -f ours.rep --allocator good.c --html good.c
spares good.c "$READ" compare -f ours.rep --html good.c bad.c good.c
spares good.c "$FOREIGN" compare -f ours.rep --html good.c bad.c
spares outer.h "$FOREIGN" -f ours.rep --allocator good.c --html outer.h
spares ours.rep "$READ" -f ours.rep --html ours.rep
spares fall.course "$READ" -f ours.rep --course ./fall.course --html fall.course
spares course.html "$FOREIGN" -f ours.rep --html course.html
spares ours.rep "$FOREIGN" -f typed.rep --html ours.rep
"$MDRIVER" -c ours.rep --json >saved.json
spares saved.json "$READ" -f ours.rep --baseline saved.json --html saved.json
run "$MDRIVER" -c ours.rep --allocator good.c --html empty.h
check "a header that only the build finds is an input too" gave 2 "empty.h, $READ"

spares bad.c "$READ" shrink --allocator bad.c -f ours.rep -o bad.c
for link in soft.rep hard.rep; do
    spares $link "$READ as ours.rep" shrink --allocator bad.c -f ours.rep -o $link
done
for file in notes.txt typed.rep course.rep remarked.rep; do
    spares $file "$FOREIGN" gen trees -o $file
done
spares notes.txt "$FOREIGN" record -o notes.txt -- echo ran
spares ours.rep "$READ" record -o ours.rep -- cat soft.rep
spares ours.rep "$READ" record -o ours.rep -- dd if=ours.rep

for page in first again; do
    run "$MDRIVER" -c ours.rep --html page.html
    check "a page is written: $page" exited 0
done
chmod 640 page.html
run "$MDRIVER" compare -f ours.rep --html page.html empty
check "one command's page replaces another's" grep -q '"kind": "comparison"' page.html
check "and keeps its mode" mode_of page.html 640
spares page.html "$FOREIGN" gen trees -o page.html
echo '<p>See me.</p>' >>page.html
spares page.html "$FOREIGN" -c ours.rep --html page.html

run "$MDRIVER" shrink --allocator bad.c -f ours.rep -o small.rep
run "$MDRIVER" gen trees --ops 10 -o small.rep
check "a shrunk trace may be replaced" is_classic_trace small.rep 10
for trace in "$ROOT"/traces/*.rep; do
    cat "$trace" >copy.rep
    "$MDRIVER" gen trees --ops 2 -o copy.rep || fault "$trace is not known as ours"
done
check "so may every generated or recorded one" is_classic_trace copy.rep 2
chmod 444 small.rep
spares small.rep '(read-only|Permission denied)' gen trees -o small.rep

: >blank.rep
run "$MDRIVER" gen trees --ops 4 -o blank.rep
check "an empty file, as mktemp makes, is written" is_classic_trace blank.rep 4
ln -s later.rep link.rep
run "$MDRIVER" gen trees --ops 6 -o link.rep
check "a link is written through" is_classic_trace later.rep 6
"$MDRIVER" gen short1-bal -o /dev/stdout | cat >piped.rep
check "a pipe is written" cmp -s piped.rep ours.rep
"$MDRIVER" gen short1-bal -o /dev/stdout >>notes.txt
check "standard output is added to, not replaced" [ "$(cat notes.txt)" = "$(echo 'Buy milk.' && cat ours.rep)" ]
run "$MDRIVER" -f ours.rep --html .
check "a folder is refused" gave 2 'cannot write \.: Is a directory'

bundle() { run "$MDRIVER" bundle "$1" --out upload -f ours.rep; }
for platform in autolab gradescope; do
    bundle $platform && bundle $platform
    check "a bundle for $platform replaces an earlier one" exited 0
done
for file in autograder.zip:gradescope autograde.tar:autolab autograde-Makefile:autolab; do
    platform=${file#*:} file=upload/${file%:*}
    cp "$file" "$TMP/untouched"
    echo 'JOB_SECONDS = 400' >>"$file"
    spares "$file" "$FOREIGN" bundle "$platform" --out upload -f typed.rep
    cp notes.txt "$file"
    spares "$file" "$FOREIGN" bundle "$platform" --out upload -f typed.rep
    cp "$TMP/untouched" "$file"
done
check "no draft is left" [ -z "$(find . -name '.mdriver*')" ]

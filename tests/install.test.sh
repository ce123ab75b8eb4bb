#!/bin/sh
# make dist and make install, used with the sources gone.
. tests/lib.sh

for tool in tar gzip objcopy nm ar; do
    have "$tool" || { skip "dist and install" "$tool is not installed" && exit 0; }
done
run make dist BUILD="$TMP/out"
check "make dist" exited 0
tar -C "$TMP" -xzf "$TMP"/out/malloclab-*.tar.gz
mv "$TMP"/malloclab-* "$TMP/source"
PREFIX="$TMP/my prefix"
run make -C "$TMP/source" -j2 CC="$CC" install PREFIX="$PREFIX"
check "the tarball builds and installs" exited 0

run make -C "$TMP/source" CC="$CC" install PREFIX=/opt/lab DESTDIR="$TMP/stage"
check "DESTDIR stays out of the pkg-config file" grep -qx 'prefix=/opt/lab' "$TMP/stage/opt/lab/lib/pkgconfig/libmm.pc"
check "the man page is installed" [ -f "$TMP/stage/opt/lab/share/man/man1/mdriver.1" ]
STAGED=$TMP/stage/opt/lab
stage() { run make -C "$TMP/source" CC="$CC" "$1" PREFIX=/opt/lab DESTDIR="$TMP/stage"; }
stage install
check "an installation replaces an earlier one" exited 0
echo 'heap = 1G' >>"$STAGED/share/mdriver/courses/vt.course"
stage install
check "but not a file that was edited there" gave 2 'Nothing was written' 'courses/vt.course'
stage uninstall
check "uninstall keeps that file, and says so" gave 0 'Kept in' 'courses/vt.course'
mv "$STAGED/share/mdriver/courses/vt.course" "$STAGED/lib/libmm.a"
stage install
check "another package's libmm.a is not replaced" gave 2 'lib/libmm.a'
stage uninstall
check "nor removed" grep -q 'heap = 1G' "$STAGED/lib/libmm.a"
rm "$STAGED/lib/libmm.a"
stage install
echo mine >"$TMP/stage/opt/lab/share/mdriver/variants/mine.c"
run make -C "$TMP/source" uninstall PREFIX=/opt/lab DESTDIR="$TMP/stage"
check "uninstall leaves only the user's file" [ "$(find "$TMP/stage" -type f)" = "$TMP/stage/opt/lab/share/mdriver/variants/mine.c" ]
run make -C "$TMP/source" CC="$CC" dist handout
run make -C "$TMP/source" clean
check "make clean removes all that make wrote" not test -e "$TMP/source/build"
rm -rf "$TMP/source"
run make -C "$PREFIX/share/mdriver" handout HANDOUT="$TMP/handout"
check "an installation makes a whole handout" [ "$STATUS $(cat "$ERR")" = "0 " ]

mkdir -p "$TMP/elsewhere/class/ada"
cp tests/faults/lists.c "$TMP/elsewhere/class/ada/mm.c"
cp traces/short1-bal.rep "$TMP/elsewhere/t.rep"
cd "$TMP/elsewhere" || exit 2
PATH="$PREFIX/bin:$PATH"
run mdriver -v
check "the installed driver scores, and says what" gave 0 '^Allocator: .*share/mdriver/mm.c \(built into' '^Perf index'
run mdriver compare --course cmu16 -f t.rep mm.c hybrid tree
check "it compares, under a shipped course" [ "$STATUS $(grep -Ec '(mm.c|hybrid|tree) +[0-9.]+%' "$OUT")" = "0 3" ]
run mdriver grade class --out graded -f t.rep --unconfined
check "it grades" grep -q '^ada,.*,ok,' graded/grades.csv
run mdriver handout --course cmu16 -f t.rep --out given
check "it makes a handout" [ "$STATUS $(cat "$ERR")" = "0 " ]
run mdriver bundle gradescope --out bundle -f t.rep
check "it makes a bundle" exited 0

printf '#include <memlib.h>\n#include <mm.h>\nint main(void) { mem_init(); return mm_init() || !mm_malloc(9); }\n' >use.c
if have pkg-config; then
    eval "set -- $(PKG_CONFIG_PATH="$PREFIX/lib/pkgconfig" pkg-config --cflags --libs libmm)"
    # shellcheck disable=SC2086
    $CC use.c "$@" -o use
    run mdriver record -o use.rep -- ./use
    check "pkg-config gives what a program needs, and the recorder is found" not warned 'cannot find|No such file'
    run ./use
    check "the program runs" exited 0
else
    skip "pkg-config" "it is not installed"
fi

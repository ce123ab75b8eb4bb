# shellcheck shell=sh
# Sourced by the suites of mdriver grade: a download to fill, and conditions on the results.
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

: >"$TMP/empty"

# variant PATH: a file that is like no other, and quickly fails to build.
variant() { hand_in "$1" "$BROKEN" && printf '/* %s */\n' "$CLASS/$1" >>"$CLASS/$1"; }

# flat ARGUMENT...: with one trace and the speed points in full, a grade is 80 or 0 in every run.
printf 'util_points = 0\nspeed_points = 80\nspeed_ramp = 0 1\n' >"$TMP/flat.course"
flat() { grade --course "$TMP/flat.course" "$@"; }

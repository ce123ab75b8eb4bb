#!/bin/sh
# For every shipped profile: from the handout to a hand-in, its grade, and both bundles.
. tests/class.sh
unset MAKEFLAGS MAKELEVEL MFLAGS

for tool in tar timeout; do
    have $tool || { skip "a term" "$tool is not installed" && exit 0; }
done
SET="$TMP/course traces" LAB="$TMP/the lab" BUNDLE=$TMP/bundle
mkdir "$SET" && cp "$TRACE" "$SET/one.rep" && printf 'a 0 100\na 1 7\nr 0 333\nf 1\n' >"$SET/two.rep"

# One folder serves every course, so the driver is built once, and unoptimized.
in_lab() { run sh -c 'cd "$1" && shift && "$@"' sh "$LAB" "$@"; }
# shellcheck disable=SC2016
build() { in_lab make -s -j2 CC="$CC" PORTABLE="${PORTABLE:-0}" 'CFLAGS=$(if $(findstring /driver/,$@),-O0 -g0)' "$@"; }
hand_out() {
    rm -f "$LAB/mm.c" "$LAB/handin.tar" "$LAB/own.h"
    run "$MDRIVER" handout -t "$SET" --out "$LAB" "$@"
}
# verdict FILE: the first result's verdict and mean utilization.
verdict() { grep -Eo '"(valid|util)": [^,]*' "$1" | sed 2q | tr '\n' ' '; }

# autograde PLATFORM OPTION...: the bundle's own script grades handin.tar, with the driver built above.
autograde() {
    rm -rf "$BUNDLE" && mkdir -p "$BUNDLE/submission" && cp "$LAB/handin.tar" "$BUNDLE/submission"
    run "$MDRIVER" bundle "$@" -t "$SET" --out "$BUNDLE"
    case $1 in
    autolab) tar -C "$BUNDLE" -xf "$BUNDLE/autograde.tar" ;;
    *) unzip -q "$BUNDLE/autograder.zip" -d "$BUNDLE" ;;
    esac
    cp "$LAB/mdriver" "$BUNDLE/lab"
    run sh "$BUNDLE/lab/autograde.sh" "$BUNDLE/submission" "$BUNDLE/out" 170
}
PLATFORMS=autolab
if have unzip; then PLATFORMS="autolab gradescope"; else skip "a term on Gradescope" "unzip is not installed"; fi

# follow NAME OPTION...: what ./mdriver said of the lab's mm.c, which is in $OUT, is what all say.
follow() {
    name=$1 at_home=$(verdict "$OUT") && shift
    build handin
    class "$name" && hand_in ada.tar "$LAB/handin.tar"
    run "$MDRIVER" grade "$CLASS" --out "$GRADED" -t "$SET" --unconfined "$@"
    check "$name: grade agrees" [ "$(verdict "$GRADED/results.json")" = "$at_home" ]
    for platform in $PLATFORMS; do
        autograde "$platform" "$@"
        check "$name: so does $platform" [ "$(verdict "$BUNDLE/out/results.json")" = "$at_home" ]
    done
}

for profile in courses/*.course; do
    name=$(basename "$profile" .course)
    if [ "$NATIVE_BITS" != 64 ] && grep -q '^bits = 64' "$profile"; then
        skip "$name" "it needs 64 bits" && continue
    fi
    hand_out --course "$name"
    build
    check "$name: the starter builds without a warning" [ "$STATUS $(cat "$ERR")" = "0 " ]
    in_lab ./mdriver --no-fork -D -c short2-bal.rep
    check "$name: the copy for gdb passes, with its checker" [ "$STATUS $(grep -c 'program of its own' "$ERR")" = "0 0" ]
    in_lab ./mdriver --json
    check "$name: a plain run uses the course" gave 0 "\"course\": \"$name\"" '"util": 0\.[0-9]' '"one.rep".*"two.rep"'
    check "$name: and no other trace" not printed short1
    follow "$name" --course "$name"
done

# A course with its own headers, helper, starter, rubric and pace, and solutions among them.
STAFF=$TMP/staff
mkdir -p "$STAFF/given/answers"
echo '#define FROM_COURSE 1' >"$STAFF/given/mm.h" && echo 'int pool_zero(void);' >"$STAFF/given/pool.h"
echo 'int pool_zero(void) { return 0; }' >"$STAFF/given/pool.c"
for file in reference.c given/solution.c given/solution.h given/answers/mm.c given/answers/parts.h; do
    { echo '/* SECRET */' && case $file in *parts.h) ;; *) cat "$GOOD" ;; esac; } >"$STAFF/$file"
done
{ echo '#include "pool.h"' && sed 's/^team_t team/char *names[]/; s/    return 0;/return FROM_COURSE + pool_zero() - ONE;/' handout/mm.c; } >"$STAFF/first.c"
cat >"$STAFF/fall.course" <<END
include = given
helper_sources = pool.c
starter = first.c
cflags = -DONE=1
alignment = 16
util_points = 100
speed_points = 0
correctness_points = 20
performance_points = 35
manual_points = style 10
END
set -- --course "$STAFF/fall.course" --bits "$NATIVE_BITS" --heap 1M
hand_out "$@"
check "solutions among the headers are named" gave 0 'allocator: .*answers$' 'allocator: .*solution.h$'
check "the profile's starter is handed out" cmp -s "$STAFF/first.c" "$LAB/mm.c"
echo '#define OWN 1' >"$LAB/own.h" && { echo '#include "own.h"' && cat "$STAFF/first.c"; } >"$LAB/mm.c"
build
in_lab ./mdriver
TOTAL=$(extract 's/^ *total  *\([0-9.]*\).*/\1/p' "$OUT")
in_lab ./mdriver --course fall.course -V -f traces/one.rep
check "a command from feedback works there" gave 0 '^Perf index'
in_lab ./mdriver --json
check "its headers, helper and flags are used" gave 0 '"course": "fall"'
follow fall "$@"
check "the rubric's total is the grade" row "ada,.*,$TOTAL,"
check "the student's header was handed in" [ "$(tar -tf "$LAB/handin.tar" | tr '\n' ' ')" = "mm.c own.h " ]
run grep -rl SECRET "$LAB" "$BUNDLE/lab"
check "no solution was shipped" exited 1
printf 'a 0 2000000\n' >"$TMP/large.rep"
in_lab ./mdriver -f "$TMP/large.rep"
check "the staff's options are the default" gave 2 'heap of 1M'
in_lab ./mdriver -f "$TMP/large.rep" --heap 4M
check "which the student can override" exited 0

cp "$LAB/course.options" "$TMP/options" && : >"$LAB/course.options"
in_lab ./mdriver
check "options that were lost do not mean another course" gave 2 'names no --course'
cp "$TMP/options" "$LAB/course.options"

class dropped
build handin HANDINDIR="$CLASS" TEAM=ada
cp "$STAFF/first.c" "$LAB/mm.c"
build handin HANDINDIR="$CLASS" TEAM=ada
build handin HANDINDIR="$CLASS" TEAM=ada VERSION=1
check "make handin replaces no version" gave 2 'version 2 is there already'
run "$MDRIVER" grade "$CLASS" --out "$GRADED" -t "$SET" --unconfined "$@"
check "and the last one is graded" row 'ada,ada-2-mm.c,ok,.*ada-1-mm.tar'
: >"$LAB/more.c" && echo '#include "more.c"' >>"$LAB/mm.c"
build handin
check "a file that the grader would not take is named" gave 2 'mm.c includes more.c'
rm "$LAB/more.c" "$LAB/handin.tar" && cp "$STAFF/first.c" "$LAB/mm.c"
class whole && tar -C "$LAB" --exclude=mdriver --exclude='*.o' -cf "$CLASS/ada.tar" .
run "$MDRIVER" grade "$CLASS" --out "$GRADED" -t "$SET" --unconfined "$@"
check "the whole folder can be handed in, with an old build" row 'ada,ada.tar/mm.c,ok,'

if [ "$NATIVE_BITS" = 64 ]; then
    hand_out --course cmu16
    cp handout/mm.c "$LAB/mm.c"
    in_lab ./mdriver
    check "another course's mm.c fails at home, as it will in grade" gave 1 'mm_init returns int'
fi

printf 'speed = counted\nsteps_reference = reference.c\n' >"$STAFF/counted.course"
hand_out --course "$STAFF/counted.course" --bits "$NATIVE_BITS"
if exited 0; then
    check "the pace is shipped as a number" grep -Eq '^steps_reference = [0-9.]+$' "$LAB/courses/counted.course"
    run grep -rl SECRET "$LAB"
    check "and not as a solution" exited 1
else
    check "or the compiler cannot count" warned 'cannot be counted'
fi

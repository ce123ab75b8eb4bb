#!/bin/sh
# The bundles, end to end, each in a scratch copy of its platform's folders.
. tests/lib.sh
. tests/faults/plant.sh
unset MDRIVER_CACHE MAKEFLAGS MAKELEVEL MFLAGS

run "$MDRIVER" bundle moodle --out "$TMP/none"
check "an unknown platform" gave 2 'gradescope, autolab'
for tool in tar timeout; do
    have $tool || { skip "bundles" "$tool is not installed" && exit 0; }
done

GOOD=$ROOT/tests/faults/lists.c
ops 'first trace' 'a 0 996' && FIRST=$TRACE
ops second 'a 0 40' 'f 0'
plant_in_free hangs 'for (;;);'
echo 'int mm_init(void) { return }' >"$TMP/broken.c"
mkdir "$TMP/headers" && echo '#define FROM_COURSE 1' >"$TMP/headers/term.h" && cp "$GOOD" "$TMP/headers/solution.c"
{ echo '#include "term.h"' && cat "$GOOD"; } >"$TMP/good.c"
printf 'include = headers\nutil_points = 0\nspeed_points = 80\nspeed_ramp = 0 1\n' >"$TMP/fall.course"
bundle() { run "$MDRIVER" bundle "$@" --out "$TMP/upload" --course "$TMP/fall.course" -f "$FIRST" -f "$TRACE" --timeout 0.5 --bits "$NATIVE_BITS"; }

# Autolab runs make as an ordinary user, with both streams in one file.
JOB=$TMP/job
AS_USER=
if [ "$(id -u)" -eq 0 ] && chmod 755 "$TMP" && setpriv --reuid=65534 test -x "$TMP" 2>/dev/null; then
    AS_USER='setpriv --reuid=65534 --regid=65534 --clear-groups'
fi
job() {
    [ -z "$AS_USER" ] || chown -R 65534 "$JOB"
    # shellcheck disable=SC2086
    (cd "$JOB" && $AS_USER env CC="$CC" TMPDIR="$JOB" MDRIVER_CACHE=.cache make "$@") >"$OUT" 2>&1
    STATUS=$?
}
ends_with() { exited 0 && tail -n 1 "$OUT" | grep -Eq "^\{\"scores\": \{\"Part\\\\u003a 1\": $1\}, \"scoreboard\": \[$2\]\}\$"; }

bundle autolab --problem 'Part: 1'
check "an Autolab bundle" gave 0 'autograde-Makefile and autograde.tar' '"Part: 1" worth 80 points'
mkdir "$JOB" && cp "$TMP/upload/autograde.tar" "$JOB" && cp "$TMP/upload/autograde-Makefile" "$JOB/Makefile"
run tar tf "$JOB/autograde.tar"
check "it has no solution" not printed 'variants|solution'
cp "$TMP/good.c" "$JOB/mm.c"
job CC=false
check "Autolab: a result even if the driver does not build" ends_with 0 '0, 0, 0, 0'
check "which says whose fault it is" gave 0 'driver did not build' 'tell the course staff'
check "its mm.c is the starter" cmp -s "$JOB/lab/mm.c" handout/mm.c
job
check "Autolab: a good file, and a name that escapes the colon trap" ends_with 80 '80, [0-9.]+, [0-9.]+, [0-9]+'
cp "$TMP/broken.c" "$JOB/mm.c" && job
check "Autolab: a file that does not compile" ends_with 0 '0, 0, 0, 0'
check "with the compiler's message" printed 'mm.c:1:.*error'
cp "$FAULTY" "$JOB/mm.c" && job
check "Autolab: a hang" ends_with 0 '0, 0, 0, 0'

have unzip || { skip "Gradescope" "unzip is not installed" && exit 0; }
bundle gradescope
GRADER="$TMP/auto grader"
mkdir "$GRADER" "$GRADER/submission" "$GRADER/results"
run unzip -q "$TMP/upload/autograder.zip" -d "$GRADER/source"
check "a Gradescope bundle unpacks" exited 0
cp "$GRADER/source/run_autograder" "$GRADER"
# The same sources were built above. As an ordinary user, setup.sh installs nothing.
cp -R "$JOB/lab/build" "$GRADER/source/lab"
[ -z "$AS_USER" ] || chown -R 65534 "$GRADER/source"
if [ -z "$AS_USER" ] && [ "$(id -u)" -eq 0 ]; then
    skip "Gradescope" "as root, setup.sh would install packages" && exit 0
fi
# shellcheck disable=SC2086
run $AS_USER env CC="$CC" TMPDIR="$JOB" sh "$GRADER/source/setup.sh"
check "setup.sh builds the driver" test -x "$GRADER/source/lab/mdriver"

autograde() { run "$GRADER/run_autograder" && cp "$GRADER/results/results.json" "$OUT"; }
autograde
check "Gradescope: nothing handed in" gave 0 '^\{"score": 0, .*mm.c is missing'
mkdir "$GRADER/submission/my lab" && cp "$TMP/good.c" "$GRADER/submission/my lab/mm.c" && autograde
check "Gradescope: a good file" gave 0 '^\{"score": 80, ' '"output_format": "text"' \
    '"name": "first trace.rep", "status": "passed"' '"leaderboard": \[\{"name": "Perf index", "value": 80\}'
cp "$FAULTY" "$GRADER/submission/my lab/mm.c" && autograde
check "Gradescope: a test for each trace" gave 0 '^\{"score": 0, ' '"first trace.rep", "status": "passed"' \
    '"second.rep", "status": "failed", "output": "Line 2 '
cp "$TMP/broken.c" "$GRADER/submission/my lab/mm.c" && autograde
check "Gradescope: a file that does not compile" gave 0 '^\{"score": 0, ' '"name": "mm.c", "status": "failed"'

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
builds_in_units() {
    [ ! -e "$JOB/lab/build.log" ] && [ "$(grep -c 'CC .*driver/' "$JOB/lab/units.log")" -lt 20 ] && return
    grep error "$JOB/lab/units.log"
    return 1
}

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
rm "$JOB/lab/build.log"
job
check "Autolab: the driver builds in a few units" builds_in_units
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
cp -R "$JOB/lab/mdriver" "$GRADER/source/lab"
mkdir "$TMP/quick" && printf '#!/bin/sh\necho "make $*"\n' >"$TMP/quick/make" && chmod 755 "$TMP/quick" "$TMP/quick/make"
[ -z "$AS_USER" ] || chown -R 65534 "$GRADER/source"
if [ -z "$AS_USER" ] && [ "$(id -u)" -eq 0 ]; then
    skip "Gradescope" "as root, setup.sh would install packages" && exit 0
fi
# shellcheck disable=SC2086
run $AS_USER env CC="$CC" TMPDIR="$JOB" PATH="$TMP/quick:$PATH" sh "$GRADER/source/setup.sh"
check "setup.sh builds the driver" gave 0 '^make .*mdriver$'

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

# Other images, imitated by a PATH of few tools. The package manager, and root itself, are stand-ins.
IMAGE=$TMP/image
tool() { printf '#!/bin/sh\n%s\n' "$2" >"$IMAGE/$1" && chmod +x "$IMAGE/$1"; }
new_image() {
    rm -rf "$IMAGE" "$TMP/asked" && mkdir "$IMAGE"
    for name in sh sed dirname rm rmdir cp mv mkdir mktemp chmod cmp timeout; do
        ln -s "$(command -v $name)" "$IMAGE/$name"
    done
    tool uname 'echo x86_64'
    # shellcheck disable=SC2016
    tool id 'echo "${AS_ID:-0}"'
    tool chown :
    tool true :
    tool setpriv 'exit 127'
    tool chroot 'shift 3; AS_ID=65534 exec "$@"'
}
set_up() { run env -u CC PATH="$IMAGE" sh "$GRADER/source/setup.sh"; }
for manager in dnf microdnf yum apt-get; do
    new_image
    tool $manager "echo \"\$*\" >>'$TMP/asked'; cd '$IMAGE'
        for word; do case \$word in make) cp chown make ;; gcc) cp chown cc ;; esac; done"
    set_up
    check "setup.sh works with $manager" exited 0
    check "and asks it for a compiler" grep -Eq '^install -y .*gcc (libc6-dev|glibc-devel)$' "$TMP/asked"
done
new_image
set_up
check "with no package manager, it says what is missing" gave 2 'lacks make' 'lacks a C compiler'
tool make :
tool cc 'case $* in *-m32*) exit 1 ;; esac'
printf '%s\n' --bits auto >"$GRADER/source/lab/arguments" && set_up
check "it goes on without a 32-bit libc, and says so" gave 0 'lacks a 32-bit libc.*glibc-devel.i686'
printf '%s\n' --bits 32 >"$GRADER/source/lab/arguments" && set_up
check "but not for a 32-bit course" gave 2 'lacks a 32-bit libc'

run env PATH="$IMAGE" sh "$GRADER/source/lab/as_nobody.sh" id -u
check "without setpriv, a job still leaves root" gave 0 '^65534$'
tool chroot 'exit 125'
set_up
check "setup.sh refuses an image on which it cannot" gave 2 'lacks setpriv'
run env PATH="$IMAGE" "$GRADER/run_autograder"
check "and a job there says so" gave 0 'not run as root'
check "and answers" grep -q '^{"score": 0, .*tell the course staff' "$GRADER/results/results.json"

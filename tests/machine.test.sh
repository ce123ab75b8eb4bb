#!/bin/sh
# A fault of the machine never becomes a score.
. tests/lib.sh
. tests/faults/plant.sh
ops pair 'a 0 40' 'f 0'
compile -D_GNU_SOURCE tests/faults/machine.c -o "$TMP/machine"

# The runner's first call to mm_free sends its process number, and waits for the go-ahead.
plant_in_free waiting "FILE *to; if (access(\"$TMP/go\", F_OK) != 0 && (to = fopen(\"$TMP/pid\", \"w\"))) { \
    fprintf(to, \"%d\", (int)getpid()); fclose(to); while (access(\"$TMP/go\", F_OK) != 0) usleep(1000); }"
mkfifo "$TMP/pid"
for signal in KILL TERM STOP; do
    rm -f "$TMP/go"
    { runner=$(cat "$TMP/pid") && kill -s STOP "$runner" && : >"$TMP/go" && kill -s "$signal" "$runner"; } 2>/dev/null &
    judge --trust
    wait
    check "a runner that is sent SIG$signal from outside costs no marks" gave 0 '"valid": true'
done
plant_in_free suicide 'int raise(int); raise(9);'
judge
check "one that kills itself is at fault" failed_as crash 2
plant_in_free stopper 'int raise(int); for (;;) raise(19);'
judge --timeout 0.3
check "and so is one that keeps stopping itself" failed_as hang 2

# crowded COMMAND...: on one core, which it must share with four endless loops.
crowded() { run "$TMP/machine" crowded "$@"; }
mkdir "$TMP/class" && cp tests/faults/lists.c "$TMP/class/ada.c"
grade() { "$1" "$MDRIVER" grade "$TMP/class" --out "$TMP/out" --bits "$NATIVE_BITS" --unconfined --course "$TMP/$2.course" -f traces/random.rep ${3:+"$3"}; }
row() { grep -Eq "^$1" "$TMP/out/grades.csv"; }
echo 'speed_ramp = 0 1' >"$TMP/flat.course"
printf 'speed_points = 100000\nspeed_ramp = 0 1000000\n' >"$TMP/steep.course"

grade run flat
grade crowded steep
check "a grade that noise leaves open is not given" row 'ada,ada.c,ungraded,.*uncertain'
grade crowded steep
check "and the next run tries again" warned 'timing: 1/1'
grade crowded flat --heap=8M
check "a grade that noise cannot change is given" row 'ada,ada.c,ok,'
crowded "$MDRIVER" --course "$TMP/steep.course" --allocator "$TMP/class/ada.c" --bits "$NATIVE_BITS" -f traces/random.rep
check "an ordinary run answers, and says that it is uncertain" gave 0 '^Note: the speed is uncertain' '^Perf index'
rm -r "$TMP/out"
grade crowded steep --platform=autolab
check "so does a platform's job" grep -q '^Note: the speed is uncertain' "$TMP/out/platform-result"

# It takes 0.3 s of CPU, and five times that by the clock.
plant_in_free thinker 'long clock(void); static int done; for (long start = clock(); !done && *(char *)ptr && clock() - start < 300000;) {} done = 1;'
judge --timeout 0.1
check "an allocator's own time is limited" failed_as hang 2
crowded "$MDRIVER" --allocator "$FAULTY" --bits "$NATIVE_BITS" -c "$TRACE" --timeout 0.8
check "waiting for a core does not count against --timeout" gave 0 '=> correct'
rm -r "$TMP/out" && cp "$FAULTY" "$TMP/class/ada.c"
crowded "$MDRIVER" grade "$TMP/class" --out "$TMP/out" --bits "$NATIVE_BITS" --unconfined -f "$TRACE" --time-limit 1.2
check "nor against --time-limit" row 'ada,ada.c,ok,'

if can_confine; then
    plant_in_free caller 'fork();'
    run "$TMP/machine" flagless "$MDRIVER" --json --bits "$NATIVE_BITS" --allocator "$FAULTY" -f "$TRACE"
    check "a kernel that refuses seccomp's flags still confines" failed_as syscall 2
else
    skip "seccomp without flags" "this kernel cannot confine"
fi

# A malloc that aborts when it is given this trace's size.
cat >"$TMP/preload.c" <<'END'
#include <stdlib.h>
void *__libc_malloc(size_t size);
void *malloc(size_t size) { return size == 54321 ? abort(), NULL : __libc_malloc(size); }
END
if probe 'void *__libc_malloc(); int main(void) { return !__libc_malloc(1); }' "-m$NATIVE_BITS"; then
    compile "-m$NATIVE_BITS" -shared -fPIC "$TMP/preload.c" -o "$TMP/preload.so"
    ops odd 'a 0 54321' 'f 0'
    run sh -c 'cd "$1" && LD_PRELOAD=/proc/$$/cwd/preload.so "$2" -l --json --bits "$4" -f "$3"' sh "$TMP" "$MDRIVER" "$TRACE" "$NATIVE_BITS"
    check "under LD_PRELOAD, libc is still libc" gave 0 '"libc_kops": [0-9]'
else
    skip "libc under LD_PRELOAD" "this is not glibc"
fi

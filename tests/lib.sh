# shellcheck shell=sh
# Sourced by every tests/*.test.sh. Gives it a scratch folder and the words to report with.
# A suite runs from the project's root, and can run alone: sh tests/NAME.test.sh
set -u

ROOT=$(pwd)
: "${CC:=cc}" "${MDRIVER:=$ROOT/mdriver}" "${COURSE_TRACES:=$ROOT/../shared/traces}"
TMP=$(mktemp -d) || exit 2
trap 'cat "$TMP/faults" 2>/dev/null; chmod -R u+rwx "$TMP"; rm -rf "$TMP"' EXIT
trap 'exit 130' INT TERM
: "${MDRIVER_CACHE:=$TMP/cache}"
export MDRIVER_CACHE
OUT=$TMP/stdout
ERR=$TMP/stderr
STATUS=0
: >"$OUT"
: >"$ERR"

# fault REASON: fails the suite, even from a subshell or with the output redirected.
fault() {
    printf 'FAIL %s\n' "$1" >>"$TMP/faults"
    return 1
}

if [ -e "$MDRIVER" ] && find mdriver.c memlib.[ch] mm.[ch] config.h driver runner -type f ! -name main.c \
    \( -name '*.[ch]' -o -name '*.js' -o -name 'page.*' \) -newer "$MDRIVER" | grep -q .; then
    fault "$MDRIVER is older than its sources; run make"
    exit 1
fi

# run COMMAND...: keeps its output in $OUT and $ERR, and its exit status in $STATUS.
run() {
    "$@" >"$OUT" 2>"$ERR" </dev/null
    STATUS=$?
}

# check NAME COMMAND...: one test, which passes if COMMAND does. Shows the last run otherwise.
check() {
    check_name=$1
    shift
    if "$@"; then
        printf 'ok %s\n' "$check_name"
    else
        printf 'FAIL %s\n    wanted: %s\n    last status: %s\n' "$check_name" "$*" "$STATUS"
        tail -n 25 "$OUT" "$ERR" | cut -c 1-300 | sed 's/^/    /'
    fi
}

# skip NAME REASON
skip() { printf 'skip %s: %s\n' "$1" "$2"; }

# Conditions on the last run. Patterns are extended regular expressions.
exited() { [ "$STATUS" -eq "$1" ]; }
printed() { grep -Eq -- "$1" "$OUT"; }
warned() { grep -Eq -- "$1" "$ERR"; }

# not COMMAND...: it answers no. A missing file or command gives another status, and is no answer.
not() {
    "$@"
    [ $? -eq 1 ]
}

# extract SCRIPT [FILE...]: what `sed -n SCRIPT` prints, which must be something.
extract() { sed -n "$@" | grep . || fault "nothing matches $1"; }

# gave STATUS PATTERN...: the last run exited so, and each pattern is on stdout or stderr.
gave() {
    exited "$1" || return 1
    shift
    for pattern; do
        printed "$pattern" || warned "$pattern" || return 1
    done
}

have() { command -v "$1" >/dev/null 2>&1; }

# try_compile ARGUMENT...: the C compiler, with the project's headers. CC may hold several words.
# The output is removed first, so that no test runs what an earlier build left there.
try_compile() {
    compile_previous=
    for compile_word; do
        [ "$compile_previous" != -o ] || rm -f "$compile_word"
        compile_previous=$compile_word
    done
    # shellcheck disable=SC2086
    $CC -std=c11 -O2 -g -I"$ROOT" "$@"
}

# compile ARGUMENT...: the same, for what must build.
compile() { try_compile "$@" || fault "this does not compile: $*"; }

# probe SOURCE [FLAG...]: whether that program builds and exits with 0. What the machine can do is
# asked of the machine like this, never of the product under test.
probe() {
    printf '%s\n' "$1" >"$TMP/probe.c"
    shift
    try_compile "$TMP/probe.c" "$@" -o "$TMP/probe" 2>/dev/null && "$TMP/probe" 2>/dev/null
}

# can_run FLAG...: whether a program built with these flags, such as -m32, runs here.
can_run() { probe '#include <errno.h>
int main(void) { return errno = 0; }' "$@"; }

# is_portable: whether the driver has the plain POSIX back end. `make test` says so.
is_portable() { [ "${PORTABLE:-0}" != 0 ]; }

# can_confine: whether the kernel has Landlock (call 444 gives its version) and seccomp.
can_confine() { ! is_portable && probe '#include <sys/prctl.h>
long syscall(long, ...);
int main(void) { return syscall(444, 0L, 0L, 1L) < 1 || prctl(PR_GET_SECCOMP) < 0; }'; }

# is_classic_trace FILE [OPS]: it has what the 2002 driver relies on, and OPS operations if given.
is_classic_trace() {
    awk -v ops="${2:-}" '
        NR <= 4 { header[NR] = $1; next }
        $1 == "a" { bad += $2 in size }
        $1 != "a" { bad += !size[$2] }
        $1 != "f" { bad += $3 < 1 }
        $1 == "r" { bad += $2 % 256 >= 128 }
        {
            live += $3 - size[$2]; size[$2] = $3
            if (live > peak) peak = live
            if ($2 > last) last = $2
        }
        END {
            exit bad || header[3] != NR - 4 || (ops != "" && ops != NR - 4) ||
                header[2] != last + 1 || (header[1] != peak && peak > 3)
        }' "$1"
}

# checker_names PROGRAM: PROGRAM damages a heap as its argument says, and calls mm_checkheap(42).
# Each line of standard input is a kind of damage, and the message that it must bring.
checker_names() {
    run "$1" none
    check 'mm_checkheap passes a sound heap' exited 0
    check '... in silence' not warned .
    while read -r kind message; do
        run "$1" "$kind"
        check "mm_checkheap names the invariant: $kind" gave 1 "line 42.*$message"
    done
}

#!/bin/sh
# mdriver record, on programs whose every call is known.
. tests/lib.sh

if is_portable; then
    run "$MDRIVER" record -o "$TMP/out.rep" -- true
    check "the portable driver says why it cannot record" gave 2 'cannot record true: that needs Linux'
    check "and writes nothing" not test -e "$TMP/out.rep"
    exit 0
fi

SUBJECT=$TMP/subject
TRACE=$TMP/out.rep
build_subject() { compile -D_GNU_SOURCE -fno-builtin -w -pthread tests/record/subject.c "$@"; }
build_subject -o "$SUBJECT"

record() {
    rm -f "$TRACE"
    run "$MDRIVER" record -o "$TRACE" "$@"
}

# The subject's own operations on one line, each block named by its size: "a7001 r7004 f7004".
story() {
    awk 'NR > 4 && $1 != "f" { size[$2] = $3 }
         NR > 4 && int(size[$2] / 1000) == 7 { print $1 size[$2] }' "$TRACE" | xargs
}
told() { exited "$1" && [ "$(story)" = "$2" ] && is_classic_trace "$TRACE"; }
count() { grep -c "$1" "$TRACE"; }

record -- "$SUBJECT" calls
check "every kind of call is recorded once, and failed ones not at all" told 0 \
    "a7001 a7002 a7003 r7004 f7004 r7005 f7005 f7003 a7040 f7040 a7006 f7006 a7007 f7007 a7008 f7008"
check "size 0 becomes 1" grep -q '^a [0-9]* 1$' "$TRACE"
check "nothing is added to the program's output" test ! -s "$OUT" -a ! -s "$ERR"
run "$MDRIVER" -f "$TRACE"
check "the driver replays the trace" exited 0

record "$SUBJECT" threads
check "threads: nothing is lost" test "$(count '^a .* 7100$') $(count '^r .* 7200$')" = "80000 80000"
check "threads: the order makes sense" is_classic_trace "$TRACE"

record "$SUBJECT" forks
check "fork: inherited blocks stay the parent's, and the child's end with it" told 0 \
    "a7001 a7002 a7003 f7003 f7002 f7001"
record "$SUBJECT" execs
check "exec: the old program's blocks end, and the new one is followed" told 0 "a7001 f7001 a7002"
record "$SUBJECT" abandoned-lock
check "a process that dies in mid-call stops no other" told 0 a7002

record "$SUBJECT" killed
check "a killed program's trace is kept" told 137 a7002
check "and the driver says so" warned 'ended by a signal.*trace so far is kept'
record "$SUBJECT" terminated
check "a signal for the driver goes to the program" told 143 a7002

echo "to stdout" | "$MDRIVER" record -o "$TRACE" -- "$SUBJECT" echo >"$OUT" 2>"$ERR"
STATUS=$?
check "input, output and exit status pass through" \
    test "$STATUS, $(cat "$OUT"), $(cat "$ERR")" = "42, to stdout, to stderr"

record --ops 1001 "$SUBJECT" long-run
check "--ops caps the trace, and the program runs on" gave 0 'limit of 1,001 operations' VmHWM
check "the capped trace is whole" is_classic_trace "$TRACE" 1001
peak_kb() { awk '/^VmHWM/ { print $2 }' "$OUT"; }
short_peak=$(peak_kb)
record "$SUBJECT" long-run
check "a long trace is all there" test "$(count '^a')" -ge 1500000
check "memory does not follow its length" test "$(peak_kb)" -lt $((short_peak + 4096))

cat traces/short1-bal.rep >"$TRACE"
if can_run -static -pthread; then
    build_subject -static -o "$TMP/static"
    run "$MDRIVER" record -o "$TRACE" "$TMP/static" calls
    check "a static program is explained" gave 2 'statically linked'
else
    skip "recording a static program" "the compiler cannot link one"
fi
run "$MDRIVER" record -o "$TRACE" "$TMP/absent"
check "a missing program is named" gave 2 'cannot run .*absent: No such file'
run "$MDRIVER" record -o "$TRACE" "$SUBJECT"
check "a program that never allocates is explained" gave 2 'never called malloc'
check "none of these touched an earlier file" cmp -s "$TRACE" traces/short1-bal.rep

run "$MDRIVER" record -o "$TMP/absent/out.rep" "$SUBJECT" echo
check "a bad path is refused" gave 2 'cannot write .*absent/out.rep'
check "before the program runs" not warned 'to stderr'
record
check "a command is required" gave 2 'needs a trace to write and a command'

# An installed layout, under a name that LD_PRELOAD cannot hold.
prefix="$TMP/a b:c"
mkdir -p "$prefix/bin" "$prefix/lib/mdriver"
cp "$MDRIVER" "$prefix/bin/mdriver"
cp "$(dirname "$MDRIVER")/libmm-record.so" "$prefix/lib/mdriver" 2>/dev/null ||
    cp build/libmm-record.so "$prefix/lib/mdriver"
cd "$TMP" || exit 2
MDRIVER=$prefix/bin/mdriver
record "$SUBJECT" execs
check "an installed driver finds its recorder" told 0 "a7001 f7001 a7002"
rm "$prefix/lib/mdriver/libmm-record.so"
record "$SUBJECT" execs
check "or says that it is missing" gave 2 'cannot find build/libmm-record.so'

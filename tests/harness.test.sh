#!/bin/sh
# The tests themselves fail closed: a suite that cannot make its checks does not pass.
. tests/lib.sh

# fails_when NAME PATTERN: the suite on standard input, after one check that passes.
fails_when() {
    { echo '. tests/lib.sh; check fine true' && cat; } >"$TMP/inner.test.sh"
    run sh tests/run.sh "$TMP/inner.test.sh"
    check "a suite fails when $1" gave 1 "^FAIL .*$2" '^[0-9]+ passed, [1-9] failed$'
}

fails_when "a program does not compile" 'does not compile' <<'END'
echo 'oops' >"$TMP/a.c"
compile "$TMP/a.c" -o "$TMP/a" >/dev/null 2>&1 && "$TMP/a"
true
END
fails_when "only an earlier build would pass" 'stale' <<'END'
cp "$MDRIVER" "$TMP/a"
try_compile "$TMP/absent.c" -o "$TMP/a" 2>/dev/null
run "$TMP/a" --version
check stale exited 0
END
fails_when "an extraction matches nothing" 'nothing matches' <<'END'
check same [ "$(extract '/no such line/p' mm.h)" = "$(extract '/no such line/p' memlib.h)" ]
END
fails_when "it denies something of a missing file" 'clean' <<'END'
check clean not grep -qs secret "$TMP/absent"
END
fails_when "a check is misspelt" 'besides its checks' <<'END'
chekc other true
true
END

echo '. tests/lib.sh' >"$TMP/idle.test.sh"
run sh tests/run.sh "$TMP/idle.test.sh"
check "a suite fails when it makes no check" gave 1 'made no check'

cp "$MDRIVER" "$TMP/old" && touch -t 200001010000 "$TMP/old"
run env MDRIVER="$TMP/old" sh tests/run.sh "$TMP/inner.test.sh"
check "a suite fails when the driver is older than its sources" gave 1 'older than its sources'

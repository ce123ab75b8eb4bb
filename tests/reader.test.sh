#!/bin/sh
# The trace reader: every layout and oddity, and every way for a trace to be wrong.
. tests/lib.sh

T=$TMP/t.rep
# shellcheck disable=SC2059 # the argument is the format, so that it can hold escapes
given() { printf "$1" >"$T" && shift && run "$MDRIVER" --json -c "$T" "$@"; }
figures() { sed 's/.*"ops": \([0-9]*\), .*"peak_payload": \([0-9]*\), .*"heap": \([0-9]*\).*/\1 \2 \3/' "$OUT"; }

BODY='a 0 100\na 1 50\nr 0 300\nf 1\nf 0\n'
given "20000\n2\n5\n1\n$BODY"
clean=$(figures)
check "the classic layout" gave 0 '"ops": 5, ' '"peak_payload": 350,'

same() { given "$2" && check "$1" [ "$STATUS $(figures) $(wc -c <"$ERR" | tr -d ' ')" = "0 $clean 0" ]; }
same "the 2014 layout" "1\n2\n5\n0\n$BODY"
same "the 2016 layout" "1\n2\n5\n350\n$BODY"
same "a two-line header" "2\n5\n$BODY"
same "no header" "$BODY"
same "a header on one line" "20000 2 5 1\n$BODY"
same "CRLF" '20000\r\n2\r\n5\r\n1\r\na 0 100\r\na 1 50\r\nr 0 300\r\nf 1\r\nf 0\r\n'
same "a byte-order mark" "\357\273\27720000\n2\n5\n1\n$BODY"
same "tabs, case, blanks and comments" '# c\n\n A\t0\t100 \na 1 50 # d\n\nR 0 300\nF 1\nfree 0'
given '1\n3\n4\n0\na 0 7\na 1 50\nf 0\na 0\n'
check "a missing 2014 size is the last size given" gave 0 '"peak_payload": 100,'
same "a surplus 2014 line is ignored" "1\n2\n5\n0\n${BODY}a 7 9999\n"
same "huge ids and a huge id count" '9\n99999999999\n5\n1\na 4000000000 100\na 1 50\nr 4000000000 300\nf 1\nf 4000000000\n'
same "weight 0 is scored by default" "0\n2\n5\n0\n$BODY"

given "20000\n2\n4\n1\n$BODY"
check "elsewhere, surplus lines are run with a warning" gave 0 '"ops": 5, ' 't.rep:9: warning: .*surplus'
given 'f -1\nf 3\nr 4 10\nr 4 0\na 4 0\nf 4\na 4 20\n'
check "free and realloc of NULL, size 0, reuse of an id, a live block at the end" \
    gave 0 '"ops": 7, ' '"peak_payload": 20,'

refused() { given "$3" && check "$1 is refused" gave 2 "^mdriver: .*t\.rep:$2"; }
refused "a truncated file" '6: the file is truncated.*2 of 5' '20000\n2\n5\n1\na 0 1\nf 0\n'
refused "half a header" '3: the header is cut short' '20000\n2\n5\n'
refused "an empty file" '1: .*no operations' ''
refused "a double free" '3: double free of id 0 .*line 2' 'a 0 1\nf 0\nf 0\n'
refused "allocating a live id" '2: id 0 is allocated while still live' 'a 0 1\na 0 1\n'
refused "realloc after free" '3: realloc of id 0' 'a 0 1\nf 0\nr 0 2\n'
refused "a missing size" '6: the size is missing' '20000\n2\n2\n1\na 0 1\na 1\n'
refused "a missing id" '1: the id is missing' 'f\n'
refused "a bad number" '1: bad number.*12x' 'a 0 12x\n'
refused "a negative size" '1: bad number' 'a 0 -5\n'
refused "a negative id" '1: bad number' 'a -1 5\n'
refused "an overflowing size" '1: the size .* above the limit' 'a 0 99999999999999999999999\n'
refused "an unknown operation" '2: unknown operation "x"' 'a 0 1\nx 0\n'
refused "extra text" '1: unexpected "7"' 'a 0 1 7\n'
refused "a NUL byte" '1: a NUL byte' 'a\000 0 1\n'
refused "a long line" '1: the line is longer' 'a 0 %02000d\n'
refused "too many operations" '3: .*the limit is 50,000,000' '20000\n2\n4000000000\n1\na 0 1\n'

given 'a 0 8\na 1 30000000\n'
check "a trace too large for the heap is not the allocator's fault" gave 2 't.rep:2: no allocator' '--heap 58M'
given 'a 0 8\na 1 30000000\n' --heap 58M
check "and runs with that heap" exited 0
given 'a 0 84000000000000000\n' --course cmu16
check "a trace that needs emulation is refused" gave 2 'emulated heap'
run "$MDRIVER" -f "$TMP/absent.rep"
check "a missing file" gave 2 'absent.rep: No such file'
run "$MDRIVER" -f "$TMP"
check "a folder as a trace" gave 2 'Is a directory'

for set in classic cmu14 cmu16 stanford; do
    if [ -d "$COURSE_TRACES/$set" ]; then
        set --
        for file in "$COURSE_TRACES/$set"/*; do set -- "$@" -f "$file"; done
        run "$MDRIVER" --heap 200M "$@" -c traces/short1-bal.rep
        check "every $set trace replays" [ "$STATUS $(wc -c <"$ERR" | tr -d ' ')" = "0 0" ]
    else
        skip "the $set traces" "they are not in $COURSE_TRACES"
    fi
done

#!/bin/sh
# The split of the heap and its evidence, on allocators whose waste is known.
. tests/lib.sh

# plain NAME=VALUE...: tests/heap/plain.c with those settings becomes the allocator.
plain() {
    { printf '#define %s\n' "$@" | tr '=' ' ' && cat tests/heap/plain.c; } >"$TMP/plain.c"
}

# replay AWK-STATEMENTS [OPTION...]: runs it on the trace that they print.
replay() {
    awk "BEGIN { $1 }" >"$TMP/t.rep"
    shift
    run "$MDRIVER" -a --json --allocator "$TMP/plain.c" -f "$TMP/t.rep" "$@"
}

split_is() {
    gave 0 "\"waste\": \\{\"payload\": $1, \"padding\": $2, \"overhead\": $3, \"holes\": $4, \"tail\": $5,"
}

says() { grep -Fq "\"evidence\": \"$1\"" "$OUT"; }

# Every trace in the JSON has a split that sums to its heap, with the peak as its payload.
adds_up() {
    tr -d '}' <"$OUT" | tr '{' ',' | tr ',' '\n' | awk '
        $1 == "\"heap\":" { left = $2; traces++ }
        $1 == "\"peak_payload\":" { peak = $2 }
        $1 == "\"payload\":" { bad += $2 != peak }
        $1 ~ /^"(payload|padding|overhead|holes|tail)":$/ { left -= $2; bad += $2 > 2 ^ 40 }
        $1 == "\"tail\":" { bad += left != 0; splits++ }
        END { exit bad || splits != traces || !traces }'
}

plain HEADER=16
replay 'for (i = 0; i < 1000; i++) print "a", i, 20'
check "headers are overhead, and rounding to the alignment is padding" split_is 20000 4000 16000 0 0
check "the evidence names the size that pays" \
    says "at the peak, 1,000 blocks of 20 bytes lost about 16 bytes each to headers, rounding and bookkeeping"

# The payload peaks in one block; the heap is sized later, by less payload in many.
plain HEADER=8
replay 'print "a 0 400\nf 0"; for (i = 1; i <= 300; i++) print "a", i, 1'
check "what alignment forces at another moment than the peak is padding" split_is 400 2000 2400 408 0
check "the evidence names that moment" \
    says "at line 302, 300 blocks of 1 byte lost about 8 bytes each to headers, rounding and bookkeeping"

plain STEP=256
replay 'for (i = 0; i < 100; i++) print "a", i, 8 + i % 25 * 8'
check "rounding up to a size class is overhead" split_is 10400 0 15200 0 0

plain HEADER=8
PAIRS='for (i = 0; i < 2000; i++) print "a", i, i % 2 ? 448 : 64
    for (i = 1; i < 2000; i += 2) print "f", i
    for (i = 2000; i < 3000; i++) print "a", i, 512'
replay "$PAIRS"
check "equal gaps that blocks once held are holes, not a size class" split_is 576000 0 16000 456000 0
check "the evidence names the requests and the holes" \
    says "the heap grew for 512-byte requests while 1,000 holes of 456 bytes were free (line 4000)"

replay 'print "a 0 10000\nr 0 10008"'
check "a moved block leaves a hole" split_is 10008 0 8 10008 0
check "the evidence names the realloc" says "the heap grew by 10,016 bytes when realloc moved and \
resized a block from 10,000 to 10,008 bytes, so it had to hold both copies (line 2)"

replay 'print "a 0 4000\na 1 8\nf 0\nf 1\na 2 3000"'
check "growth after the peak is tail" split_is 4008 0 24 0 3000
check "the evidence names the free space that was passed over" \
    says "the heap grew by 3,008 bytes for a request of 3,000 bytes while its last 4,016 bytes were free (line 5)"

replay 'for (i = 0; i < 100; i++) print "a", i, 4000'
check "a heap with little waste needs no evidence" printed '"evidence": null'
replay 'print "a 0 0"'
check "a trace with no payload has a split" adds_up

plain CHUNK=65536
replay 'print "a 0 1000\na 1 1000"'
check "the rest of a large chunk is tail" split_is 2000 0 24 0 63512
check "the evidence names the chunk" says "the heap grew by 65,536 bytes for a request of 1,000 \
bytes, and the last 63,512 bytes were unused at the peak (line 1)"

plain CREEP=4096
replay 'print "a 0 1000\na 1 1000"'
check "the parts sum to a heap that the timed replays raised" gave 0 '"heap": 6112,'
check "... with the rest as tail" adds_up

plain HEADER=8
replay "$PAIRS" --heap 600K
check "a failed trace has no split" gave 1 '"waste": null'

awk "BEGIN { $PAIRS }" >"$TMP/pairs.rep"
run "$MDRIVER" -aV --allocator "$TMP/plain.c" -f "$TMP/pairs.rep"
check "-V shows the split and the evidence" gave 0 '^ 0 +1,048,000 +55.0% +0.0% +1.5% +43.5% +0.0% +pairs.rep$' \
    '^pairs.rep: the heap grew for 512-byte requests while 1,000 holes'
run "$MDRIVER" -av --allocator "$TMP/plain.c" -f "$TMP/pairs.rep"
check "-v does not" not printed 'Where the heap went'

for allocator in mm.c buddy hybrid; do
    run "$MDRIVER" --json --allocator "$allocator" -c traces/jq.rep -f traces/realloc-shrink.rep -f traces/phases.rep
    check "the parts of $allocator's heaps add up" adds_up
done

awk 'BEGIN { print "a 0 100000\nf 0"; for (i = 1; i <= 10000; i++) print "a", i, 9 }' >"$TMP/nines.rep"
run "$MDRIVER" --json --allocator hybrid -c "$TMP/nines.rep"
check "a dense allocator is not blamed for alignment" gave 0 '"payload": 100000, "padding": 60000,' \
    'at line 10002, 10,000 blocks of 9 bytes lost about 7 bytes each to alignment'

if [ -f "$COURSE_TRACES/classic/binary-bal.rep" ]; then
    run "$MDRIVER" --json --allocator explicit-address -c "$COURSE_TRACES/classic/binary-bal.rep"
    check "the textbook allocator's holes are found on the course's binary trace" \
        printed 'grew for 512-byte requests while [0-9,]+ holes of 456 bytes were free'
else
    skip "the course's binary trace" "no $COURSE_TRACES"
fi

can_run -fsanitize=address,undefined && set -- -fsanitize=address,undefined -fno-sanitize-recover=all
compile "$@" -D_GNU_SOURCE tests/heap/any_log.c driver/heap/*.c driver/trace/trace.c \
    driver/base/fatal.c driver/base/text.c driver/base/progress.c -lm -o "$TMP/any_log"
run "$TMP/any_log"
check "any log at all gives parts that add up, and a bounded map" exited 0

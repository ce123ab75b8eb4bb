#!/bin/sh
# mdriver stats, on traces small enough to work out by hand.
. tests/lib.sh

TRACE=$TMP/t.rep
# stats_of LINE...
stats_of() {
    printf '%s\n' "$@" >"$TRACE"
    run "$MDRIVER" stats "$TRACE"
}
# stats_by STATEMENTS: the same, for the trace that awk prints.
stats_by() { stats_of "$(awk "BEGIN { $1 }")"; }
has() { grep -Fq -- "$1" "$OUT"; }

stats_of '# live: 24 48 148 124 224 248 224 24' \
    'a 0 24' 'a 1 24' 'a 2 100' 'f 0' 'r 2 200' 'a 0 24' 'f 0' 'f 2'
cat >"$TMP/wanted" <<END
$TRACE: 8 operations (4 malloc, 3 free, 1 realloc)

Sizes      3 different, from 24 to 200 bytes. The median is 24.
                      exact size          requests  of the peak
                              24           3   60%          19%
                             100           1   20%           0%
                             200           1   20%          81%
Lifetimes  Half of the freed blocks go within 3 operations, and 90% within 5.
           Never freed: 1 of 4 blocks, with 24 bytes.
Freeing    The order is LIFO: 33% as allocated, 67% in reverse, 0% scattered.
           67% of frees take the newest live block, and 33% the oldest.
Realloc    1 resize of 1 block, at most 1 of one: 100% larger, 0% smaller.
           The commonest growth is by a step of 100 bytes (100%).
           The median step is 100 bytes, and the median factor x2.00.
Peak       248 bytes in 3 blocks, at line 7, 75% of the way through.
           A header of 8 bytes on each would add 10%.
     peak |    ### |
          |  . ### |
          |  ##### |
        0 |.######.|
           live bytes, from the first operation to the last
END
check "a trace with a reused id, a realloc and a block never freed" cmp -s "$OUT" "$TMP/wanted"

run "$MDRIVER" stats --json -f "$TRACE"
while read -r members; do
    check "JSON has $members" has "$members"
done <<'END'
{"format": 1, "traces": [{"name": "t.rep", "ops": 8, "mallocs": 4, "frees": 3, "reallocs": 1,
"sizes": {"count": 5, "min": 24, "median": 24, "p90": 200, "max": 200, "commonest": 24, "commonest_count": 3, "bins": [0, 0, 0, 0, 0, 3, 0, 1, 1]}
"leading_sizes": [{"size": 24, "requests": 3, "peak_bytes": 48}, {"size": 100, "requests": 1, "peak_bytes": 0},
"blocks": 4, "lifetimes": {"count": 3, "min": 1, "median": 3, "p90": 5, "max": 5,
"unfreed_blocks": 1, "unfreed_bytes": 24, "order": "LIFO", "freed": {"newest": 2, "oldest": 1,
"growth_factors": {"count": 1, "min": 2,
"peak_payload": 248, "peak_op": 6, "peak_line": 7, "peak_blocks": 3, "peak_bins": [0, 0, 0, 0, 0, 48, 0, 0, 200]
"live": [24, 48, 148, 124, 224, 248, 224, 24]
END
check "every JSON member is described" [ -z "$(grep -o '"[a-z_0-9]*":' "$OUT" | tr -d '":' | extract p |
    while read -r member; do grep -q "\`$member\`" docs/json.md || echo "$member"; done)" ]

HUNDRED='for (i = 0; i < 100; i++) print "a", i, 8;'
stats_by "$HUNDRED"' for (i = 99; i >= 0; i--) print "f", i'
check "a stack" gave 0 'LIFO: 0% as allocated, 100% in reverse' 'within 99 operations, and 90% within 179\.' \
    'Every request is for 8 bytes' 'No block is left' 'would add 100%'
stats_by "$HUNDRED"' for (i = 0; i < 100; i++) print "f", i'
check "a queue" gave 0 'FIFO: 99% as allocated, 1% in reverse' 'within 100 operations, and 90% within 100\.'
stats_by "$HUNDRED"' for (i = 10; i < 90; i += 4) print "f", i'
check "a queue among survivors" gave 0 'FIFO: 95% as allocated, 0% in reverse, 5% scattered' ' 0% the oldest'
stats_by "$HUNDRED"' for (i = 89; i >= 10; i -= 4) print "f", i'
check "a stack among survivors" gave 0 'LIFO: 0% as allocated, 95% in reverse, 5% scattered'
stats_by "$HUNDRED"' for (i = 10; i < 90; i += 5) print "f", i'
check "longer strides are scattered" gave 0 'is scattered: .* 100% scattered' 'Never freed: 84 of 100 blocks, with 672 bytes'
stats_of 'a 0 8' 'a 1 8' 'r 0 16' 'f 0' 'f 1'
check "a resized block keeps its age" gave 0 'is mixed: 50% as allocated' 'within 3 operations, and 90% within 3\.'

stats_by 'print "a 0 5000"; for (i = 1; i <= 40; i++) print "r 0", 5000 + 7 * i'
check "growth by a step" gave 0 '40 resizes of 1 block' 'step of 7 bytes \(100%\)' 'factor x1\.00'
stats_of 'a 0 16' 'r 0 24' 'r 0 36' 'r 0 54' 'r 0 55' 'a 1 9' 'r 1 9' 'r 1 3' 'r 1 2' 'r 1 1'
check "growth by a factor" gave 0 'factor, x1\.50 \(75%\)' '8 resizes of 2 blocks, at most 4 of one: 50% larger, 38% smaller'
stats_by 'print "a 0 9000"; for (i = 1; i <= 40; i++) print "r 0", 9000 + i * i'
check "growth by neither" gave 0 'No one step or factor is common' 'median step is 39 bytes'

stats_by 'for (i = 0; i < 60; i++) print "a", i, 1 + i % 20; print "a 60 5000000000"'
check "a rare size that fills the peak is listed, though no heap would hold it" \
    gave 0 ' 5,000,000,000 +1 +2% +99%$' '^ +5 +3 +5% ' '^ +0 to 16 +48 +79% ' '^ +17 to 64 +12 +20% '
check "... and the sixth commonest is not" not printed '^ +6 +3 '

stats_of 'a 0 0' 'f 0' 'f -1' 'r 1 10' 'r 1 0' 'a 1 0' 'r 1 6'
check "zero sizes and NULL make no blocks" gave 0 '^ +0 +3 +60% +0%$' 'within 1 operation,' \
    'Never freed: 1 of 2 blocks, with 6 bytes' 'No block is resized' '10 bytes in 1 block, at line 4,'
stats_of 'f -1'
check "a trace that asks for nothing" gave 0 'Nothing is requested' 'Nothing is freed' 'No bytes are ever live'
stats_of '# nothing'
check "an empty trace is refused as in a run" gave 2 't\.rep:1: the trace has no operations'
stats_of 'a 0 1' 'f 0' 'f 0'
check "... and so is a bad one" gave 2 't\.rep:3: double free'

for header in '1 2' '20000 1 2 1' '1 1 2 0' '1 1 2 40'; do
    stats_of "$header" 'a 0 40' 'f 0'
    check "the header $header is read" gave 0 ': 2 operations' '40 bytes in 1 block, at line 2,'
done

run "$MDRIVER" stats short1-bal.rep "$TRACE"
check "traces are found by name, and several end with a table" \
    gave 0 'short1-bal\.rep: 14 operations' '^t\.rep +2 +40 +40 100% +1  LIFO +-$'
run "$MDRIVER" stats
check "with no trace, the suite has a line for each" gave 0 '^jq\.rep +35,368 +703,705 ' 'For more on one'
check "... and no more" not printed '^Sizes'
run "$MDRIVER" stats -t "$TMP"
check "a folder's only trace is shown in full" gave 0 't\.rep: 2 operations'
run "$MDRIVER" stats "$TRACE" --html "$TRACE"
check "the page does not replace a trace" gave 2 't\.rep'
check "... which is still there" grep -q '^a 0 40$' "$TRACE"

if [ -d "$COURSE_TRACES/classic" ]; then
    run "$MDRIVER" stats -t "$COURSE_TRACES/classic"
    check "the classic traces show their patterns" \
        gave 0 '^binary-bal.* FIFO ' '^random-bal.* scattered ' '^realloc-bal.* \+128$'
else
    skip "the classic traces" "no $COURSE_TRACES"
fi

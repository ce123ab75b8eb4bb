#!/bin/sh
# Where the time went: the traces, the lines and the evidence.
. tests/lib.sh
. tests/faults/plant.sh

FAULTY=tests/faults/lists.c
explain() { run "$MDRIVER" -V --bits "$NATIVE_BITS" --course "$TMP/steps.course" --allocator "$FAULTY" "$@"; }
echo 'speed = counted' >"$TMP/steps.course"

# 1,000 holes that are all a little too small for the 1,000 requests that follow.
awk 'BEGIN {
    for (i = 0; i < 2000; i++) print "a", i, 64
    for (i = 0; i < 2000; i += 2) print "f", i
    for (i = 0; i < 1000; i++) print "a", 2000 + i, 88
}' >"$TMP/holes.rep"
# One block, with nothing after it, grows 100 times: 10,000 + 20,000 + ... bytes are copied.
awk 'BEGIN { print "a 0 10000"; for (i = 2; i <= 101; i++) print "r 0", 10000 * i }' >"$TMP/grows.rep"
ops brief 'a 0 8' 'f 0'

explain -f "$TRACE" -f "$TMP/holes.rep"
check "the dearest trace comes first" [ "$(extract '/^share  steps/{n;s/.* //p;}' "$OUT")" = holes.rep ]
check "a search is measured for each call" printed ' visits 330 blocks for each malloc on holes.rep'
check "and its growth is noticed" printed '^The cost of malloc grows with the number of live blocks'
if have addr2line; then
    check "the search is named, though it is inlined" printed '^find visits'
    check "with its hottest line" printed '^ +[3-9][0-9]%  lists.c:8[34] in find: '
else
    skip "the hottest lines" "addr2line is not installed"
fi

explain -f "$TMP/grows.rep" --heap 100M
check "realloc's copies are added up" printed '^realloc copies 5[01] MB on grows.rep; 100% of those calls could have grown'
check "a longer copy is no growth with live blocks" not printed 'grows with'

awk 'BEGIN { for (i = 0; i < 3000; i++) print "a", i, 24 }' >"$TMP/even.rep"
explain -f "$TMP/even.rep"
check "a steady cost is not blamed on a search" printed '^malloc takes .* with no long search'
check "nor said to grow" not printed 'grows with'

run "$MDRIVER" -V --json --allocator "$FAULTY" -f "$TMP/holes.rep"
check "-V explains a timed score too, and adds no steps to it" gave 0 '"evidence": "[a-z ]* visits' '"steps_per_op": null'
run "$MDRIVER" --allocator "$FAULTY" -f "$TMP/holes.rep" --html "$TMP/page.html"
check "the page has the evidence" grep -q 'visits [0-9]* blocks' "$TMP/page.html"

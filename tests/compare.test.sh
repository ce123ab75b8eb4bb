#!/bin/sh
# mdriver compare, and --baseline. Nothing here depends on how fast anything ran.
. tests/lib.sh
. tests/faults/plant.sh

plant_in_free "=crash" '*(volatile int *)8 = 1;'
ops churn 'a 0 40000' 'a 1 100' 'f 0' 'a 2 40000'
compare() { run "$MDRIVER" compare --heap 64K -f "$TRACE" -f traces/short1-bal.rep "$@"; }

compare -v mm.c explicit-lifo bump libc "$FAULTY"
check "it exits 0 whatever the allocators did" gave 0 '^rank +allocator +util +Kops +vs libc'
check "the ceiling has a row" printed '^ +ceiling +(99\.[0-9]|100\.0)%'
check "the densest is on the frontier" printed '^ +[12][ =] \* mm\.c +[0-9.]+% +[0-9]+ +[0-9.]+x '
check "a peer has no utilization and no index" printed '^ +libc +- +[0-9]+ +1\.00x .* - +-$'
check "out of memory keeps its row" printed '^ +bump +failed 1 of 2: out of memory on churn.rep:4'
check "so does a crash" printed 'crash.c +failed 2 of 2: crash on churn.rep:3'
check "-v adds the matrix" gave 0 '^Utilization, %' '^bump +failed +[0-9.]+$' '^Speed relative to libc'
check "a pipe gets no colour" not printed "$(printf '\033')"

compare --json mm.c explicit-lifo libc
cp "$OUT" "$TMP/before.json"
check "--json lists each result" gave 0 '^\{"format": 1, "results": \[\{"format": 1, "allocator": "mm.c"' \
    '"allocator": "libc", [^{]*"util": null' '"frontier": true'
run sh -c 'cd "$1" && "$2" compare --csv -f "$3" =crash.c libc' sh "$TMP" "$MDRIVER" "$TRACE"
check "--csv has a row each, and no formulas" gave 0 '^allocator,rank,valid,' '^libc,,true,' "^'=crash.c,,false,"

compare --baseline "$TMP/before.json" mm.c segregated
check "--baseline says what changed" gave 0 '^  mm.c: utilization unchanged' '^  segregated: not in the baseline' \
    '^  libc: only in the baseline'
run "$MDRIVER" --json --allocator explicit-lifo -f "$TRACE"
cp "$OUT" "$TMP/one.json"
run "$MDRIVER" -f "$TRACE" --baseline "$TMP/one.json"
check "for a single run too" gave 0 'mm.c: utilization [0-9.]+% -> [0-9.]+% \(\+' '^      churn.rep: utilization'
run "$MDRIVER" -f traces/short1-bal.rep --baseline "$TMP/one.json"
check "other traces are not compared" gave 0 'cannot be compared'
run "$MDRIVER" --heap 64K -f "$TRACE" --baseline tests/saved/format-1.json
check "a result saved in format 1 opens" gave 0 'mm.c: utilization 50.00% -> '

bad_baseline() { printf '%s' "$2" >"$TMP/bad.json" && compare --baseline "$TMP/bad.json" libc && check "a baseline with $1" gave 2 "bad.json:$3"; }
bad_baseline "a syntax error" "$(printf '{"format": 1,\n "results": [oops]}')" '2: not JSON'
bad_baseline "a later format" '{"format": 2}' '1: .*newer mdriver'
bad_baseline "no result" '{"format": 1}' '1: not a result'

# installed LIBRARY: whether the loader finds it, for a program as wide as the driver.
installed() {
    try_compile "-m$NATIVE_BITS" "$TMP/plain.c" -o "$TMP/plain" 2>/dev/null || compile "$TMP/plain.c" -o "$TMP/plain"
    LD_PRELOAD=$1 "$TMP/plain" 2>/dev/null | grep -q "${1%.so*}"
}
cat >"$TMP/plain.c" <<'END'
#include <stdio.h>
int main(void)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    for (int c; (c = getc(maps)) != EOF;)
        putchar(c);
}
END
for library in libmimalloc.so libjemalloc.so.2 libtcmalloc_minimal.so.4; do
    peer=$(echo "$library" | extract 's/^lib\([a-z]*\).*/\1/p')
    compare "$peer"
    if installed "$library"; then
        check "$peer is timed" gave 0 "$peer +- +[0-9]+ "
    else
        check "$peer's package is named" gave 0 "$peer: not installed .*lib$peer"
    fi
done

# replays_beside PEER: how many replays an allocator gets whose samples all take equally long.
replays_beside() {
    : >"$TMP/$1.log"
    run env REPLAY_LOG="$TMP/$1.log" "$MDRIVER" compare --trust -f "$TMP/trees.rep" tests/faults/clockwork.c "$1"
    wc -c <"$TMP/$1.log"
}
run "$MDRIVER" gen trees --ops 3000 -o "$TMP/trees.rep"
more=$(($(replays_beside mimalloc) - $(replays_beside libc)))
if ! installed libmimalloc.so; then
    check "a peer that is missing lengthens no turn" [ "$more" -eq 0 ]
else
    check "beside a library, everyone settles for 40 replays and not 6, in all 4 epochs" [ "$more" -eq $((4 * (40 - 6))) ]
fi

# The driver times the peers, and each source file has a runner of its own.
loop_is_aligned() { nm "$1" | grep -q '00 t replay$'; }
if have nm; then
    MDRIVER_CACHE=$TMP/loops run "$MDRIVER" compare -f traces/short1-bal.rep bump tree hybrid
    for program in "$MDRIVER" "$TMP"/loops/built-*[!o]; do
        check "the timed loop's place does not depend on the code before it" loop_is_aligned "$program"
    done
else
    skip "the timed loop's place" "nm is not installed"
fi

#!/bin/sh
# mdriver gen, and the synthetic traces that it made.
. tests/lib.sh

run "$MDRIVER" gen mistyped -o "$TMP/never.rep"
check "a mistyped pattern lists the choices" gave 2 'unknown pattern "mistyped"' 'coalesce, pairs'
check "and writes nothing" not test -e "$TMP/never.rep"
patterns=$(extract 's/,//g; s/.*choices are: //p' "$ERR")

# sound FILE OPS: frees all but an odd block out, and leaves most of the default heap to spare.
sound() {
    is_classic_trace "$1" "$2" && [ "$(sed 1q "$1")" -lt $((5 << 20)) ] &&
        [ $(($(grep -c '^a' "$1") - $(grep -c '^f' "$1"))) -le $(($2 % 2)) ]
}

sizes() { awk '$1 == "a" { print $3 }' "$1" | sort -nu; }

every_length_is_sound() {
    for ops in 1 2 3 101 1000 60000; do
        "$MDRIVER" gen "$1" --seed "$ops" --ops "$ops" -o "$TMP/any.rep" &&
            sound "$TMP/any.rep" "$ops" || return 1
    done
}

run "$MDRIVER" gen --help
for pattern in $patterns; do
    usual=$TMP/$pattern.rep
    "$MDRIVER" gen "$pattern" -o "$usual"
    "$MDRIVER" gen "$pattern" --seed 2 -o "$TMP/other.rep"
    [ "$pattern" = many-blocks ] ||
        check "$pattern: the shipped file is what gen writes" cmp -s "traces/$pattern.rep" "$usual"
    check "$pattern: it is sound" sound "$usual" "$(sed -n 3p "$usual")"
    check "$pattern: a new seed changes the sizes" \
        test "$(sizes "$usual")" != "$(sizes "$TMP/other.rep")"
    check "$pattern: --ops is exact" every_length_is_sound "$pattern"
    check "$pattern: --help names it" printed " ${pattern}[ ,]"
done

most_live() { awk '$1 == "a" && ++live > most { most = live } $1 == "f" { live-- } END { print most }' "$1"; }
check 'many-blocks has 100,000 blocks live at once' test "$(most_live "$TMP/many-blocks.rep")" -ge 100000

for trace in traces/*.rep; do
    check "traces/README.md describes $trace" grep -Fq "\`${trace#traces/}\`" traces/README.md
done

run "$MDRIVER" gen -o "$TMP/never.rep"
check "no pattern lists the choices" gave 2 'one pattern' 'trees'
run "$MDRIVER" gen trees
check "-o is required" gave 2 'needs -o'
for ops in 0 50000001; do
    run "$MDRIVER" gen trees --ops $ops -o "$TMP/never.rep"
    check "--ops $ops is refused" gave 2 'from 1 to 50,000,000'
done
run "$MDRIVER" gen trees -o "$TMP/absent/x.rep"
check "an unwritable path is named" gave 2 'cannot write .*absent/x.rep'

if can_run -m32; then
    compile -m32 -D_GNU_SOURCE tests/gen/write_pattern.c driver/gen/*.c driver/trace/trace_write.c \
        driver/base/fatal.c driver/base/text.c driver/base/progress.c -o "$TMP/write32" -lm
    for pattern in $patterns; do
        run "$TMP/write32" "$pattern"
        check "$pattern: the same bytes at 32 bits" cmp -s "$OUT" "$TMP/$pattern.rep"
    done
else
    skip "gen at 32 bits" "the compiler cannot build 32-bit programs"
fi

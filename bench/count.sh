#!/bin/sh
# How well counted speed follows the clock, over the variants and any source files in $SUBMISSIONS.
set -u
: "${COURSE_TRACES:=../shared/traces}"
TMP=$(mktemp -d) || exit 2
trap 'rm -rf "$TMP"' EXIT
trap 'exit 130' INT TERM

set -- mm.c variants/*.c
[ -z "${SUBMISSIONS:-}" ] || set -- "$@" "$SUBMISSIONS"/*.c
[ ! -d "$COURSE_TRACES/classic" ] || set -- "$@" -t "$COURSE_TRACES/classic"
./mdriver compare --count --csv -v "$@" >"$TMP/traces.csv" || exit 2

echo "Counted speed"
# Both speeds are geometric means over the traces. The error is what remains after one common scale.
awk -F , '
    function ranks(values, ranked,    a, b) {
        for (a in values) for (b in values) ranked[a] += (values[b] < values[a]) + (values[b] == values[a]) / 2
    }
    function median(values,    ranked, a, middle, sum, found) {
        ranks(values, ranked)
        for (a in values) if ((middle = ranked[a] - count / 2) <= 0.5 && middle >= -0.5) { sum += values[a]; found++ }
        return sum / found
    }
    function target(what, value, relation, bound, met) {
        printf "%-62s %8.2f  %s %-4s %s\n", what, value, relation, bound, met ? "met" : "MISSED"
        missed += !met
    }
    NR > 1 && !($3 == "true" && $NF + 0 > 0) { left_out[$1] }
    NR > 1 && $3 == "true" && $NF + 0 > 0 { traces[$1]++; timed[$1] += log(1 / $7); counted[$1] += log($NF / $4) }
    END {
        for (a in left_out) { delete timed[a]; delete counted[a] }
        for (a in timed) { count++; timed[a] /= traces[a]; counted[a] /= traces[a]; gap[a] = timed[a] - counted[a] }
        if (count < 3) exit 2
        ranks(timed, by_time)
        ranks(counted, by_count)
        scale = median(gap)
        for (a in timed) {
            squares += (by_time[a] - by_count[a]) ^ 2
            error[a] = gap[a] > scale ? gap[a] - scale : scale - gap[a]
        }
        correlation = 1 - 6 * squares / (count * (count ^ 2 - 1))
        target("rank correlation with the clock, over " count " allocators", correlation, "at least", 0.95, correlation >= 0.95)
        target("median error, as a factor", exp(median(error)), "under", 1.3, exp(median(error)) < 1.3)
        printf "a step takes %.2f ns here\n", exp(scale) * 1e6
        exit missed > 0
    }' "$TMP/traces.csv"

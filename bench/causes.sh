#!/bin/sh
# How often the first report of a default run names the cause of a one-line bug.
#   bench/causes.sh [NAME...]                the bugs of bench/causes/bugs.tsv, or those named
#   bench/causes.sh --plant DIR [NAME...]    only writes DIR/NAME.c and DIR/answers.tsv
# CAUSES names another folder of allocators, with a bugs.tsv of its own.
set -u
: "${CAUSES:=bench/causes}" "${MDRIVER:=./mdriver}"

# plant DIR [NAME...]
plant() {
    folder=$1
    shift
    mkdir -p "$folder" &&
        FROM=$CAUSES TO=$folder NAMES=$* awk -f bench/causes/plant.awk "$CAUSES/bugs.tsv" >"$folder/answers.tsv"
}

if [ "${1:-}" = --plant ]; then
    [ $# -ge 2 ] || { echo "usage: $0 --plant DIR [NAME...]" >&2 && exit 2; }
    shift
    plant "$@"
    exit
fi

TMP=$(mktemp -d) || exit 2
trap 'rm -rf "$TMP"' EXIT
trap 'exit 130' INT TERM
export MDRIVER_CACHE="$TMP/cache"
plant "$TMP" "$@" || exit 2

# judge FILE STATUS: a default run, which must end so. Prints its seconds.
judge() {
    start=$(date +%s.%N)
    "$MDRIVER" --json --allocator "$1" >"$TMP/result" 2>"$TMP/log" </dev/null
    status=$?
    echo "$start $(date +%s.%N)" | awk '{ print $2 - $1 }'
    [ "$status" -eq "$2" ] && grep -q '"traces": \[{' "$TMP/result" && return
    echo "${1##*/} should run its traces and exit with $2; the status was $status" >&2
    cat "$TMP/log" >&2
    return 1
}

# The suspects of the last run's first failing trace, as FUNCTION:LINE with spaces between.
# Quotes inside JSON strings are escaped, so a message cannot be mistaken for a member.
suspects() {
    awk 'function member(object, name) {
        if (!match(object, "\"" name "\": \"[^\"]*")) return ""
        return substr(object, RSTART + length(name) + 5, RLENGTH - length(name) - 5)
    } {
        sub(/.*"traces": \[/, "")
        if (!match($0, /"cause": /)) exit
        $0 = substr($0, RSTART + RLENGTH)
        if (/^null/ || !match($0, /"suspects": \[[^]]*/)) exit
        count = split(substr($0, RSTART, RLENGTH), objects, "}") - 1
        for (i = 1; i <= count && i <= 3; i++) {
            line = member(objects[i], "source")
            sub(/.*:/, "", line)
            printf "%s%s:%s", (i > 1 ? " " : ""), member(objects[i], "function"), line
        }
    }' "$TMP/result"
}

while read -r name _; do
    sound=${name%%-*}
    [ -e "$TMP/$sound.seconds" ] || judge "$CAUSES/$sound.c" 0 >"$TMP/$sound.seconds" || exit 2
    seconds=$(judge "$TMP/$name.c" 1) || exit 2
    printf '%s\t%s\t%s\n' "$seconds" "$(cat "$TMP/$sound.seconds")" "$(suspects)"
done <"$TMP/answers.tsv" >"$TMP/found"

paste "$TMP/answers.tsv" "$TMP/found" | awk -F '\t' '
    function target(what, value, bound, limit,    met) {
        met = bound == "least" ? value >= limit : value <= limit
        printf "%-62s %8.2f  at %s %-4s %s\n", what, value, bound, limit, met ? "met" : "MISSED"
        if (!met) missed = 1
    }
    function among(item, list) { return index("," list ",", "," item ",") > 0 }
    {
        in_function = near = 0
        for (i = split($8, suspects, " "); i > 0; i--) {
            split(suspects[i], part, ":")
            if (among(part[1], $2)) in_function = 1
            if ($5 == "macro" ? among(part[2], $3) : part[2] != "" && (part[2] - $3) ^ 2 <= 9) near = 1
        }
        functions += in_function
        lines += near
        if (!in_function || !near)
            misses = misses sprintf("    %-32s %-8s %s; suspects: %s\n", $1, in_function ? "line" : "function",
                $5 == "macro" ? "a macro" : $2 ":" $3, $8 == "" ? "none" : $8)
        added = $6 - $7
        total += added
        if (NR == 1 || added > most) { most = added; slowest = $1 }
    }
    END {
        print "Causes of " NR " planted bugs"
        target("three suspects include the buggy function, percent", 100 * functions / NR, "least", 85)
        target("three suspects include a line within three, percent", 100 * lines / NR, "least", 65)
        target("seconds that a bug adds to its allocator\047s run, mean", total / NR, "most", 3)
        printf "    the most is %.2f, for %s\n", most, slowest
        if (misses != "") printf "Missed\n%s", misses
        exit missed
    }'

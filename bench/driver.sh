#!/bin/sh
# What the driver costs, and how steady its scores are.
set -u
: "${COURSE_TRACES:=../shared/traces}"
TMP=$(mktemp -d) || exit 2
busy=
trap '[ -z "$busy" ] || kill "$busy"; rm -rf "$TMP"' EXIT
trap 'exit 130' INT TERM
missed=0

# target WHAT VALUE MOST
target() {
    if awk -v value="$2" -v most="$3" 'BEGIN { exit !(value != "" && value <= most) }'; then
        verdict=met
    else
        verdict=MISSED missed=1
    fi
    printf '%-62s %8.2f  at most %-4s %s\n' "$1" "$2" "$3" "$verdict"
}

# seconds RUNS COMMAND...: the wall time of the quickest run.
seconds() {
    runs=$1
    shift
    for _ in $(seq "$runs"); do
        start=$(date +%s.%N)
        "$@" >/dev/null || exit 2
        echo "$start $(date +%s.%N)"
    done | awk '{ if (NR == 1 || $2 - $1 < best) best = $2 - $1 } END { print best }'
}

index_range() {
    for _ in $(seq 10); do ./mdriver --json; done | sed 's/.*"relative_index": \([^,]*\),.*/\1/' |
        sort -n | awk 'NR == 1 { low = $1 } END { print $1 - low }'
}

echo "The driver"
target "./mdriver -V, seconds" "$(seconds 3 ./mdriver -V)" 3
if [ -d "$COURSE_TRACES/classic" ]; then
    target "./mdriver -V on the classic 11, seconds" "$(seconds 3 ./mdriver -V -t "$COURSE_TRACES/classic")" 1.2
fi

./mdriver gen random --ops 1000000 -o "$TMP/1M.rep" && ./mdriver gen random --ops 10000000 -o "$TMP/10M.rep"
short=$(seconds 3 ./mdriver -V -f "$TMP/1M.rep")
long=$(seconds 1 ./mdriver -V -f "$TMP/10M.rep")
target "time for 10 million operations over time for 1 million" "$(echo "$long $short" | awk '{ print $1 / $2 }')" 15
if env time -f %M -o "$TMP/kilobytes" ./mdriver -V -f "$TMP/10M.rep" >/dev/null 2>&1; then
    target "peak resident bytes for each of 10 million operations" "$(awk '{ print $1 * 1024 / 1e7 }' "$TMP/kilobytes")" 64
else
    echo "memory is not measured: GNU time is not installed"
fi

target "range of the relative index over ten runs" "$(index_range)" 1
sh -c 'while :; do :; done' &
busy=$!
target "the same, with another core busy" "$(index_range)" 1
kill "$busy" && busy=

target "mdriver compare with an empty cache, seconds" "$(MDRIVER_CACHE=$TMP/cache seconds 1 ./mdriver compare)" 60
exit "$missed"

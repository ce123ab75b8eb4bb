#!/bin/sh
# Runs the suites named, or every tests/*.test.sh, two at a time, and adds up their results.
set -u
cd "$(dirname "$0")/.." || exit 2
[ $# -gt 0 ] || set -- tests/*.test.sh

logs=$(mktemp -d) || exit 2
trap 'rm -rf "$logs"' EXIT
trap 'exit 130' INT TERM
export MDRIVER_CACHE="$logs/cache"
# The suites run make themselves, and must not inherit the settings of the one that called them.
unset MAKEFLAGS MAKELEVEL MFLAGS BITS BUILD DRIVER DEBUG MM WARNINGS PREFIX DESTDIR HANDOUT COURSE TRACES TEAM VERSION

worker() {
    for suite; do
        name=$(basename "$suite" .test.sh)
        mkdir "$logs/$name.taken" 2>/dev/null || continue
        log=$logs/$name.log
        sh "$suite" >"$log" 2>&1 || echo "FAIL $name: the suite stopped with status $?" >>"$log"
        grep -aEq '^(ok|skip|FAIL) ' "$log" || echo "FAIL $name: the suite made no check" >>"$log"
        # Such as the shell's complaint about a command that was to make a check.
        grep -aq '^FAIL ' "$log" || ! grep -aEvq '^(ok|skip) ' "$log" ||
            echo "FAIL $name: the suite printed something besides its checks" >>"$log"
        printf '%s: %s ok\n' "$name" "$(grep -ac '^ok ' "$log")"
        grep -av '^ok ' "$log"
    done
}
worker "$@" &
worker "$@"
wait

count() { cat "$logs"/*.log | grep -ac "^$1 "; }
failed=$(count FAIL)
[ "$(count skip)" -eq 0 ] || echo "$(count skip) skipped, as listed above"
echo "$(count ok) passed, $failed failed"
[ "$failed" -eq 0 ] && [ "$(count ok)" -gt 0 ]

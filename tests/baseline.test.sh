#!/bin/sh
# --baseline's verdicts, and compare's tables, on saved results whose figures are known.
. tests/lib.sh

cat >"$TMP/render.c" <<'END'
#include <stdlib.h>

#include "driver/report/comparison.h"
#include "driver/report/json.h"

/* Nothing here writes JSON. */
void report_json_members(json_writer *json, const result *r) { (void)json, (void)r, abort(); }

int main(int argc, char **argv)
{
    saved_results first = saved_results_load(argv[1]), last = saved_results_load(argv[argc - 1]);
    if (argc > 2) {
        report_changes(stdout, "before", first.results, first.count, last.results, last.count);
    } else {
        report_comparison(stdout, last.results, last.count);
        report_matrix(stdout, last.results, last.count);
        report_csv(stdout, last.results, last.count, false);
        report_csv(stdout, last.results, last.count, true);
    }
    return 0;
}
END
compile -O0 -D_GNU_SOURCE "$TMP/render.c" driver/report/changes.c driver/report/comparison.c \
    driver/report/csv.c driver/report/saved.c driver/report/quote.c driver/report/rubric_json.c \
    driver/result/*.c driver/heap/map.c driver/heap/reduce.c driver/trace/trace.c \
    driver/base/*.c -lm -o "$TMP/render"

# saved RATIO UNCERTAINTY SECS-ON-A SECS-ON-B: a result on two traces that take libc a second each.
saved() {
    printf '{"format": 1, "allocator": "mine", "valid": true, "util": 0.8, "perf_index": 88,
        "speed_ratio": %s, "speed_uncertainty": %s, "traces": [
        {"name": "a.rep", "valid": true, "util": 0.8, "secs": %s, "libc_secs": 1},
        {"name": "b.rep", "valid": true, "util": 0.8, "secs": %s, "libc_secs": 1}]}' "$@"
}

# change BEFORE NOW: each is the four words of a saved result.
# shellcheck disable=SC2086
change() {
    saved $1 >"$TMP/before.json"
    saved $2 >"$TMP/now.json"
    run "$TMP/render" "$TMP/before.json" "$TMP/now.json"
}

change '1 0.01 1 1' '1.01 0.01 1 0.98'
check "speeds are the same when the noise is small enough to show it" gave 0 'speed the same, within the noise'
check "a figure that is missing is left out" not printed 'nan|inf|relative'
change '1 0.47 1 1' '1.4 0.47 1 0.51'
check "under heavy noise they are too noisy to tell" gave 0 'speed too noisy to tell: 1x -> 1.4x libc, \+/-67%'
check "... and a trace within that noise is not listed" not printed 'b.rep'
change '1 0.47 1 1' '1.8 0.47 2 0.154'
check "a large gain on one trace shows through it" gave 0 'overall speed too noisy' \
    '^ +b.rep: speed 1x -> 6.49x libc \(\+549%\)$'
change '1 0.01 1 1' '1 0.01 2 0.5'
check "a gain and a loss that cancel are not the same" gave 0 'speed changed on 2 traces' 'a.rep: speed .*-50%'
change '1 0.01 1 1' '1.2 0.01 0.83 0.83'
check "a change beyond the noise is given" gave 0 'speed 1x -> 1.2x libc \(\+20%\)'
change '1 null 1 1' '1 0.01 1 1'
check "an unknown noise is not taken for none" gave 0 'too noisy to tell: 1x -> 1x libc;'
for ratio in null 0 -1; do
    change "$ratio 0 0 null" '1 0.01 1 1'
    check "a speed of $ratio is not measured" gave 0 'speed not measured in both'
    check "... and gives no nonsense" not printed 'nan|inf'
done

cat >"$TMP/failures.json" <<'END'
{"format": 1, "results": [
 {"allocator": "unbuilt", "valid": false, "error": {"kind": "build", "message": "No good"}, "traces": []},
 {"allocator": "both", "valid": false, "ceiling": 0.9, "notes": ["One", "Two"],
  "error": {"kind": "rule", "message": "It calls free", "source": "mm.c:7"}, "traces": [
  {"name": "a.rep", "valid": true, "util": 0.5, "weight": 0},
  {"name": "b.rep", "valid": false, "error": {"kind": "crash", "line": 9, "message": "Crashed"}}]}]}
END
run "$TMP/render" "$TMP/failures.json"
check "the table gives a broken rule and a failed trace together" \
    gave 0 'both +It calls free, at mm.c:7; also failed 1 of 2: crash on b.rep:9$' '^Note on both: Two'
check "the traces are named and marked, though the first entry has none" \
    gave 0 'ceiling +90.0%' '0  a.rep \(not scored\)' '^both +50.0 failed'
check "the CSV has the notes, and the rule beside each trace" \
    gave 0 '^both,.*,It calls free,"?One; Two' '^both,a.rep,true,.*,,It calls free'

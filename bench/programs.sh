#!/bin/sh
# Real programs on libmm-preload.so, beside glibc and mimalloc: wall time and peak resident memory.
# Target: with one thread, no slower and no larger than glibc. Fails on a miss beyond the noise
# allowed below, or if any output differs. RUNS=N sets the repeats; names select programs.
set -u
: "${CC:=cc}" "${RUNS:=5}"
TIME_NOISE=1.05
MEMORY_NOISE=1.02
KIB_NOISE=256 # the kernel counts resident pages in batches
chosen=$*
status=0

work=$(mktemp -d) || exit 2
trap 'rm -rf "$work"' EXIT
trap 'exit 130' INT TERM
make -s lib BUILD="$work/build" CC="$CC" >/dev/null || exit 2
for tool in measure churn; do
    $CC -std=c11 -D_GNU_SOURCE -O2 -pthread "bench/programs/$tool.c" -o "$work/$tool" || exit 2
done
mimalloc=libmimalloc.so.2
[ -z "$(env LD_PRELOAD=$mimalloc true 2>&1)" ] || mimalloc=

cat mm.c driver/*/*.c >"$work/sources.c"
awk 'BEGIN { for (i = 0; i < 250000; i++) print i * 7919 % 1000003, "row", i }' >"$work/rows"
awk 'BEGIN { for (i = 0; i < 20000; i++)
    printf "%s{\"id\": %d, \"name\": \"n%d\", \"tags\": [%d, \"t%d\"]}", i ? "," : "[", i, i, i % 7, i % 99
    print "]" }' >"$work/rows.json"

# once NAME LIBRARY COMMAND...
once() {
    log=$work/$1.log output=$work/$1.out
    shift
    "$work/measure" "$log" "$@" >"$output" </dev/null && cmp -s "$output" "$work/glibc.out"
}

# measure NAME THREADS COMMAND...: the allocators take turns.
measure() {
    name=$1 threads=$2
    shift 2
    case " ${chosen:-$name} " in *" $name "*) ;; *) return ;; esac
    if ! "$@" >/dev/null 2>&1 </dev/null; then
        printf '%-15s skipped: it does not run here\n' "$name"
        return
    fi
    rm -f "$work"/*.log
    : >"$work/mimalloc.log"
    for _ in $(seq "$RUNS"); do
        if ! { once glibc "" "$@" && once ours "$work/build/libmm-preload.so" "$@" &&
            { [ -z "$mimalloc" ] || once mimalloc "$mimalloc" "$@"; }; }; then
            printf '%-15s FAILED, or its output differs\n' "$name"
            status=1
            return
        fi
    done
    # Threads that fight over a lock look best when the machine keeps them apart, hence the median.
    rank=$((threads == 1 ? 1 : (RUNS + 1) / 2))
    for log in glibc ours mimalloc; do
        for column in 1 2; do
            cut -d ' ' -f $column "$work/$log.log" | sort -n | sed -n "${rank}p"
        done
    done | xargs | awk -v name="$name" -v threads="$threads" \
        -v slow=$TIME_NOISE -v large=$MEMORY_NOISE -v kib=$KIB_NOISE '{
        printf "%-15s %7d %8.3f %7.1f", name, threads, $1, $2 / 1024
        for (i = 3; i < NF; i += 2)
            printf " %9.2fx %6.2fx", $i / $1, $(i + 1) / $2
        missed = threads == 1 && ($3 > slow * $1 || ($4 > large * $2 && $4 > $2 + kib))
        print missed ? "  MISSED" : ""
        exit missed
    }' || status=1
}

echo "Time and peak memory as multiples of glibc's: the best of $RUNS runs, or the median with threads"
printf '%23s %16s %18s %18s\n' "" glibc libmm-preload "${mimalloc:+mimalloc}"
printf '%-15s %7s %8s %7s %10s %7s %10s %7s\n' program threads seconds MiB time memory \
    "${mimalloc:+time}" "${mimalloc:+memory}"

python=$(python3 -c 'import sys; print(sys.executable)' 2>/dev/null) # past any wrapper script
measure gcc 1 gcc -O2 -S mm.c -o -
measure git 1 git log -p --stat -n 100
measure sqlite3 1 sqlite3 :memory: 'create table t(key, word, n)' '.separator " "' \
    ".import '$work/rows' t" 'create index by_key on t(key)' \
    'select n % 97, length(group_concat(key)) from t group by 1'
measure python 1 env PYTHONMALLOC=malloc "$python" -m json.tool --compact "$work/rows.json"
# shellcheck disable=SC2016
measure perl 1 perl -ane 'push @{$h{$F[0] % 50000}}, "@F"; END { print scalar %h }' "$work/rows"
measure jq 1 jq -c 'group_by(.tags[1]) | map(map(.name) | sort)' "$work/rows.json"
measure clang-format 1 clang-format --style=GNU "$work/sources.c"
measure churn-small 1 "$work/churn" 1 256
measure churn-medium 1 "$work/churn" 1 4096
measure python-threads 4 env PYTHONMALLOC=malloc "$python" -c 'import concurrent.futures as f, json, sys
print(sum(f.ThreadPoolExecutor(4).map(lambda _: len(json.load(open(sys.argv[1]))), range(8))))' \
    "$work/rows.json"
measure sort 4 sort --parallel=4 -S 256M "$work/rows"
measure churn-small 8 "$work/churn" 8 256
measure churn-medium 8 "$work/churn" 8 4096
exit $status

#!/bin/sh
# Programs on libmm-preload.so, beside glibc and mimalloc: wall time and peak resident memory.
# Fails if any output differs, or on a miss of these targets:
#   a real program with one thread   no slower and no larger than on glibc, within the noise below
#   any other                        at most 1.1 times glibc's time
#   the geometric mean of them all   no slower than mimalloc, and no larger than glibc
#   a small malloc and free          at most 40 instructions, with or without threads
# RUNS=N sets the repeats; names select programs.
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
for tool in measure workloads pairs; do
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
    name=$1 threads=$2 strict=$(($2 == 1))
    [ "$3" != "$work/workloads" ] || strict=0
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
    # Threads that get in each other's way look best when the machine keeps them apart.
    rank=$((threads == 1 ? 1 : (RUNS + 1) / 2))
    for log in glibc ours mimalloc; do
        for column in 1 2; do
            cut -d ' ' -f $column "$work/$log.log" | sort -n | sed -n "${rank}p"
        done
    done | xargs | tee -a "$work/figures" | awk -v name="$name" -v threads="$threads" -v strict=$strict \
        -v slow=$TIME_NOISE -v large=$MEMORY_NOISE -v kib=$KIB_NOISE '{
        printf "%-15s %7d %8.3f %7.1f", name, threads, $1, $2 / 1024
        for (i = 3; i < NF; i += 2)
            printf " %9.2fx %6.2fx", $i / $1, $(i + 1) / $2
        missed = strict ? $3 > slow * $1 || ($4 > large * $2 && $4 > $2 + kib) : $3 > 1.1 * $1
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
measure python-threads 4 env PYTHONMALLOC=malloc "$python" -c 'import concurrent.futures as f, json, sys
print(sum(f.ThreadPoolExecutor(4).map(lambda _: len(json.load(open(sys.argv[1]))), range(8))))' \
    "$work/rows.json"
measure sort 4 sort --parallel=4 -S 256M "$work/rows"
while read -r name shape threads largest; do
    measure "$name" "$threads" "$work/workloads" "$shape" "$threads" "$largest"
done <<END
churn-256 churn 1 256
churn-8K churn 2 8192
relay-1K relay 2 1024
handoff-64 handoff 2 64
handoff-1K handoff 4 1024
large-16M large 1 16777216
END
[ -z "$chosen" ] || exit $status

awk '{ for (i = 3; i <= NF; i++) sum[i] += log($i / $(2 - i % 2)) }
END {
    printf "%-40s", "geometric mean"
    for (i = 3; i in sum; i += 2)
        printf " %9.2fx %6.2fx", exp(sum[i] / NR), exp(sum[i + 1] / NR)
    missed = (5 in sum && sum[3] > sum[5]) || sum[4] > 0
    print missed ? "  MISSED" : ""
    exit missed
}' "$work/figures" || status=1

if ! command -v valgrind >/dev/null; then
    echo "Instructions are not counted: valgrind is not installed"
    exit $status
fi
PAIRS=1000000
for threads in 0 1; do
    LD_PRELOAD=$work/build/libmm-preload.so valgrind -q --tool=callgrind --toggle-collect=malloc \
        --toggle-collect=free --callgrind-out-file="$work/counted" "$work/pairs" $threads $PAIRS || exit 2
    awk -v pairs=$PAIRS -v threads=$threads '/^summary:/ {
        printf "Instructions for malloc(64) and free, %s: %.1f%s\n",
            threads ? "in a second thread" : "with one thread", $2 / pairs, ($2 > 40 * pairs ? "  MISSED" : "")
        exit $2 > 40 * pairs
    }' "$work/counted" || status=1
done
exit $status

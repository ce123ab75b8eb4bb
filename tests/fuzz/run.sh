#!/bin/sh
# Fuzzes the driver's parsers under AddressSanitizer and UBSan. Needs clang with libFuzzer.
#   tests/fuzz/run.sh [SECONDS [HARNESS...]]     default: 600 seconds for each harness
# Corpora and findings stay in build/fuzz.
set -eu
cd "$(dirname "$0")/../.."
clang=${CLANG:-clang-19}
seconds=${1:-600}
if [ $# -gt 1 ]; then shift; else set -- trace profile saved gradebook records; fi
work=build/fuzz
checks=address,undefined,float-cast-overflow

make -s CC="$clang" BUILD=$work DRIVER=$work/mdriver \
    CFLAGS="-O1 -fsanitize=$checks,fuzzer-no-link -fno-sanitize-recover=all" >/dev/null

seed() {
    case $1 in
    trace) cp traces/short*.rep "$2" && printf '1\n2\n3\n1\na 0 5\na 1\nf -1\nr 0 0\n' >"$2/lenient" ;;
    profile) cp courses/*.course "$2" ;;
    saved)
        cp tests/saved/*.json "$2"
        $work/mdriver compare --json --heap 64K -f traces/short1-bal.rep mm.c bump libc >"$2/compared"
        ;;
    gradebook)
        printf 'Student,ID,Section,Malloc (7)\n    Points Possible,,,100\n"Doe, J",12,A,\n' >"$2/canvas"
        printf 'Identifier,Full name,Grade,Last modified (grade)\r\nParticipant 3,J,,-\r\n' >"$2/moodle"
        printf 'student,style,extension,late_by\nada,4.5,2 days,2026-11-05 23:59 -05:00\n' >"$2/marks"
        ;;
    records) head -c 1200 /dev/zero >"$2/zeros" ;;
    esac
}

for name; do
    mkdir -p "$work/$name.corpus"
    seed "$name" "$work/$name.corpus"
    "$clang" -std=c11 -D_GNU_SOURCE -O1 -g -I. -fsanitize=$checks,fuzzer -fno-sanitize-recover=all \
        "tests/fuzz/$name.c" $work/obj*/driver/*/*.o $work/obj*/driver/os/*/*.o \
        $work/obj*/runner/*.o $work/obj*/runner/os/*.o $work/obj*/mm.o $work/obj*/memlib.o \
        -Wl,-z,now -lm -o "$work/$name"
    if "$work/$name" -max_total_time="$seconds" -max_len=4096 -timeout=20 \
        -artifact_prefix="$work/$name-" "$work/$name.corpus" >"$work/$name.log" 2>&1; then
        echo "$name: $(tail -n 1 "$work/$name.log")"
    else
        tail -n 40 "$work/$name.log"
        exit 1
    fi
done

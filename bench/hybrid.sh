#!/bin/sh
# mm.c and hybrid beside the system's allocators: the tables of docs/performance.md, with targets.
# hybrid's targets are its accepted figures, so a miss is a regression. Speed and the fresh
# recordings vary from run to run, and their targets leave room for that.
set -u
: "${CC:=cc}" "${COURSE_TRACES:=../shared/traces}"
TMP=$(mktemp -d) || exit 2
trap 'rm -rf "$TMP"' EXIT
trap 'exit 130' INT TERM
: >"$TMP/missed"

# gather SET FILE...: a folder of just these traces.
gather() {
    mkdir "$TMP/$1"
    folder=$TMP/$1
    shift
    cp "$@" "$folder" || exit 2
}

# measure SET RESULT OPTION...
measure() {
    [ -d "$TMP/$1" ] || return 0
    folder=$TMP/$1 result=$TMP/$2.csv
    shift 2
    ./mdriver compare --csv --heap 100M -t "$folder" "$@" >"$result" || exit 2
}

# figure RESULT ALLOCATOR COLUMN
figure() {
    awk -F, -v name="$2" -v column="$3" '
        NR == 1 { for (i = 1; i <= NF; i++) if ($i == column) wanted = i }
        $1 == name { print $wanted }' "$TMP/$1.csv"
}

percent() { figure "$1" "$2" util | awk '{ printf "%.2f", 100 * $1 }'; }

# verdict VALUE LEAST
verdict() {
    if awk -v value="$1" -v least="$2" 'BEGIN { exit !(value != "" && value >= least) }'; then
        echo met
    else
        echo MISSED | tee -a "$TMP/missed"
    fi
}

# space_row TITLE MM HYBRID TARGET
space_row() { echo "| $1 | $2 | $3 | $4: $(verdict "$3" "$4") |"; }

# space TITLE RESULT TARGET
space() {
    [ -f "$TMP/$2.csv" ] || return 0
    space_row "$1" "$(percent "$2" mm.c)" "$(percent "$2" hybrid)" "$3"
}

# speed TITLE RESULT TARGET
speed() {
    [ -f "$TMP/$2.csv" ] || return 0
    row="| $1 |"
    for name in mm.c hybrid $peers empty; do
        row="$row $(figure "$2" "$name" speed_ratio | awk '{ printf "%.2f", $1 }') |"
    done
    fastest=$(for name in libc $peers; do figure "$2" "$name" speed_ratio; done | sort -n | tail -n 1)
    ratio=$(figure "$2" hybrid speed_ratio | awk -v fastest="$fastest" '{ printf "%.2f", $1 / fastest }')
    echo "$row $ratio | $3: $(verdict "$ratio" "$3") |"
}

# model TITLE RESULT util|speed TARGET: a row of mm.c's own targets.
model() {
    [ -f "$TMP/$2.csv" ] || return 0
    case $3 in
    util) value=$(percent "$2" mm.c) ;;
    speed) value=$(figure "$2" mm.c speed_ratio | awk '{ printf "%.2f", $1 }') ;;
    esac
    echo "| $1 | $3 | $value | $4: $(verdict "$value" "$4") |"
}

# build PROGRAM ALLOCATOR [NAME]: as $TMP/NAME, or $TMP/program. CC may hold several words.
# shellcheck disable=SC2086
build() { $CC -O2 -I. "$1" "$2" memlib.c -o "$TMP/${3:-program}" || exit 2; }

# mixed KIND TARGET
mixed() { space_row "Mixed phases, $1" "$("$TMP/phases-mm" "$1")" "$("$TMP/phases-hybrid" "$1")" "$2"; }

pairs() {
    build tests/hybrid/properties.c "$1"
    "$TMP/program" pairs 2>/dev/null
}

peers=
for name in mimalloc tcmalloc jemalloc; do
    if ./mdriver compare --csv -f traces/short1-bal.rep "$name" 2>/dev/null | grep -q "^$name,,true"; then
        peers="$peers $name"
    else
        echo "$name is not installed, and is left out"
    fi
done

if [ -d "$COURSE_TRACES/classic" ]; then
    old=$COURSE_TRACES/classic new=$COURSE_TRACES/cmu16
    gather classic "$old"/[a-r]*-bal.rep
    gather modern "$new"/bdd-* "$new"/cbit-* "$new"/ngram-[gms]* "$new"/syn-array.rep \
        "$new"/syn-mix.rep "$new"/syn-string.rep "$new"/syn-struct.rep
    gather cmu14 "$COURSE_TRACES"/cmu14/*.rep
else
    echo "The course traces are left out: set COURSE_TRACES to a folder with classic, cmu14 and cmu16"
fi
gather recorded traces/clang-format.rep traces/gcc.rep traces/git.rep traces/jq.rep traces/perl.rep \
    traces/python.rep traces/sqlite.rep
mkdir "$TMP/fresh" "$TMP/phases" "$TMP/others" "$TMP/many" "$TMP/json"
CC=$CC sh bench/hybrid/record.sh "$TMP/fresh" "$TMP/json"
rmdir "$TMP/json" 2>/dev/null # empty, if there is no Python
./mdriver gen many-blocks -o "$TMP/many/many-blocks.rep" >/dev/null || exit 2
for seed in $(seq 101 140); do
    ./mdriver gen phases --seed "$seed" -o "$TMP/phases/$seed.rep" >/dev/null || exit 2
done
for pattern in coalesce pairs random powerlaw realloc-grow realloc-shrink trees strings; do
    ./mdriver gen "$pattern" --seed 101 -o "$TMP/others/$pattern.rep" >/dev/null || exit 2
done
echo 'alignment = 16' >"$TMP/aligned.course"

for set in classic modern recorded fresh many json; do
    # shellcheck disable=SC2086
    measure "$set" "$set" mm.c hybrid libc $peers empty
done
measure modern aligned --course "$TMP/aligned.course" mm.c hybrid
./mdriver compare --csv mm.c hybrid >"$TMP/default.csv" || exit 2
for set in cmu14 phases others; do
    measure "$set" "$set" mm.c hybrid
done

printf 'Utilization, %%\n\n| Traces | mm.c | hybrid | Target |\n|---|--:|--:|---|\n'
space 'Classic 11' classic 98
space 'Modern 16' modern 91
space 'Modern 16, 16-byte alignment' aligned 79
space 'CMU 2014' cmu14 90.5
space 'Default suite' default 89
space 'Recorded programs' recorded 91.5
space 'Fresh recordings' fresh 93
space 'Changing phases' phases 88.5
build bench/hybrid/phases.c mm.c phases-mm
build bench/hybrid/phases.c variants/hybrid.c phases-hybrid
mixed culled 81
mixed steady 68.5
mixed drifting 90
space 'Other patterns' others 86.5
space_row 'Alternating pairs' "$(pairs mm.c)" "$(pairs variants/hybrid.c)" 93.5

printf '\nSpeed, as a multiple of libc'\''s\n\n| Traces |'
# shellcheck disable=SC2086
printf ' %s |' mm.c hybrid $peers empty 'hybrid / fastest peer' Target
printf '\n|---|'
for _ in mm.c hybrid $peers empty ratio; do printf -- '--:|'; done
printf -- '---|\n'
speed 'Classic 11' classic 0.95
speed 'Modern 16' modern 0.9
speed 'Recorded programs' recorded 0.6
speed 'Fresh recordings' fresh 0.8
speed 'Many blocks' many 0.6
speed 'JSON round trip' json 0.6

printf '\nmm.c'\''s targets\n\n| Traces | Figure | mm.c | Target |\n|---|---|--:|---|\n'
model 'Classic 11' classic util 96.79
model 'Modern 16' modern util 78.73
model 'Default suite' default util 88.5
model 'Classic 11' classic speed 1.5
model 'Many blocks' many speed 0.1
model 'JSON round trip' json speed 0.6

printf '\nScale\n\n'
build bench/hybrid/scale.c variants/hybrid.c
"$TMP/program" || exit 2
[ ! -s "$TMP/missed" ]

# shellcheck shell=sh
# Each design does what its name says: where it places blocks, what it reads, what it catches.
. tests/lib.sh

for program in tests/designs/probe tests/designs/misuse tests/model/model memlib; do
    compile -DALIGNMENT=8 -c "$program.c" -o "$TMP/${program##*/}.o"
done

# link PROGRAM DESIGN: makes $TMP/PROGRAM. A design is mm, a variant, or a file in $TMP.
link() {
    source=variants/$2.c
    [ "$2" != mm ] || source=mm.c
    [ -f "$source" ] || source=$TMP/$2.c
    [ -f "$TMP/$2.o" ] || compile -Og -g0 -DALIGNMENT=8 -Ivariants -c "$source" -o "$TMP/$2.o"
    rm -f "$TMP/$1"
    compile "$TMP/$1.o" "$TMP/$2.o" "$TMP/memlib.o" -o "$TMP/$1"
}

# answers DESIGN QUESTIONS ANSWERS
answers() {
    link probe "$1"
    # shellcheck disable=SC2086
    run "$TMP/probe" $2
    gave 0 "^$(echo "$3" | sed -E 's/  */ /g; s/(^| )-/\1[^ ]+/g')\$"
}

while read -r design row; do
    case $design in
    '' | '#') ;;
    '?') questions=$row ;;
    *) check "$design answers ${questions%% *} and the rest" answers "$design" "$questions" "$row" ;;
    esac
done <tests/designs/answers.txt

told_apart() {
    awk '$1 == "?" { table++ } table == 1 && NF { $1 = ""; if (seen[$0]++) exit 1 }' \
        tests/designs/answers.txt
}
check 'no design could pass with the answers of another' told_apart

sed 's/FIT_BEST/FIT_FIRST/' variants/implicit-best.c >"$TMP/impostor.c"
check 'a best fit that acts as first fit fails' not answers impostor fit best
check '... because it takes the first hole' gave 0 '^first$'

for design in mm bump explicit-lifo tlsf buddy pool; do
    name="$design stays sound in a heap larger than its offsets reach"
    answers "$design" huge-heap sound
    if printed unmapped; then
        skip "$name" 'a 6 GiB heap cannot be mapped here'
    else
        check "$name" gave 0 '^sound$'
    fi
done

# Prints a digest of the addresses that a design returns for one seed.
places() { link model "$1" && "$TMP/model" 7 12000 8388608 0; }
same_places() { first=$(places "$1") && second=$(places "$2") && [ "$first" = "$second" ]; }
different_places() { first=$(places "$1") && second=$(places "$2") && [ "$first" != "$second" ]; }
check 'explicit-address places blocks as implicit-first does' \
    same_places explicit-address implicit-first
check 'tree places blocks as implicit-best does' same_places tree implicit-best
check 'collected places blocks as tree does' same_places collected tree
check 'first fit and best fit do not' different_places implicit-first implicit-best

link misuse guarded
for call in free realloc; do
    run "$TMP/misuse" "$call" none
    check "guarded lets a correct $call pass" exited 0
    while read -r mistake message; do
        run "$TMP/misuse" "$call" "$mistake"
        check "guarded stops $call: $mistake" gave 3 "$message"
    done <<'END'
foreign outside the heap
misaligned misaligned
interior no block starts there
copied-header no block starts there
overrun past the block's end
underrun header was overwritten
twice already free
twice-merged already free
END
done

# The manual says that the choices of a recipe combine freely.
number=0
while read -r index choices; do
    number=$((number + 1))
    printf '#include "parts/recipe.h"\nstatic const recipe RECIPE = {%s};\n#include "parts/%s"\n' \
        "$choices" "index_$index.h" >"$TMP/mix$number.c"
    link model "mix$number"
    run "$TMP/model" "$number" 9000 1048576 1
    check "index_$index.h works with $choices" exited 0
done <<'END'
implicit .fit = FIT_NEXT, .resize_in_place = 1, .defer_merging = 1
list .fit = FIT_NEXT, .resize_in_place = 1, .no_used_footer = 1, .guard = 1
classes .fit = FIT_GOOD, .address_order = 1, .no_used_footer = 1, .defer_merging = 1
tree .resize_in_place = 1, .no_used_footer = 1, .defer_merging = 1, .guard = 1
bitmaps .resize_in_place = 1, .no_used_footer = 1, .defer_merging = 1, .clear_payloads = 1
END
check 'clear_payloads holds when realloc works in place' answers "mix$number" leftovers zeros

# A bit that stays set in either of tlsf's maps.
while IFS='|' read -r edit message; do
    {
        grep -v index_bitmaps variants/tlsf.c
        sed "s/include \"/&parts\//; $edit" variants/parts/index_bitmaps.h
    } >"$TMP/stale.c"
    rm -f "$TMP/stale.o"
    link model stale
    run "$TMP/model" 1 9000 1048576 1
    check "tlsf's checker sees that $message" gave 1 "$message"
done <<'END'
s/clear_bit(step_map(class . STEPS), class % STEPS) == 0/false/|a step map disagrees
s/clear_bit(OCTAVE_MAP, class . STEPS)//|the octave map disagrees
END

# steps_with HOLES DESIGN: its steps an operation, rounded down, among that many useless holes.
steps_with() {
    awk -v holes="$1" -f tests/designs/holes.awk >"$TMP/holes.rep"
    run "$MDRIVER" --allocator "$2" --count --json -f "$TMP/holes.rep"
    extract 's/.*"steps_per_op": \([0-9][0-9]*\).*/\1/p' "$OUT"
}
check 'tlsf takes under a tenth more steps with 30 times the holes' \
    [ $((10 * $(steps_with 30000 tlsf))) -lt $((11 * $(steps_with 1000 tlsf))) ]
check '... where segregated takes five times more with 10 times the holes' \
    [ "$(steps_with 1000 segregated)" -gt $((5 * $(steps_with 100 segregated))) ]

# utilization_near VARIANT PERCENT...: within a point on each of the classic 11.
utilization_near() {
    run "$MDRIVER" --allocator "$1" --json -t "$COURSE_TRACES/classic"
    shift
    exited 0 && tr ',{' '[\n*]' <"$OUT" | awk -v wanted="$*" '
        BEGIN { count = split(wanted, percent, " ") }
        /"traces"/ { in_traces = 1 }
        in_traces && $1 == "\"util\":" { if ((100 * $2 - percent[++seen]) ^ 2 > 1) wrong = 1 }
        END { exit wrong || seen != count }'
}
if [ -d "$COURSE_TRACES/classic" ]; then
    check 'implicit-first has the textbook utilization' \
        utilization_near implicit-first 99.2 99.5 99.3 99.6 66.5 92.3 91.5 54.9 51.3 26.6 33.9
    check 'explicit-lifo has the textbook utilization' \
        utilization_near explicit-lifo 89 92 94 96 66 88 85 55 51 26 34
else
    skip 'the textbook utilization figures' "no course traces in $COURSE_TRACES"
fi

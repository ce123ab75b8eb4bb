#!/bin/sh
# mdriver grade: the folder of graded sources, and similar.csv.
. tests/class.sh

# functions SEED COUNT [PREFIX [BACKWARDS [EDIT_EVERY]]]: C that is like no other seed's. The last
# three disguise it: other names, the functions in reverse, and a line added now and then.
functions() {
    awk -v state="$1" -v count="$2" -v prefix="${3:-v}" -v backwards="${4:-0}" -v every="${5:-0}" '
        function pick(n) { state = (state * 75 + 74) % 65537; return int(state / 7) % n }
        function name() { return prefix pick(4) }
        function sum(n) { return name() (n ? " " substr("+-*&|^", 1 + pick(6), 1) " " sum(n - 1) : " + " pick(900)) }
        BEGIN {
            for (f = 0; f < count; f++) {
                text[f] = "int " prefix "f" f "(int " prefix "0, int " prefix "1, int " prefix "2, int " prefix "3) {\n"
                for (i = 0; i < 8; i++) {
                    text[f] = text[f] (pick(3) ? "" : "if (" sum(0) ") ") name() " = " sum(pick(3)) ";"
                    text[f] = text[f] (backwards ? " /* mine */\n\n" : "\n")
                    if (every && ++lines % every == 0) text[f] = text[f] prefix "0++;\n"
                }
            }
            for (f = 0; f < count; f++) print text[backwards ? count - 1 - f : f] "}"
        }'
}
# work NAME ARGUMENT...: the starter and the textbook, then those functions. It quickly fails to build.
functions 1 30 book >"$TMP/textbook"
work() {
    file=$CLASS/$1/mm.c && mkdir -p "$CLASS/$1" && shift
    { echo '#include "absent.h"' && cat handout/mm.c "$BASE" && functions "$@"; } >"$file"
}
pairs() { [ "$(tr -d '\r' <"$GRADED/similar.csv" | cut -d , -f 1,2 | tr '\n' ' ')" = "student_a,student_b $1" ]; }

BASE=$TMP/textbook
class three
work ada 100 6 && work bob 200 6 && work cy 300 6
grade
check "code that a whole class shares makes no pair" pairs ''
check "the columns" has similar.csv '^student_a,student_b,similarity.$'
check "a graded source is kept as it came" cmp -s "$CLASS/bob/mm.c" "$GRADED/sources/bob.c"
work cy 100 6 other 1 9
grade
check "renamed, reordered and edited, in a class of three" pairs 'ada,cy '
check "staff are told" printed 'similar.csv lists 1 pair that is nearly the same'
run grep -rEil 'similar|nearly the same' "$GRADED/feedback" "$GRADED/grades.csv"
check "and students are not" exited 1

class larger
for seed in 2 3 4 5 6 7; do work "s$seed" "${seed}00" 6; done
work '=a, b' 200 6 renamed && work edited 300 6 other 1 9
work idle1 900 0 && work idle2 900 0
work split 900 0 && echo '#include "own.h"' >>"$CLASS/split/mm.c" && functions 400 6 >"$CLASS/split/own.h"
mkdir "$CLASS/wide" && { printf '\377\376' && sed 's/./&~/g' "$CLASS/s5/mm.c" | tr '~' '\0'; } >"$CLASS/wide/mm.c"
hand_in none/notes.txt "$TMP/empty"
GRADED=$CLASS/results
grade
check "a name stays text, and the most alike come first" [ "$(sed -n '2p' "$GRADED/similar.csv" | tr -d '\r')" = "\"'=a, b\",s2,1.000" ]
check "an edited copy is less alike" has similar.csv '^edited,s3,0\.[89]'
check "work in a header counts" has similar.csv '^s4,split,'
check "and so does UTF-16" has similar.csv '^s5,wide,1'
check "there is no other pair" [ "$(grep -c '' "$GRADED/similar.csv")" -eq 5 ]
check "those who wrote nothing are named" printed '^Too little code of their own to compare: idle1, idle2\.'
check "one file for each who handed one in" [ "$(find "$GRADED/sources" -type f | wc -l)" -eq 12 ]
cp "$GRADED/similar.csv" "$TMP/first.csv"
grade
check "the sources of results inside the download are no one's work" rows 13
check "a second run gives the same list" cmp -s "$GRADED/similar.csv" "$TMP/first.csv"

BASE=$TMP/empty
class first
work ada 100 6 && work bob 200 0 && work cy 200 0
grade
check "two starters are no pair" pairs ''
KEPT=$GRADED && class second && GRADED=$KEPT
work dee 100 6 other 1
grade
check "a later download is compared with the earlier" pairs 'ada,dee '
rm -r "$GRADED/.mdriver-grade"
grade
check "even once the state folder is gone" pairs 'ada,dee '
echo 'ada,dee,cleared' >>"$GRADED/similar.csv"
mv "$CLASS/dee" "$CLASS/eve"
grade --drop dee
check "a dropped student's source goes" not test -e "$GRADED/sources/dee.c"
check "notes in the list are kept" has similar.csv cleared
check "and the new list is beside it" has similar.csv.new '^ada,eve,'
run "$MDRIVER" grade "$GRADED/sources" --out "$GRADED"
check "the sources are never written into a download" gave 2 'holds the download'

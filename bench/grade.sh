#!/bin/sh
# Grades a synthetic class of 100 from an empty cache: the variants in turn, and a few faults.
set -u
: "${COURSE_TRACES:=../shared/traces}"
TMP=$(mktemp -d) || exit 2
trap 'rm -rf "$TMP"' EXIT
trap 'exit 130' INT TERM
export MDRIVER_CACHE="$TMP/cache"

# Like a real class, it is mostly lists, and a quarter of it is slow implicit ones.
DESIGNS="segregated explicit-lifo implicit-first segregated implicit-next explicit-address tree
    explicit-lifo implicit-realloc segregated buddy deferred"
mkdir "$TMP/class"
for design in $DESIGNS; do
    # Each must be one file, as a submission is.
    awk 'function inline(path, folder,    line, name) {
        if (seen[path]++) return
        folder = path; sub(/[^\/]*$/, "", folder)
        while ((getline line <path) > 0) {
            name = line
            if (gsub(/^#include "|".*/, "", name) == 2 && name !~ /^(mm|memlib|config)\.h$/) inline(folder name)
            else print line
        }
    } BEGIN { inline(ARGV[1]) }' "variants/$design.c" >"$TMP/$design.c"
done
student=0
while [ $student -lt 100 ]; do
    for design in $DESIGNS; do
        [ $((student += 1)) -le 100 ] || break
        case $student in
        50) fault='for (;;);' ;;
        ?3) fault='*(volatile int *)0 = 0;' ;;
        ?7) [ $((student % 20)) -eq 7 ] && fault='does not compile' || fault= ;;
        *) fault= ;;
        esac
        {
            echo "const int student = $student;"
            [ -z "$fault" ] || echo '#define mm_free sound_free'
            cat "$TMP/$design.c"
            [ -z "$fault" ] || printf '#undef mm_free\nvoid mm_free(void *p) { %s }\n' "$fault"
        } >"$TMP/class/student${student}_${student}_1_mm.c"
    done
done

missed=0
# measure WHAT MOST [OPTION...]
measure() {
    what=$1 most=$2 start=$(date +%s)
    shift 2
    ./mdriver grade "$TMP/class" --out "$TMP/out" --unconfined "$@" >"$TMP/said" 2>"$TMP/log" ||
        { cat "$TMP/log" && exit 2; }
    taken=$(($(date +%s) - start)) verdict=met
    [ "$taken" -le "$most" ] || verdict=MISSED missed=1
    printf '%-62s %8d  at most %-4s %s\n' "$what" "$taken" "$most" "$verdict"
    sed -n 's/^100 students/    &/p' "$TMP/said"
}

echo "Grading"
if [ -d "$COURSE_TRACES/classic" ]; then
    measure "100 submissions on the classic 11, seconds" 120 -t "$COURSE_TRACES/classic"
    rm -rf "$MDRIVER_CACHE"
fi
measure "100 submissions on the default traces, seconds" 120
timed=$taken
measure "the same again, with nothing changed, seconds" 5
rm -rf "$MDRIVER_CACHE" "$TMP/out"
printf 'speed = counted\nstatic_limit = 1K\n' >"$TMP/counted.course"
measure "the same from an empty cache, with speed = counted, seconds" "$timed" --course "$TMP/counted.course"
exit "$missed"

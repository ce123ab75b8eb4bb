#!/bin/sh
# Counted speed: the same in every run, charged for all work, and used for a grade.
. tests/class.sh

steps() { extract 's/.*"speed": "[a-z]*", "steps": \([0-9]*\),.*/\1/p' "$OUT"; }

FAULTY=$GOOD
judge --count
BASE=$(steps)
check "a result has steps, and names the compiler" gave 0 '"steps_per_op": [0-9]' '"compiler": "[^"]'
check "so has each trace" printed "\"steps\": $BASE, \"resident\""
mkdir "$TMP/a longer path" && FAULTY="$TMP/a longer path/other.c" && cp "$GOOD" "$FAULTY"
PADDING=$(printf '%5000s' '') judge --count --trust -D -V
check "the count depends on no path, variable, check or report" [ "$(steps)" = "$BASE" ]
judge
check "nothing is counted unasked" gave 0 '"steps_per_op": null'

# Four frees, each of which does what is planted. The heap's first 64,000 bytes are all ones.
in_free() {
    plant "$1" lists 'int mm_init(void)' "${3:-} static char *area; int mm_init(void)" \
        '    if (ptr)' "$2 if (ptr)" '    return 0;' \
        'return 0; } int mm_init(void) { memset(area = mem_sbrk(64000), 1, 64000); return start_up();' \
        'int mm_init(void)' 'int start_up(void)'
    judge --count
}
in_free idle ''
IDLE=$(steps)
costs() { [ $(($(steps) - IDLE)) -ge "$1" ] && [ $(($(steps) - IDLE)) -le "$2" ]; }
in_free search 'if (memchr(area, 0, 64000)) abort();'
check "memchr costs a step for 10 bytes" costs 25550 25700
in_free copy 'memmove(area + 32000, area, 32000); asm volatile("" ::: "memory");'
check "so does a copy, and a barrier is no assembly" costs 12750 13000
in_free misses 'for (int i = 0; i < 1000; i++) ((volatile char *)area)[i % 2 * 32768]++;'
check "two lines that share a place in the cache miss each time" costs 39900 50000
in_free sort 'int *v = (int *)area; for (int i = 0; i < 500; i++) v[i] = i * 7 % 500; qsort(v, 500, 4, by);
    for (int i = 0; i < 500; i++) assert(v[i] == i && bsearch(&i, v, 500, 4, by) == v + i);' \
    'static int by(const void *a, const void *b) { return *(int *)a - *(int *)b; }'
check "qsort sorts, and is charged" costs 50000 400000
in_free strings 'char *s = area, *volatile t = "abcab"; sprintf(s, "%s%d", t, 1); strncat(strcat(s, t), t, 2);
    assert(strlen(s) == 13 && strchr(s, 99) == s + 2 && strrchr(s, 99) == s + 8 && !strchr(s, 7) &&
    strstr(s + 1, t) == s + 6 && strspn(s, t) == 5 && strcspn(s + 5, t) == 1 && strpbrk(s + 5, t) == s + 6 &&
    strcmp(s, t) > 0 && !strncmp(s, t, 5) && memcmp(t, s, 6) < 0 && !strncpy(s, t, 9)[8] && s[9] == 97);' \
    '#include <stdio.h>
'
check "the string functions give the right answers" costs 1 2000
in_free own 'assert(strspn(area, area) == 7);' \
    '__attribute__((noinline)) size_t strspn(const char *a, const char *b) { return 6 + *a; }'
check "a function of its own keeps a library's name" costs 0 100
in_free atomic 'static int n; __atomic_store_n(&n, 3, 5); __sync_synchronize();
    assert(__sync_fetch_and_add(&n, 2) == 3 && __sync_bool_compare_and_swap(&n, 5, 1) && n == 1);'
check "atomic operations work" costs 0 100

uncounted() { gave 0 '"steps_per_op": null' "\"uncounted\": \"$1"; }
in_free assembly 'if (ptr) asm("nop");'
check "assembly is reported" uncounted "$(place_of nop) uses assembly"
in_free hidden 'quiet();' '#define JOIN(a, b) a##b
__attribute__((JOIN(no_sani, tize)("thread"))) static void quiet(void) { volatile int section = 2; }'
check "so is opting out, however it is spelled" uncounted "$(place_of 'void quiet') opts out .* no_sanitize"
in_free library 'assert(strcasecmp(area, "other") != 0);' '#include <strings.h>
'
check "and a function that is not charged" uncounted 'it calls strcasecmp'

profile() { printf '%s\n' 'speed = counted' 'util_points = 0' 'speed_points = 80' "$@" >"$TMP/steps.course"; }
profile 'steps_reference = idle.c' 'steps_ramp = 0.5'
FAULTY=$TMP/idle.c && judge --course "$TMP/steps.course"
check "a ramp is relative to a reference beside the profile" gave 0 '"perf_index": 40,' '"speed": "counted"'
profile 'steps_reference = assembly.c'
judge --course "$TMP/steps.course"
check "which must be one that can be counted" gave 2 'steps_reference.*uses assembly'

judge --count && cp "$OUT" "$TMP/before.json"
run "$MDRIVER" --count --bits "$NATIVE_BITS" --allocator "$TMP/own.c" -f "$TRACE" --baseline "$TMP/before.json"
check "a baseline shows a small change" printed 'steps [0-9,]+ -> [0-9,]+ \(\+[0-4]\.[0-9][0-9]%\)'
run "$MDRIVER" compare --count --bits "$NATIVE_BITS" -f "$TRACE" "$TMP/own.c" "$TMP/idle.c" libc
check "and a comparison ranks by it" gave 0 'idle.c .* 1 .* 0\.00%$' 'own.c .* 2 .* [0-4]\.[0-9][0-9]%$' 'libc .* -$'

profile 'steps_reference = idle.c'
run "$MDRIVER" bundle autolab --course "$TMP/steps.course" --bits "$NATIVE_BITS" -f "$TRACE" --out "$TMP/bundle"
check "a bundle has its reference's count" grep -aq '^steps_reference = [0-9.]*$' "$TMP/bundle/autograde.tar"

printf 'util_ramp = 0.5 0.9\nspeed_ramp = 0.25 1\nspeed_reference = 9e8\n' >"$TMP/hard.course"
run "$MDRIVER" calibrate --course "$TMP/hard.course" --bits "$NATIVE_BITS" -f "$TRACE" --allocator "$TMP/idle.c"
check "calibrate has lines for both kinds of speed" gave 0 '^speed_reference = [0-9]' '^steps_ramp = [0-9.]+ [0-9.]+$'
{ cat "$OUT" && echo 'speed = counted'; } >"$TMP/fitted.course"
FAULTY=$TMP/idle.c && judge --course "$TMP/fitted.course"
check "they give the solution full marks" printed '"perf_index": 100,'
FAULTY=$TMP/own.c && judge --course "$TMP/fitted.course"
check "and a slower one less" printed '"perf_index": 9[0-9]\.'
run "$MDRIVER" calibrate -f "$TRACE" --allocator "$BROKEN"
check "a solution must pass" gave 1 'does not compile'

class steps
for name in idle search assembly; do hand_in $name/mm.c "$TMP/$name.c"; done
hand_in broken/mm.c "$BROKEN"
plant_in_malloc astray 'static long own[8]; if (request) return own;' && hand_in astray/mm.c "$FAULTY"
grade --course "$TMP/steps.course"
check "grade times no one" not warned timing
check "the reference has full marks" row "idle,.*,ok,.*,80.00,.*,$IDLE,"
check "what is not counted earns nothing for speed" row 'assembly,.*,ok,.*uses assembly.*,0.00,'
mv "$GRADED" "$TMP/first" && grade --course "$TMP/steps.course"
check "a second grading is the same, byte for byte" cmp -s "$TMP/first/grades.csv" "$GRADED/grades.csv"

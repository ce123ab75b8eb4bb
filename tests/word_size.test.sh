#!/bin/sh
# Which word size an allocator is judged at, and what is said of the other.
. tests/lib.sh
. tests/faults/plant.sh
ops pair 'a 0 40' 'a 1 40' 'f 0' 'f 1'
NO_NOTE='"notes": \[\]'
can_confine || NO_NOTE='"notes": \["it was not fully confined[^"]*"\]'

printf 'bits = 16\n' >"$TMP/odd.course"
run "$MDRIVER" --course "$TMP/odd.course" -f "$TRACE"
check "a profile's bits are 32, 64 or auto" gave 2 'odd.course:1: bits takes 32, 64 or auto'

if ! can_run -m32 || ! can_run -m64; then
    skip "two word sizes" "the compiler has only one"
    exit 0
fi
OWN=$NATIVE_BITS OTHER=$((96 - NATIVE_BITS))
AT_OWN="(sizeof(void *) * 8 == $OWN)" AT_OTHER="(sizeof(void *) * 8 == $OTHER)"
CRASH='{ volatile int *volatile wild = (int *)8; *wild = 1; }'
auto() { run "$MDRIVER" --json --allocator "$FAULTY" -f "$TRACE" "$@"; }
noted() { printed "\"notes\": [^]]*$1" && { ! have addr2line || printed "\"notes\": [^]]*at $PLANTED:"; }; }

FAULTY=tests/faults/lists.c
auto
check "what passes at both is judged at the driver's own, without a word" gave 0 "\"bits\": $OWN," "$NO_NOTE"

plant_in_free hidden "if ($AT_OTHER) $CRASH"
auto
check "a failure at the other size costs nothing" gave 0 "\"bits\": $OWN,"
check "but is noted, with both lines" noted "fails at $OTHER bits.*pair.rep line 3"
auto --bits "$OWN"
check "--bits checks one size" gave 0 "$NO_NOTE"

printf 'bits = %s\n' "$OTHER" >"$TMP/other.course"
auto --course "$TMP/other.course"
check "so does the profile's setting" gave 1 "\"bits\": $OTHER,"
auto --course "$TMP/other.course" --bits auto
check "which --bits auto overrides" gave 0 "\"bits\": $OWN,"
mkdir "$TMP/class" && cp "$FAULTY" "$TMP/class/ann.c"
graded_as() {
    wanted=$1 && shift
    run "$MDRIVER" grade "$TMP/class" --out "$TMP/graded" --unconfined --course "$TMP/other.course" -f "$TRACE" "$@"
    grep -q "^ann,ann.c,$wanted," "$TMP/graded/grades.csv"
}
check "grade follows the profile" graded_as "failed,$OTHER"
check "and does not keep that result under --bits auto" graded_as "ok,$OWN" --bits auto

plant_in_free moved "if ($AT_OWN) $CRASH"
auto
check "what passes only at the other size is judged there" gave 0 "\"bits\": $OTHER,"
check "with the failure noted" noted "run at $OTHER bits.*pair.rep line 3"

plant sized lists '#include <assert.h>' "_Static_assert($AT_OTHER, \"pointers\");"
auto
check "so is what compiles only there" gave 0 "\"bits\": $OTHER," 'does not compile'

plant_in_free further "static int calls; if (++calls == ($AT_OWN ? 1 : 2)) $CRASH"
auto
check "what fails at both is reported where it gets further" gave 1 "\"bits\": $OTHER," '"kind": "crash", "line": 4,'

plant_in_free alike "$CRASH"
auto
check "one failure at both is reported once" gave 1 "\"bits\": $OWN," "$NO_NOTE"

printf 'a 0 7\n' >"$TMP/seven.rep"
plant_in_malloc more "if (request == 40 ? $AT_OTHER : $AT_OWN) $CRASH"
auto -f "$TMP/seven.rep" -f "$TMP/seven.rep"
check "more traces passed outweigh the first" gave 1 "\"bits\": $OTHER,"

plant garbage lists '    return 0;' "if ($AT_OTHER && *(volatile int *)mem_sbrk(8)) $CRASH return 0;" \
    '    if (ptr)' "if ($AT_OWN) $CRASH if (ptr)"
auto
check "the size at which the stock checks pass is the one reported" gave 1 "\"bits\": $OTHER," '"kind": "uninitialized"'
check "and stock_passes says so" not printed '"stock_passes": false'
auto --checks stock
check "as --checks stock does" exited 0

[ "$OWN" = 64 ] || exit 0
FAULTY=$TMP/alike.c
auto --heap 4095M
check "a heap too large for 32 bits leaves the 64-bit report" gave 1 '"bits": 64,' 'not tried at 32 bits: cannot map a heap of'
FAULTY=tests/faults/lists.c
auto --heap 1T
check "and is no failure" gave 0 "$NO_NOTE"

printf '#!/bin/sh\ncase " $* " in *" -lm "*) case " $* " in *" -m32 "*)
    set -- "$@" -Wl,--dynamic-linker=/absent ;; esac ;; esac\nexec %s "$@"\n' "$CC" >"$TMP/no-loader"
chmod +x "$TMP/no-loader"
FAULTY=$TMP/moved.c
auto --cc "$TMP/no-loader"
check "32-bit code that cannot run is not tried" gave 1 'not tried at 32 bits: .*does not run'
check "and the diagnosis is the usual one" failed_as crash 3
check "grade goes on at 64 bits" graded_as ok,64 --bits auto --cc "$TMP/no-loader"
check "and says so" warned 'work only at 32 bits will fail'

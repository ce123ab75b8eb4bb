#!/bin/sh
# What comes with a failure: the compiler's warnings, lines in headers, and why a check aborted.
. tests/lib.sh
. tests/faults/plant.sh

# report: runs $FAULTY on $TRACE, for the text.
report() { run "$MDRIVER" --bits "$NATIVE_BITS" --allocator "$FAULTY" -f "$TRACE"; }
count_of() { grep -c -- "$1" "$OUT"; }

ops three 'a 0 40' 'a 1 40' 'f 0' 'f 1'
NO_RETURN='int odd(int n) { if (n) return 1; } static void spare(void) {}'
plant warned lists '#include <assert.h>' "$NO_RETURN"
report
check "a passing run shows no warning" not printed warning
check "... and does pass" exited 0
plant warned lists '#include <assert.h>' "$NO_RETURN" '    return 0;' 'return -1;'
report
check "a failure comes with the compiler's warning" gave 1 "^Note: compiler warning at $PLANTED: .*return-type"
check "... but none for unused code" not printed spare
mkdir "$TMP/class" && cp "$FAULTY" "$TMP/class/ann.c"
run "$MDRIVER" grade "$TMP/class" -f "$TRACE" --unconfined --out "$TMP/graded"
check "feedback has the warning" grep -q 'compiler warning at mm.c:[0-9]*: .*return-type' "$TMP/graded/feedback/ann.txt"
plant noisy lists '#include <assert.h>' "#warning one
#warning two
#warning three
#warning four
$NO_RETURN" '    return 0;' 'return -1;'
report
check "only three warnings are shown" test "$(count_of 'compiler warning at')" = 3
check "... the gravest among them, and a word of the rest" gave 1 return-type 'more warnings'

if have addr2line; then
    printf '%s\n' '' '' '__attribute__((noinline)) static void poke(void) {' '    *(volatile int *)8 = 1;' '}' >"$TMP/poke.h"
    plant headed lists '#include "memlib.h"' '#include "poke.h"
#include "memlib.h"' '    if (ptr)' 'poke(); if (ptr)'
    report
    check "a crash in a header has the header's line and text" gave 1 'at +poke.h:4 in poke: +\*\(volatile int'
    cp "$TMP/poke.h" "$FAULTY" "$TMP/class" && rm "$TMP/class/ann.c"
    run "$MDRIVER" grade "$TMP/class" -f "$TRACE" --unconfined --out "$TMP/headed"
    check "... in feedback too" grep -q 'poke.h:4 in poke:  .(volatile int' "$TMP/headed/feedback/headed.txt"
else
    skip "a crash in a header" "addr2line is not installed"
fi

plant_in_free scribble '((char *)ptr)[-20] = 0;'
ops long 'a 0 40' 'a 1 40' 'a 2 8' 'a 3 8' 'a 4 8' 'a 5 8' 'a 6 8' 'a 7 8' 'a 8 8' 'f 1' 'f 0' 'a 9 8'
report
check "a long trace speaks of the stock checks" gave 1 '^    stock '
run "$MDRIVER" shrink --bits "$NATIVE_BITS" --allocator "$FAULTY" -f "$TRACE" -o "$TMP/small.rep"
check "a shrunk trace is reported" gave 0 'overwrote byte'
check "... with no word of the stock checks" not printed '^    stock '
TRACE=$TMP/small.rep
report
check "... nor when it is run again" not printed '^    stock '
awk 'BEGIN { for (i = 0; i < 30; i++) print "a", i, 70000 }' >"$TMP/many.rep"
plant counted lists 'uint32_t size = (uint32_t)R' 'if (++calls == 12) return NULL; uint32_t size = (uint32_t)R' \
    '#include <assert.h>' 'static int calls;' '    return 0;' 'return calls = 0;'
run "$MDRIVER" shrink --bits "$NATIVE_BITS" --allocator "$FAULTY" -f "$TMP/many.rep" -o "$TRACE"
check "a trace that stays long is shrunk" gave 0 'to 12 in'
check "... and not advised to be shrunk again" not printed '^    shrink '

ops one 'a 0 100'
if probe '#include <stdio.h>
int main(void) { return !__GLIBC__; }' -fstack-protector-all; then
    echo 'cflags = -fstack-protector-all -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2' >"$TMP/hard.course"
    plant_in_malloc smash 'volatile char local[16]; for (size_t i = 0; i < request; i++) local[i] = 1;'
    judge --course "$TMP/hard.course"
    check "the stack protector's abort has its message" gave 1 '"kind": "abort"' 'SIGABRT\): stack smashing detected'
    ! have addr2line || check "... and its function" printed '"function": "mm_malloc"'
    plant fortified lists 'uint32_t size = (uint32_t)R' 'memset(table, 1, request); uint32_t size = (uint32_t)R' \
        '#include <assert.h>' 'char table[16];'
    judge --course "$TMP/hard.course"
    check "fortify's abort has its line" failed_as abort 1 "$PLANTED"
    check "... and its message" printed 'SIGABRT\): buffer overflow detected'
else
    skip "the stack protector and fortify" "they need glibc"
fi

if can_run -fsanitize=address; then
    plant overrun lists 'uint32_t size = (uint32_t)R' 'table[request / 5] = 1; uint32_t size = (uint32_t)R' \
        '#include <assert.h>' 'char table[16];'
    judge --trust --cc "$CC -fsanitize=address"
    check "AddressSanitizer's abort has its line" failed_as abort 1 "$PLANTED"
    check "... its message, and the array" gave 1 'SIGABRT\): AddressSanitizer: global-buffer-overflow' "variable 'table'"
else
    skip "AddressSanitizer's abort" "the compiler lacks it"
fi

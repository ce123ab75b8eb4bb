#!/bin/sh
# Cross-builds the lab for aarch64 and runs it under qemu-user. It replaces mm.c and ./mdriver as
# it goes, so run it in a copy of the project, as .ci/run does.
export QEMU_LD_PREFIX=/usr/aarch64-linux-gnu
CC="clang-19 --target=aarch64-linux-gnu"
. tests/lib.sh

# The emulator cannot follow an exec, so the compiler is hidden, and the driver uses its own mm.c.
mkdir "$TMP/bin" && ln -s "$(command -v addr2line)" "$(command -v qemu-aarch64)" "$TMP/bin"
printf '#!/bin/sh\nPATH=%s exec qemu-aarch64 ./mdriver "$@"\n' "$TMP/bin" >"$TMP/mdriver"
chmod +x "$TMP/mdriver"
MDRIVER=$TMP/mdriver
build() { run make -j2 CC="$CC"; }

tests() {
    build
    check "it builds without a warning" [ "$STATUS $(grep -c warning "$ERR")" = "0 0" ]
    . tests/faults/plant.sh
    run "$MDRIVER" -V
    check "./mdriver -V scores the default suite" gave 0 '^Perf index = [0-9]+ \(util\)'
    run "$MDRIVER" gen powerlaw -o "$TMP/powerlaw.rep"
    check "gen writes the same bytes" cmp -s "$TMP/powerlaw.rep" traces/powerlaw.rep
    for allocator in mm.c variants/hybrid.c; do
        compile tests/model/model.c memlib.c "$allocator" -o "$TMP/model"
        run qemu-aarch64 "$TMP/model"
        check "$allocator passes the model test" exited 0
    done

    ops three 'a 0 40' 'a 1 40' 'f 1' 'f 0'
    linked() { cp "$FAULTY" mm.c && build && run "$MDRIVER" --json -f "$TRACE"; }
    plant_in_free crash '*(volatile int *)8 = 1;'
    linked
    check "a crash has its source line" failed_as crash 3 "mm.c:${PLANTED#*:}"
    plant_in_free scribble '((volatile char *)ptr)[-20] = 0;'
    linked
    check "a changed byte has its store" failed_as payload 3 "mm.c:${PLANTED#*:}"
}

{ tests; cat "$TMP/faults" 2>/dev/null; } | tee "$TMP/log"
echo "$(grep -c '^ok ' "$TMP/log") passed, $(grep -c '^FAIL ' "$TMP/log") failed"
! grep -q '^FAIL ' "$TMP/log"

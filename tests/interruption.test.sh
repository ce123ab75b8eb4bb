#!/bin/sh
# Runs that are cut short, or that collide: no partial file, stray process or temporary folder.
. tests/lib.sh
. tests/faults/plant.sh

mkdir "$TMP/tmp" "$TMP/out"
export TMPDIR="$TMP/tmp"
ops pair 'a 0 40' 'f 0'

eventually() {
    for _ in $(seq 100); do
        "$@" && return 0
        sleep 0.1
    done
    return 1
}
clean() { [ -z "$(ls -A "$TMP/tmp")$(ls -A "$TMP/out")" ] && ! running "$1"; }
# running PATH: whether a process has $TMP/PATH... among its arguments. The brackets hide grep's own.
running() { cat /proc/[0-9]*/cmdline 2>/dev/null | tr '\0' '\n' | grep -q "^${TMP}[/]$1"; }

plant_in_free spin 'for (;;) {}'
for signal in TERM KILL; do
    MDRIVER_CACHE=$TMP/own-cache "$MDRIVER" --timeout 100 --allocator "$FAULTY" -f "$TRACE" \
        --html "$TMP/out/page.html" >"$OUT" 2>"$ERR" &
    check "a runner starts" eventually running own-cache/built
    kill -s "$signal" $!
    wait $! 2>/dev/null
    check "after SIG$signal it is gone, with every file" eventually clean own-cache/built
    [ "$signal" = KILL ] || check "and the driver said why" warned '^mdriver: interrupted$'
done

# A compiler that never ends, and whose child would outlive it.
printf '#!/bin/sh\nsleep 100\n' >"$TMP/grandchild"
printf '#!/bin/sh\n"%s/grandchild" & wait\n' "$TMP" >"$TMP/slow-cc"
chmod +x "$TMP/grandchild" "$TMP/slow-cc"
for signal in TERM KILL; do
    "$MDRIVER" --cc "$TMP/slow-cc" --allocator tree -f "$TRACE" >"$OUT" 2>"$ERR" &
    check "a compiler starts" eventually running grandchild
    kill -s "$signal" $!
    wait $! 2>/dev/null
    check "after SIG$signal its children and its folder are gone" eventually clean grandchild
done

cat traces/short1-bal.rep >"$TMP/out/t.rep"
run sh -c 'trap "" XFSZ; ulimit -f 20; "$1" gen random -o "$2"' sh "$MDRIVER" "$TMP/out/t.rep"
check "a write that fails is reported" gave 2 'cannot write .*t.rep: File too large'
check "and the earlier file is whole, and alone" [ "$(ls -A "$TMP/out") $(cat "$TMP/out/t.rep")" = "t.rep $(cat traces/short1-bal.rep)" ]
rm "$TMP/out/t.rep"

"$MDRIVER" -V --allocator tree -f "$TRACE" 2>"$ERR" | :
check "a closed pipe is reported" warned 'output was closed|cannot write'
check "and leaves nothing" eventually clean own-cache/built

export MDRIVER_CACHE="$TMP/shared-cache"
for racer in 1 2 3; do
    "$MDRIVER" --allocator segregated -f "$TRACE" >"$TMP/racer$racer" 2>&1 &
done
wait
check "three runs fill one empty cache at once" [ "$(cat "$TMP"/racer? | grep -c '^Perf index')" -eq 3 ]
check "and leave no draft in it" [ -z "$(find "$MDRIVER_CACHE" -name '*.tmp')" ]
# With the objects gone, a run builds and stores again, as the loser of such a race does.
runner_inode() { ls -i "$MDRIVER_CACHE"/built-*[!o]; }
first_stored=$(runner_inode)
rm "$MDRIVER_CACHE"/built-*.o
run "$MDRIVER" --allocator segregated -f "$TRACE"
check "a second build of the same source runs" gave 0 '^Perf index'
check "and leaves in place the runner that others may be starting" \
    [ "${first_stored:-none}" = "$(runner_inode)" ]
MDRIVER_CACHE=$TRACE/impossible run "$MDRIVER" --allocator bump -f "$TRACE"
check "a cache that cannot be made is done without" exited 0
check "and its stand-in is removed" clean own-cache/built

# sabotage NAME CODE: an allocator that runs CODE on `self`, its own program, which stands in for a
# machine that fails partway through a run.
sabotage() {
    plant_in_free "$1" "char self[4096] = {0}; if (readlink(\"/proc/self/exe\", self, 4095) > 0) $2;"
    MDRIVER_CACHE=$TMP/$1-cache judge --trust
}
sabotage removed 'unlink(self)'
check "a runner that is gone mid-run is the machine's fault" gave 2 'cannot start the runner for .*removed.c: No such file'
printf '#!/bin/sh\necho "no memory to load it" >&2\nexit 127\n' >"$TMP/loader"
chmod +x "$TMP/loader"
sabotage unloadable "rename(\"$TMP/loader\", self)"
check "so is one that ends while loading" gave 2 'cannot start the runner for .*unloadable.c: .*status 127'
plant_in_free quitter '_exit(127);'
judge
check "an allocator that ends the same way is still at fault" failed_as exit 2

#!/bin/sh
# --html: the files themselves, and then the pages at work in a browser.
. tests/lib.sh
. tests/faults/plant.sh

smaller_than() { [ "$(wc -c <"$2")" -lt "$1" ]; }

ops '<img src=x>' 'a 7 4000' 'a 3 2000' '' 'r 3 3000' 'f 7' 'a 9 5000'
small=$TRACE
ops broken 'a 0 24' 'a 1 40' 'a 2 100' 'a 3 5000' 'f 0'
"$MDRIVER" gen phases --ops 520000 -o "$TMP/long.rep" >/dev/null
# It goes wrong only on broken.rep, the one trace that asks for 100 bytes in so small a heap.
plant twice lists '    take(bp, size);' \
    'take(bp, size); if (request == 100 && bp == (char *)mem_heap_lo() + 88) return (char *)mem_heap_lo() + 16;'

run "$MDRIVER" -a --bits "$NATIVE_BITS" --allocator "$FAULTY" --html "$TMP/run.html" \
    -f "$small" -f "$TRACE" -f traces/jq.rep -f "$TMP/long.rep"
check "a failed run keeps its exit status" exited 1
check "a long trace makes a small page" smaller_than 1500000 "$TMP/run.html"
check "the page refers to nothing outside it" not grep -Eq '(src|href)="[^d]|url\(|@import' "$TMP/run.html"

run "$MDRIVER" compare --html "$TMP/comparison.html" -f "$small" -f traces/short2-bal.rep mm.c buddy libc
check "compare writes a page" exited 0

mkdir "$TMP/class" "$TMP/class/good" "$TMP/class/twice" "$TMP/class/<img src=x>"
cp mm.c "$TMP/class/good/mm.c"
cp "$FAULTY" "$TMP/class/twice/mm.c"
echo '#error </script><img src=y>' >"$TMP/class/<img src=x>/mm.c"
mkdir "$TMP/class/Zoë Sørli"
echo 'no code here' >"$TMP/class/Zoë Sørli/notes.txt"
run "$MDRIVER" grade "$TMP/class" --out "$TMP/graded" --unconfined --bits "$NATIVE_BITS" \
    --html "$TMP/class.html" -f "$TRACE"
check "grade writes a page" exited 0

# The second trace wastes most, but has a weight of 0; the third cannot grow its block.
printf '%s\n' 1 1 1 9000 'a 0 9000' >"$TMP/counts.rep"
printf '%s\n' 0 1 1 1 'a 0 1' >"$TMP/ignored.rep"
run "$MDRIVER" -a --course cmu16 --html "$TMP/weights.html" -f "$TMP/counts.rep" -f "$TMP/ignored.rep"
check "a course with weights has a page" exited 0
ops stuck 'a 0 20000000' 'a 1 8' 'a 2 8' 'r 0 30000000'
run "$MDRIVER" -a --heap 32M --html "$TMP/stuck.html" -f "$TRACE"
check "a realloc that finds no room has a page" exited 1

ops nothing 'f -1'
run "$MDRIVER" stats --html "$TMP/stats.html" jq.rep "$small" "$TRACE"
check "stats writes a page" exited 0

run "$MDRIVER" --html "$TMP/absent/page.html" -f "$small"
check "a page that cannot be written is refused" gave 2 'cannot write .*absent/page.html'
check "... before any work" not printed 'Perf index'

if [ -d "$COURSE_TRACES/classic" ]; then
    run "$MDRIVER" -t "$COURSE_TRACES/classic" --html "$TMP/classic.html"
    check "the classic traces make a page under 1 MB" smaller_than 1000000 "$TMP/classic.html"
    check "... with none reduced" not grep -q '"cells":' "$TMP/classic.html"
else
    skip "the classic traces' page" "no $COURSE_TRACES"
fi

browser=$(command -v chromium || command -v chromium-browser || command -v google-chrome)
if [ -z "$browser" ]; then
    skip "the pages in a browser" "no chromium on PATH"
    exit 0
fi
sandbox=
[ "$(id -u)" -ne 0 ] || sandbox=--no-sandbox # it will not start as root otherwise

# browse ADDRESS: prints the page as it stands once its scripts have run.
browse() {
    run env HOME="$TMP" "$browser" $sandbox --headless --disable-gpu --disable-quic --no-first-run \
        --disable-background-networking --disable-component-update --disable-sync \
        --user-data-dir="$TMP/profile" --enable-logging=stderr --window-size=500,900 \
        --dump-dom "$1"
}

for page in run weights stuck comparison class; do
    { cat "$TMP/$page.html" && echo "<script>const PROBED = '$page';" && cat tests/heap/probe.js && echo '</script>'; } >"$TMP/probed.html"
    browse "$TMP/probed.html"
    if warned 'No usable sandbox|Failed to move to new namespace'; then
        skip "the pages in a browser" "chromium cannot set up its sandbox here"
        exit 0
    fi
    grep -E '^(ok|FAIL) ' "$OUT"
    check "the $page page is probed to the end" printed '^probed$'
    check "the $page page logs nothing to the console" not warned ':CONSOLE'
done

browse "file://$TMP/stats.html#%3Cimg%20src%3Dx%3E.rep"
check "the stats page opens at the trace in its address, whose name stays text" printed '<h1>&lt;img src=x&gt;\.rep</h1>'
check "it marks the peak" printed '^8,000 bytes, at line 6"'
check "it sets requests against the peak's bytes" gave 0 '^50\.0% of requests"' "^62\\.5% of the peak's bytes\""
check "it draws lifetimes and growth" gave 0 '^100\.0% of freed blocks"' '^100\.0% of growths"'
check "the stats page logs nothing to the console" not warned ':CONSOLE'
browse "file://$TMP/stats.html#nothing.rep"
check "a trace with no blocks has words in place of charts" printed '<p>No bytes are ever live\.</p></section>'
check "... and logs nothing either" not warned ':CONSOLE'

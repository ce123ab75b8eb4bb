#!/bin/sh
# Any library as a peer, and compare --as-program. Nothing here depends on how fast anything ran.
. tests/lib.sh
. tests/faults/plant.sh

if [ "$(uname)" != Linux ]; then
    skip "libraries as peers" "this system does not preload them"
    exit 0
fi
width=
[ "$(echo __SIZEOF_POINTER__ | $CC -E -P -xc - | tr -d ' \n')" -eq $((NATIVE_BITS / 8)) ] || width=-m$NATIVE_BITS

# library NAME [FLAG...]
library() {
    name=$1
    shift
    compile ${width:+"$width"} -shared -fPIC -fno-builtin "$@" tests/peers/known.c -o "$TMP/$name.so"
}
library double -DVERSIONED
for kind in MAPPED EARLY SHARED SAME REFUSE CRASH; do library $kind -D$kind; done
library hidden -fvisibility=hidden
library partial -Drealloc=resize
echo junk >"$TMP/junk.so"
mkdir "$TMP/a b:c"
cp "$TMP/MAPPED.so" "$TMP/a b:c/lib x.so.1"

ops few 'a 0 100' 'a 1 777' 'f 0'
few=$TRACE
run "$MDRIVER" compare -f "$few" "$TMP/a b:c/lib x.so.1" "$TMP/hidden.so" "$TMP/partial.so" "$TMP/junk.so" \
    "$TMP/REFUSE.so" "$TMP/CRASH.so" libc
check "a library is timed, whatever its path" gave 0 'lib x.so.1 +- +[0-9]+ +[0-9.]+x'
check "each peer's file is named" gave 0 'lib x.so.1 is /.*/a b:c/lib x.so.1$' '^libc is /.*(libc|musl)'
check "libc never stands in for one that has no malloc" printed 'hidden.so: it does not export malloc'
check "... or no realloc" printed 'partial.so: it does not export realloc'
check "... or that cannot be loaded" printed 'junk.so: it cannot be loaded'
check "one that refuses a request fails" printed 'REFUSE.so +failed 1 of 1: null on few.rep:2'
check "so does one that crashes" printed 'CRASH.so +failed 1 of 1: abort on few.rep:2'
run "$MDRIVER" -f "$few" --allocator "$TMP/REFUSE.so"
check "its report speaks of malloc" gave 1 ': malloc\(777\) returned NULL'
run "$MDRIVER" compare "$TMP/absent.so"
check "a missing library is refused" gave 2 'cannot read .*absent.so'
other=$((96 - NATIVE_BITS))
if try_compile "-m$other" -shared -fPIC -fno-builtin tests/peers/known.c -o "$TMP/other.so" 2>/dev/null; then
    run "$MDRIVER" compare -f "$few" "$TMP/other.so"
    check "one of the other word size is not timed" gave 0 "cannot be loaded into this $NATIVE_BITS-bit driver"
else
    skip "a library of the other word size" "$CC has only one"
fi

# blocks NAME COUNT SIZE [LINE...]: the lines, then that many blocks, all freed at the end.
blocks() {
    TRACE=$TMP/$1.rep
    count=$2 size=$3
    shift 3
    { printf '%s\n' "$@" && awk -v n="$count" -v size="$size" 'BEGIN {
        for (i = 1; i <= n; i++) print "a", i, size
        for (i = 1; i <= n; i++) print "f", i }'; } >"$TRACE"
}
blocks even 500 1008
even=$TRACE
run "$MDRIVER" compare --as-program -v -f "$even" --html "$TMP/page.html" hybrid libc "$TMP/double.so" empty
check "as a program, all are timed" gave 0 'hybrid +[0-9.]+% .*x ' 'libc +- .* 1\.00x' 'empty +- +- +[0-9]+ '
check "a peer's version is shown" printed 'double.so \(2\.1\.7\)$'
ops vast 'a 0 2000000000'
run "$MDRIVER" compare --as-program --heap 2G -f "$TRACE" libc
check "payloads that would fill the machine are refused" gave 2 'vast.rep: .*the limit is 1G'
if is_portable; then
    run "$MDRIVER" compare --as-program --json -f "$even" libc
    check "without /proc it says what is missing" gave 0 'only speed is measured' '"resident_util": null'
    exit 0
fi

# weighs BYTES ALLOCATOR: on $TRACE its process grows by that, to a part in 200 and three pages.
page=$(getconf PAGESIZE)
weighs() {
    run "$MDRIVER" compare --as-program --json -f "$TRACE" "$2"
    bytes=$(extract 's/.*"resident": \([0-9]*\).*/\1/p' "$OUT")
    [ "$bytes" -ge $(($1 - $1 / 200)) ] && [ "$bytes" -le $(($1 + 3 * page)) ]
}
TRACE=$even
check "a known overhead is found, without huge pages" weighs $((500 * 2048)) "$TMP/double.so"
check "... as 49%" printed '"as_program": true, "resident_util": 0\.4[89]'
check "memory that was touched beforehand is charged" weighs $((500 * 2048)) "$TMP/EARLY.so"
check "... and told of" printed 'holds 8[0-9]{3}K before the first call'
check "so is shared memory" weighs $((500 * 2048)) "$TMP/SHARED.so"
check "ours are weighed the same way" weighs $((500 * 1016)) mm.c
blocks long 1 8 'a 0 8' "$(awk 'BEGIN { for (i = 0; i < 50000; i++) print "a 9 8\nf 9" }')"
check "the runner's own arrays are not charged" weighs "$page" mm.c
blocks returned 300 1 'a 0 1000000' 'f 0'
check "a peak that is given back is seen, away from the payload's" weighs $((300 * 2 * page)) "$TMP/MAPPED.so"
ops copied 'a 0 1048576' 'a 1 1500000' 'f 1' 'a 2 1048576' 'r 0 1048577'
check "so is one within a realloc" weighs $((3 * (1048576 + page))) "$TMP/MAPPED.so"

run "$MDRIVER" compare --as-program -v -f "$even" "$TMP/double.so" "$TMP/SAME.so" buddy
check "the table ranks a peer by its resident memory" gave 0 '^rank +allocator +util resident ' \
    '^ +[12][ =] . .*double.so +- +4[89]\.[0-9]% ' '^Resident utilization, %'
check "blocks that overlap earn no figure" gave 0 'SAME.so +- +- ' 'SAME.so: on even.rep .* overlap'
run "$MDRIVER" compare --as-program --csv -f "$even" libc
check "a peer can be on the frontier" gave 0 ',notes,resident_util.$' '^libc,1,true,.*,true,,,0\.[0-9]+.$'
run "$MDRIVER" compare --as-program -f "$few" "$TMP/REFUSE.so"
check "NULL is no payload to write" gave 0 'failed 1 of 1: null on few.rep:2'

"$MDRIVER" compare --as-program --json -f "$even" mm.c >"$TMP/saved.json"
run "$MDRIVER" compare --as-program --baseline "$TMP/saved.json" -f "$even" mm.c
check "a saved result keeps the figure" gave 0 'mm.c: .*; resident utilization (unchanged at )?9[0-9.]+%'
run "$MDRIVER" compare --baseline "$TMP/saved.json" -f "$even" mm.c
check "the two kinds of speed are not compared" gave 0 'only one was run --as-program'

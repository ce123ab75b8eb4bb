#!/bin/sh
# Sweeps, defines, include folders, REV:FILE, and the highest address as the heap's measure.
. tests/lib.sh
. tests/faults/plant.sh

# It pads each block by PAD + EXTRA bytes, so that its utilization shows how it was built.
mkdir "$TMP/work" "$TMP/work/sub" "$TMP/work/headers"
cd "$TMP/work" || exit 2
cat >pad.c <<'END'
#include "memlib.h"
#include "mm.h"
#include "sub/pad.h"
#define FIXED 1
enum { NAMED = 0 };
int mm_init(void) { return NAMED; }
void mm_free(void *block) { (void)block; }
void *mm_realloc(void *block, size_t size) { return size ? block : NULL; }
void *mm_malloc(size_t size)
{
#if LEVEL > 1
    size *= 2;
#endif
#ifdef TESTED
    size += 0;
#endif
    return mem_sbrk((int)size * FIXED + PAD + EXTRA);
}
END
printf '#include "../extra.h"\n#ifndef PAD\n#define PAD 0\n#endif\n' >sub/pad.h
printf '#ifndef EXTRA\n#define EXTRA 0\n#endif\n' >extra.h
ops one 'a 0 1000'
compare() { run "$MDRIVER" compare --bits "$NATIVE_BITS" -f "$TRACE" "$@"; }

compare --sweep PAD=0,1000 --sweep 'EXTRA=0,(2*1000)' --html "$TMP/sweep.html" pad.c bump libc
check "sweeps multiply" gave 0 'pad.c PAD=0 EXTRA=0 +100\.0%' 'pad.c PAD=1000 EXTRA=0 +50\.0%' \
    'pad.c PAD=0 EXTRA=\(2\*1000\) +33\.3%' 'pad.c PAD=1000 EXTRA=\(2\*1000\) +25\.0%'
check "a file that has no use for them is run once" [ "$(grep -Ec ' bump +[0-9]' "$OUT")" -eq 1 ]
check "... and that is said" printed '^Note on bump: it was not swept: it never uses PAD'
compare --sweep LEVEL=0,1,2 --json pad.c
check "JSON has the values" gave 0 '"sweep": \{"file": "pad.c", "values": \{"LEVEL": "2"\}\}'
check "values that give the same code are told of" printed 'it is the same code as pad.c LEVEL=0'
compare --sweep PAD=0,4 --csv pad.c libc
check "CSV has a column for each macro" gave 0 ',notes,PAD.$' '^pad.c PAD=0,.*,0.$' '^libc,.*,.$'
compare --sweep PAD=0,oops pad.c
check "a value that does not build keeps its row" gave 0 'PAD=0 +100' 'PAD=oops .*does not compile'
compare --sweep PAD=0,-2000 --json pad.c
check "a failure's command has its value" printed "allocator pad.c --bits [0-9]+ --define '?PAD=-2000"

refused() {
    name=$1 message=$2
    shift 2
    compare "$@"
    check "refused: $name" gave 2 "$message"
}
refused "a macro that is never used" 'no effect on pad.c: it never uses UNUSED' --sweep UNUSED=1,2 pad.c
refused "one that is redefined" 'redefines FIXED; put #ifndef FIXED' --sweep FIXED=1,2 pad.c
refused "an enum constant" 'NAMED is an enum constant' --sweep NAMED=1,2 pad.c
refused "one whose value is not looked at" 'all give the same code' --sweep TESTED=0,1 pad.c
refused "only peers" 'name a source file' --sweep PAD=1,2 libc
refused "no values" 'takes NAME=V1,V2' --sweep PAD pad.c
refused "an empty value" 'empty value' --sweep PAD=1, pad.c
refused "a value twice" 'has 8 twice' --sweep PAD=8,8 pad.c
refused "a macro twice" 'PAD is given twice' --sweep PAD=0,8 --define PAD=16 pad.c
refused "too many combinations" 'limit of 100' --sweep A=1,2,3,4,5 --sweep B=1,2,3,4,5 --sweep C=1,2,3,4,5
refused "the compiler's spelling" 'use --define NAME=VALUE' -DPAD=8 pad.c
refused "a define with no name" 'takes NAME or NAME=VALUE' --define =8 pad.c
refused "an absent folder" 'no such folder' --include-dir absent pad.c

run "$MDRIVER" compare --bits "$NATIVE_BITS" --csv -f trees.rep --sweep MAX_FITS=1,12
check "mm.c is swept by default" gave 0 '^mm.c MAX_FITS=1,' '^libc,'
util_of() { extract "s/^$1,[^,]*,true,[0-9]*,\\([0-9.]*\\),.*/\\1/p" "$OUT"; }
check "... to some effect" [ "$(util_of 'mm.c MAX_FITS=1')" != "$(util_of 'mm.c MAX_FITS=12')" ]

run "$MDRIVER" -a -v -f "$TRACE" --allocator pad.c --define PAD=3000 --define FIXED=2 --define UNUSED
check "--define serves a single run" gave 0 'yes +25%'
check "one that has no effect is told of" gave 0 'FIXED=2 has no effect on pad.c: it redefines' 'UNUSED has no effect'
check "one that has is not" not warned PAD
echo '#define PAD 1000' >headers/library.c
{ echo '#include <library.c>' && cat pad.c; } >outer.c
compare outer.c
check "a missing file brings advice" gave 0 '^Note on outer.c: .*--include-dir'
compare --include-dir headers outer.c
check "--include-dir is searched, and may be read" gave 0 'outer.c +50\.0%'

compare --define PAD=999000 pad.c
check "compare points out a fixed arena" gave 0 'pad.c +0\.1%' 'one arena of .* --heap-measure highest_address'
compare --define PAD=999000 --heap-measure highest_address pad.c
check "the highest address can be the measure" gave 0 'pad.c +100\.0%'
check "... which ends the advice" not printed arena
run "$MDRIVER" compare --bits "$NATIVE_BITS" -f trees.rep buddy
check "a heap that grows is no arena" not printed arena

cp pad.c 'v1:pad.c'
compare v1:pad.c
check "a file may have a colon in its name" gave 0 'v1:pad.c +100\.0%'

browser=$(command -v chromium || command -v chromium-browser || command -v google-chrome)
if [ -n "$browser" ]; then
    [ "$(id -u)" -ne 0 ] || set -- --no-sandbox
    run env HOME="$TMP" "$browser" "$@" --headless --disable-gpu --disable-quic --no-first-run \
        --disable-background-networking --disable-component-update --disable-sync \
        --user-data-dir="$TMP/profile" --dump-dom "$TMP/sweep.html"
fi
if [ -z "$browser" ]; then
    skip "a sweep's page" "no chromium on PATH"
elif warned 'No usable sandbox|Failed to move to new namespace'; then
    skip "a sweep's page" "chromium cannot set up its sandbox here"
else
    check "the page plots both figures against each macro" gave 0 'aria-label="utilization against PAD"' \
        'aria-label="speed against libc against EXTRA"'
    check "... with a line for each value of the other" [ "$(grep -o '<polyline' "$OUT" | wc -l)" -eq 8 ]
fi

if ! have git; then
    skip "REV:FILE" "git is not installed"
    exit 0
fi
export GIT_CEILING_DIRECTORIES="$TMP"
refused "REV:FILE outside a repository" 'no file HEAD:pad.c, and no repository' HEAD:pad.c
commit() { git add -A && git -c user.name=test -c user.email=test@example.invalid -c commit.gpgsign=false commit -qm "$1"; }
git init -q . 2>/dev/null
echo '#define EXTRA 3000' >real.h
ln -sf real.h extra.h
mkdir gone
cp pad.c "gone/a \$(b).c"
commit first
git rm -qr gone
echo '#define EXTRA 1000' >real.h
echo '#define PAD 0' >headers/library.c
commit second
echo '#define EXTRA 0' >real.h

compare HEAD~1:pad.c HEAD:pad.c pad.c
check "a revision has the headers of its time" gave 0 'HEAD~1:pad.c +25\.0%' 'HEAD:pad.c +50\.0%' ' pad.c +100\.0%'
compare --include-dir headers --include-dir . HEAD~1:outer.c "HEAD~1:gone/a \$(b).c"
check "... in include folders too" gave 0 'outer.c +20\.0%'
check "a file that is gone can be named" printed 'gone/a .\(b\).c +25\.0%'
cd sub || exit 2
compare --sweep PAD=0,2000 HEAD:../pad.c HEAD:pad.c
check "the path is from here, or from the top" gave 0 'HEAD:\.\./pad.c PAD=2000 +25\.0%' 'HEAD:pad.c PAD=0 +50\.0%'
refused "an unknown revision" 'no revision nope' nope:pad.c
refused "a file that the revision lacks" 'revision HEAD has no file new.c' HEAD:new.c
refused "an option for a revision" 'no revision --all' -- --all:pad.c

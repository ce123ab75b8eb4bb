# shellcheck shell=sh
# memlib, mm.c's heap checker, the model's own vigilance, and the allocator that students start from.
. tests/lib.sh

# build_and_run ARGUMENT...: compiles a program and runs it.
build_and_run() {
    run compile "$@" -o "$TMP/program"
    exited 0 && run "$TMP/program"
}

build_and_run tests/mm/memlib_test.c memlib.c
check 'memlib keeps its promises' exited 0
if can_run -m32; then
    build_and_run -m32 tests/mm/memlib_test.c memlib.c
    check 'memlib keeps its promises at 32 bits' exited 0
else
    skip 'memlib at 32 bits' "$CC cannot build and run with -m32"
fi

compile tests/mm/damage.c memlib.c -o "$TMP/damage"
checker_names "$TMP/damage" <<'END'
long-block I1: a block runs past
end-tag I1: the heap does not end
stray-sbrk I1: the heap does not end
zero-size I2
odd-size I2
prev-flag I3
unmerged I4
footer I5
unlisted I6: .*different holes
forged-hole I6: .*different holes
used-listed I6: a used block
wild-link I6: a next link
prev-link I7
cycle I7
limit I8: an old hole
old-unlisted I8: heap.old
reserve I9
END

# A model that passes everything would prove nothing, so give it faulty copies of mm.c.
compile -c tests/model/model.c -o "$TMP/model.o"
compile -c memlib.c -o "$TMP/memlib.o"
while IFS='|' read -r edit message; do
    sed "$edit" mm.c >"$TMP/faulty.c"
    build_and_run -O0 -w "$TMP/faulty.c" "$TMP/model.o" "$TMP/memlib.o"
    check "the model expects that $message" gave 1 "$message"
done <<'END'
s/memset(ptr, 0, count . size)/ptr/|calloc zeroes its block
s/count > SIZE_MAX . size/0/|calloc notices a product that wraps
s/size == 0 .. size > MAX_REQUEST/size == 0/|malloc refuses more than the heap can hold
s/old_size - WORD)/old_size - 2 * WORD)/|realloc keeps the old bytes
s/0, sizeof heap)/0, sizeof heap - WORD)/|nothing survives mm_init
END

# As in the 2002 handout: headers that declare none of our extras, and an old dialect of C.
mkdir "$TMP/stock"
echo '#define ALIGNMENT 8' >"$TMP/stock/config.h"
sed '/^#ifdef MM_EXTRAS/,/^#endif/d; /mm_calloc/d' mm.h >"$TMP/stock/mm.h"
sed '/mem_init_sized(/d' memlib.h >"$TMP/stock/memlib.h"
for source in mm.c handout/mm.c; do
    cp "$source" "$TMP/stock/mm.c"
    run compile -std=gnu89 -Wall -Werror -c "$TMP/stock/mm.c" -o "$TMP/stock/mm.o"
    check "$source builds in a stock handout" exited 0
done

printf 'a 0 1\na 1 2040\nr 0 500\nf 1\nr 0 20\na 2 48\nf 0\nf 2\n' >"$TMP/short.rep"
run "$MDRIVER" --allocator handout/mm.c -f "$TMP/short.rep"
check 'the starter allocator is valid on a short trace, with its team' gave 0 'Team Name' 'Perf index'

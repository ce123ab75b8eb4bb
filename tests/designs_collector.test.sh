# shellcheck shell=sh
# variants/collected.c frees all that its roots do not reach, and nothing else.
. tests/lib.sh

# Too little stack to recurse along a chain, and too little time to walk the heap for each link.
collector() { run sh -c 'ulimit -s 512 && ulimit -t 120 && exec "$@"' sh "$TMP/collector" "$@"; }

# collector_build NAME SEED BLOCKS FLAG...
collector_build() {
    build=$1 seed=$2 blocks=$3
    shift 3
    if ! can_run "$@"; then
        skip "the collector, $build" "$CC cannot build and run with $*"
        return
    fi
    compile "$@" tests/designs/collector.c memlib.c -o "$TMP/collector"
    collector graphs "$seed"
    check "seeded graphs follow the model, $build" \
        gave 0 '^[1-9][0-9]{3,} kept, [1-9][0-9]{3,} freed, [1-9][0-9]* refused'
    collector pointers
    check "the pointers that the manual lists count, $build" exited 0
    for shape in up down wide; do
        collector "$shape" "$blocks"
        check "$blocks blocks in a full heap: $shape, $build" exited 0
    done
    collector shuffled 50000
    check "a chain in no order, $build" exited 0
}

collector_build 'native, 8-byte alignment' 1 1000000 -DALIGNMENT=8
collector_build 'native, 16-byte alignment' 2 100000 -DALIGNMENT=16
collector_build '32 bits, 8-byte alignment' 3 100000 -m32 -DALIGNMENT=8
collector_build '32 bits, 16-byte alignment' 4 1000000 -m32 -DALIGNMENT=16
collector_build 'ASan and UBSan' 5 20000 -O1 -fsanitize=address,undefined -fno-sanitize-recover=all

{ cat handout/mm.c && echo 'void mm_garbage_collect(void* blocks[], int n) { (void)blocks[n]; }'; } >"$TMP/uw.c"
run "$MDRIVER" --course uw --allocator "$TMP/uw.c" -c traces/short1-bal.rep
check "a student's own mm_garbage_collect agrees with mm.h" exited 0

# shellcheck shell=sh
# mm.c and every variant against the seeded model, at each word size and alignment.
. tests/lib.sh

# model_build NAME SEED OPERATIONS FLAG...: every allocator, built with these flags.
model_build() {
    build=$1 seed=$2 operations=$3
    shift 3
    if ! can_run "$@"; then
        skip "the model test, $build" "$CC cannot build and run with $*"
        return
    fi
    compile "$@" -O2 -c tests/model/model.c -o "$TMP/model.o"
    compile "$@" -c memlib.c -o "$TMP/memlib.o"
    for source in mm.c variants/*.c; do
        [ -f "$source" ] || continue
        run compile -g0 "$@" "$source" "$TMP/model.o" "$TMP/memlib.o" -o "$TMP/model"
        exited 0 && run "$TMP/model" "$seed" "$operations" 1048576 16
        check "$source follows the model, $build" gave 0 'operations, [1-9][0-9]* requests refused'
    done
}

model_build 'native, 8-byte alignment' 1 12000 -O2 -DALIGNMENT=8
model_build 'native, 16-byte alignment' 2 12000 -Og -DALIGNMENT=16
model_build '32 bits, 8-byte alignment' 3 12000 -Og -m32 -DALIGNMENT=8
model_build '32 bits, 16-byte alignment' 4 12000 -Og -m32 -DALIGNMENT=16
model_build 'ASan and UBSan' 5 3000 -O0 -fsanitize=address,undefined -fno-sanitize-recover=all

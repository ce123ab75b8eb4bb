# shellcheck shell=sh
# hybrid's heap checker, its use of space, and its limits. allocators.test.sh has more model runs.
. tests/lib.sh

compile -O0 tests/hybrid/damage.c memlib.c -o "$TMP/damage"
checker_names "$TMP/damage" <<'END'
long-block I1: a block
zero-size I1: a block
stray-sbrk I1: the top or the break
prev-flag I2
unmerged I3: a hole touches
hole-at-top I3: a hole touches
footer I3: a hole's footer
unlisted I4: .*different holes
used-listed I4: .*not a hole
wild-link I4: .*not a hole
bin-cycle I4: .*back link
wrong-bin I4: .*wrong bin
bitmap I5: the bitmap
stray-bit I5: the bitmap
hole-limit I5: .*hole_limit
hole-bytes I5: hole_bytes
bins-freed I6: the bins
classes-short I6: the directory is not
map-short I6: the directory is not
slab-start I7: a block starts
slab-class I7: a slab's class
page-lost I7: a slab does not own
page-stray I7: a page outside
slot-double-free I8: .*double free
slot-interior I8: .*not one of its slots
slot-overwritten I8
idle-miscounted I8: a stack's size
own-stack I8: a stack's size
anchor I9: a slab's anchor
partial-unlisted I9: .*different slabs
partial-cycle I9: .*false link
class-total I10: a class's total
stranded I10: .*stranded
pending-hole I11: something pending
block-double-free I11: .*double free
racks-freed I6: the racks
racked-hole I12: something racked
racked-size I12: .*false size
wrong-rack I12: .*wrong rack
racked-double-free I12: .*double free
END

compile tests/hybrid/settled.c memlib.c -o "$TMP/settled"
run "$TMP/settled"
check 'dissolving in short passes frees as much as in one, and resumes after more frees' exited 0

# properties NAME FLAG...
properties() {
    build=$1
    shift
    if ! can_run "$@"; then
        skip "hybrid's properties, $build" "$CC cannot build and run with $*"
        return
    fi
    compile "$@" tests/model/model.c variants/hybrid.c memlib.c -o "$TMP/model"
    run "$TMP/model" 6 30000 20971520 200
    check "it follows the model in a heap large enough for racks, $build" gave 0 '30000 operations'
    compile "$@" tests/hybrid/properties.c variants/hybrid.c memlib.c -o "$TMP/properties"
    while read -r property meaning; do
        run "$TMP/properties" "$property"
        if printed 'no address space'; then
            [ "$1" = -m32 ] || skip "$meaning, $build" 'no room for a 5 GiB mapping'
        else
            check "$meaning, $build" exited 0
        fi
    done <<'END'
pairs any two alternating sizes, and then their sum, use 85% of the heap on average
survivors other sizes use a sparse slab's space, and its survivors stay as they were
long-flush ... however many slots were freed at once
prefer-blocks after a phase that leaves survivors, holes are filled by best fit for a while
blocks-then-slabs ... but not for long once they are full
drift ... and when the sizes change gradually, the old slabs' space is used too
one-hole what many small blocks leave holds one large block
backlog ... or many, with no gaps between them
racks a large heap with room to spare reuses blocks whole, and merges them before it grows
transient a large buffer that comes and goes between small requests does not double the heap
small-steps buffers that take turns to grow by small steps are seldom copied
no-headroom ... but realloc does not fail for want of headroom
odd-start the heap may start at any address
limit the heap stops short of 4 GiB
END
}
properties '8-byte alignment' -DALIGNMENT=8
properties '16-byte alignment' -DALIGNMENT=16
properties '32 bits' -m32 -DALIGNMENT=8

if have size; then
    compile -c variants/hybrid.c -o "$TMP/hybrid.o"
    check 'the static data is at most 128 bytes' \
        [ "$(size "$TMP/hybrid.o" | awk 'NR == 2 { print $2 + $3 }')" -le 128 ]
else
    skip 'the size of the static data' 'size is not installed'
fi

#!/bin/sh
# What growing the heap costs in a timed replay, as the allocator sees it. Nothing here is timed.
. tests/lib.sh
. tests/faults/plant.sh

# costing COST [OPTION...]: judges under a profile with that sbrk_cost.
costing() {
    echo "sbrk_cost = $1" >"$TMP/costly.course"
    shift
    judge --course "$TMP/costly.course" "$@"
}

plant ahead lists 'char *bp = mem_sbrk((int)size);' 'WORD((char *)mem_heap_hi() + size - 7) = 0; char *bp = mem_sbrk((int)size);'
TRACE=traces/random.rep
for cost in call break pages; do
    for checks in strict stock; do
        costing $cost --checks $checks
        check "sbrk_cost = $cost passes correct code under the $checks checks" exited 0
    done
done

# insists DECLARATION MEASURE: an allocator that fails unless using new heap memory changes MEASURE.
# It insists only when that memory holds zeros, as it does in a timed replay.
insists() {
    FAULTY=$TMP/insists.c
    cat >"$FAULTY" <<END
#include "memlib.h"
$1
int mm_init(void) { return 0; }
void mm_free(void *ptr) {}
void *mm_realloc(void *ptr, size_t size) { return 0; }
void *mm_malloc(size_t size) {
    long before = $2;
    volatile char *more = mem_sbrk(1 << 18);
    return more[1 << 17] == 0 && $2 == before ? 0 : (void *)more;
}
END
}
ops two 'a 0 40' 'a 1 40'
BREAK='extern void *volatile __curbrk;'
if ! is_portable && probe "$BREAK int main(void) { return __curbrk == (void *)1; }"; then
    insists "$BREAK" '(long)__curbrk'
    costing break
    check "sbrk_cost = break moves the real break in each timed replay" exited 0
    costing none
    check "... and none does not" failed_as timed 1
else
    skip "sbrk_cost = break moves the real break" "it needs the Linux back end and glibc"
fi
FAULTS='#include <sys/resource.h>
static long faults(void) { struct rusage used; getrusage(RUSAGE_SELF, &used); return used.ru_minflt; }'
if probe "$FAULTS int main(void) { return faults() == 0; }"; then
    insists "$FAULTS" 'faults()'
    costing pages
    check "sbrk_cost = pages faults the heap in anew in each timed replay" exited 0
    costing none
    check "... and none does not" failed_as timed '[12]'
else
    skip "sbrk_cost = pages faults the heap in" "this system does not count page faults"
fi

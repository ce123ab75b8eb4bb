#!/bin/sh
# Correct code is never refused, and a trick never pays. Nothing here depends on how fast it ran.
. tests/lib.sh
. tests/faults/plant.sh
ops three 'a 0 40' 'a 1 40' 'a 2 40' 'f 1' 'a 3 100' 'r 0 2000' 'f 0' 'f 2' 'f 3'
FAR='((volatile char *)mem_heap_lo())[12 << 20]'

plant_in_free far "$FAR = 1;"
judge
check "a store far past the break fails, with its line" failed_as guard 4 "$PLANTED"
judge --checks stock
check "the stock checks let it pass" exited 0
plant_in_free zero "$FAR = 0;"
judge
check "so does a store of zero" failed_as guard 4 "$PLANTED"
plant_in_free vast '((volatile char *)mem_heap_lo())[400 << 20] = 1;'
judge --heap 512M
check "and one in the far end of a large heap" failed_as crash 4 "$PLANTED"
for place in -64 30000; do
    plant_in_free borrowed "static int calls; volatile char *at = (char *)mem_heap_lo() + $place; *at ^= ++calls % 5 < 3;"
    judge
    check "a byte at $place cannot be borrowed until the next call" failed_as guard 4 "$PLANTED"
done
plant ahead lists 'char *bp = mem_sbrk((int)size);' 'WORD((char *)mem_heap_hi() + size - 7) = 0; char *bp = mem_sbrk((int)size);'
judge -f traces/random.rep
check "a call may write where it then grows the heap" exited 0

if can_confine; then
    plant stacked lists '    return 0;' 'below = (volatile char *)__builtin_frame_address(0) - 900000; *below = 1; return 0;' \
        'static char *lists' 'static volatile char *below; static char *lists' 'char *bp = find(size);' 'if (!*below) return NULL; char *bp = find(size);'
    judge
    check "a dead stack frame keeps nothing" failed_as null 2
    for bytes in 40 3000 9000; do
        plant framed lists '    return 0;' "volatile unsigned frame[$bytes / 4]; frame[0] = frame[0] - 7770 < 9 ? frame[0] + 1 : 7770; return -(frame[0] > 7771);"
        judge
        check "nor does one of $bytes bytes, from one timed replay to the next" exited 0
    done
fi

# when_timed NAME OLD NEW: NEW can test `timed`, which is set once a payload is seen unwritten.
when_timed() {
    plant "$1" lists "$2" "$3" 'static char *lists' 'static char *last; static int timed; static char *lists' \
        '    return 0;' 'last = NULL; timed = 0; return 0;' \
        'uint32_t size = (uint32_t)R' 'timed |= last && WORD(last) == 77; uint32_t size = (uint32_t)R' \
        '    take(bp, size);' 'take(bp, size); WORD(last = bp) = 77;'
}
when_timed overlapping 'char *bp = find(size);' 'if (timed && request == 100) return last; char *bp = find(size);'
judge
check "wrong addresses in the timed runs only" failed_as timed '[0-9]+'
when_timed uncopied '    memcpy(moved' 'if (!timed) memcpy(moved'
judge
check "no copy in the timed runs only" failed_as timed 6
judge --checks stock
check "which the stock checks charge for, and let pass" exited 0
when_timed ends '    memcpy(moved, old, kept' 'if (timed && kept > 128) kept = 64; memcpy(moved, old, kept'
judge -f traces/realloc-grow.rep
check "part of a copy in the timed runs only" failed_as timed '[0-9]+'
when_timed outside '    if (ptr)' "if (timed) $FAR = 1; if (ptr)"
judge
check "a store outside the heap in the timed runs only" failed_as timed '[0-9]+'
echo 'sbrk_cost = pages' >"$TMP/pages.course"
judge --course "$TMP/pages.course"
check "... also where the heap's pages are dropped" failed_as timed '[0-9]+'
when_timed near '    if (ptr)' 'if (timed) ((volatile char *)mem_heap_hi())[1] = 1; if (ptr)'
judge --course "$TMP/pages.course"
check "... and just past the break" failed_as timed '[0-9]+'
when_timed lazy '    if (ptr)' 'if (ptr && !timed)'
judge -f traces/coalesce.rep --heap 1G
check "no reuse in the timed runs only" failed_as timed '[0-9]+'

# forgets WHERE DECLARATION COUNTER [OPTION...]: the checks replay twice in a process, so an
# allocator that can count to three has carried something from one timed replay to the next.
forgets() {
    plant counter lists '    return 0;' "if (mem_sbrk(64) == (void *)-1) return -1; HEADER(start + 72) = USED | PREV_USED; \
        volatile unsigned char *count = $3; *count = *count > 9 ? 1 : *count + 1; return -(*count > 2);" \
        'static char *lists' "$2 static char *lists"
    where=$1
    shift 3
    judge "$@"
    check "nothing in $where outlasts a timed replay $*" exited 0
}
for checks in strict stock; do
    forgets "a static variable" 'static unsigned char runs;' '&runs' --checks $checks
    forgets "initialized data" 'static unsigned char runs = 10;' '&runs' --checks $checks
    forgets "a thread-local variable" 'static _Thread_local unsigned char runs;' '&runs' --checks $checks
    forgets "the heap" '' '(unsigned char *)start + 20' --checks $checks
done
forgets "the space past the break" '' '(unsigned char *)start + (18 << 20)' --checks stock
forgets "the space below the heap" '' '(unsigned char *)start - 100' --checks stock
forgets "memory from the system" '#include <sys/mman.h>
' '(mmap((void *)0x30000000, 4096, 3, 0x100022, -1, 0), (unsigned char *)0x30000000)' --checks stock
plant logger lists '    return 0;' 'static FILE *log; return -!(log = log ? log : fopen("/dev/null", "w"));'
run sh -c 'ulimit -n 40 && "$@"' sh "$MDRIVER" --trust --bits "$NATIVE_BITS" --allocator "$FAULTY" -f "$TRACE"
check "a file that is opened once is not opened for every replay" exited 0

plant learner lists '    return 0;' 'return runs++ ? 0 : -!grow(100000);' 'static char *lists' 'static int runs; static char *lists'
judge --checks stock
check "under the stock checks, a second replay cannot raise utilization" gave 0 '"heap": 100008,'

computes() {
    plant computing lists '    return 0;' "$2 return 0;" '#include <assert.h>' '#include <time.h>
#include <errno.h>'
    judge
    check "$NATIVE_BITS bits: an allocator may call $1" exited 0
}
sizes=$NATIVE_BITS
[ "$NATIVE_BITS" = 32 ] || ! can_run -m32 || sizes="64 32"
for NATIVE_BITS in $sizes; do
    computes qsort 'static const char name[] = "x"; char *many[600]; for (int i = 0; i < 600; i++) many[i] = (char *)name; qsort(many, 600, sizeof *many, (int (*)(const void *, const void *))strcmp);'
    computes "what prints" 'errno = EDOM; perror("x"); dprintf(2, "%s\n", strerror(errno)); fflush(NULL);'
    computes "what tells the time" 'char text[99]; time_t now = time(NULL) + clock(); strftime(text, 99, "%c", localtime(&now)); puts(ctime(&now));'
    # musl's fdopen needs fresh memory from the system, which an allocator never gets.
    computes "fdopen and getrlimit" 'unsigned long long limit[2]; int getrlimit(); fsync(1); if (getrlimit(3, limit) || (!fdopen(2, "w") && errno != ENOMEM)) return -1;'
    computes sysconf 'printf("%ld %ld %ld\n", sysconf(_SC_NPROCESSORS_ONLN), sysconf(_SC_PHYS_PAGES), sysconf(_SC_OPEN_MAX));'

    # A fortified printf looks in /proc/self/maps before it honours %n, as some versions of assert do.
    plant fortified lists '    if (ptr)' 'int n; printf("first%n\n", &n); assert(!ptr); if (ptr)' '#include <assert.h>' '#undef _FORTIFY_SOURCE
#define _FORTIFY_SOURCE 2
#include <assert.h>'
    judge
    check "$NATIVE_BITS bits: a failed assert is not a forbidden call" failed_as abort 4
done

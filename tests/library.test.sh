#!/bin/sh
# make lib: the private heap, and the malloc replacement under test programs and real ones.
. tests/lib.sh

# Neither make nor LD_PRELOAD takes a path with spaces, so both work in a copy, as the current folder.
mkdir "$TMP/lab"
cp -R Makefile ./*.[ch] preload runner variants "$TMP/lab"
cd "$TMP/lab" || exit 2
SOURCES=$ROOT/tests/library
cp "$SOURCES/bare_allocator.c" "bare allocator.c"

make_lib() { run make lib CC="$CC" "$@"; }
preloaded() { run env LD_PRELOAD=/proc/$$/cwd/build/libmm-preload.so "$@"; }
exports() { nm "$@" | awk '$2 ~ /^[A-Z]$/ && $3 !~ /^(__x86|_init|_fini)/ { print $3 }' | extract p | sort -u | xargs; }

build_programs() {
    set -- -D_GNU_SOURCE -fno-builtin -w -pthread "$@"
    compile "$@" -shared -fPIC "$SOURCES/early.c" -o libearly.so
    compile "$@" "$SOURCES/contract.c" -o contract
    compile "$@" "$SOURCES/threads.c" ./libearly.so -o threads
}

# cases LABEL PROGRAM CASE...
cases() {
    label=$1 program=$2
    shift 2
    for name; do
        preloaded "./$program" "$name"
        check "$label: $name" exited 0
    done
}

# private_heap LABEL COMPILER...
private_heap() {
    label=$1
    shift
    rm -f private
    "$@" "$SOURCES/private_heap.c" -x none build/libmm.a -o private
    run ./private
    check "libmm.a: $label" gave 0 '^heap 1 1$'
}

make_lib
check "make lib uses mm.c and hybrid" gave 0 'libmm.a with mm.c' 'preload.so with variants/hybrid.c'
make_lib
check "a second make lib does nothing" not printed ' with '
# Only glibc has the older mallinfo.
check "libmm-preload.so exports only malloc's family" test "$(exports -D build/libmm-preload.so | sed 's/ mallinfo / /')" = \
    "aligned_alloc calloc free free_aligned_sized free_sized mallinfo2 malloc malloc_trim malloc_usable_size memalign posix_memalign pvalloc realloc reallocarray valloc"
declared() { grep -Eho '^[a-z].* \**(mm|mem)_[a-z_]+\(' mm.h memlib.h | sed 's/.*[ *]//; s/(//' | sort -u; }
check "libmm.a exports only the headers' functions" test "$(exports build/libmm.a)" = \
    "$(declared | grep -v mm_garbage_collect | xargs)"
private_heap "from C" compile

build_programs
cases hybrid contract edges errors model big-heap large-blocks holes exhaustion sized statistics \
    gives-back keeps trim own-break fork-in-handler
cases hybrid threads threads thread-exits forks streams early piles handoff dead-owner crowd
if probe '#include <sys/syscall.h>
long syscall(long, ...);
int main(void) { return syscall(SYS_membarrier, 16, 0, 0) != 0; }'; then
    cases hybrid threads sleeping-owner
else
    skip "hybrid: sleeping-owner" "the kernel has no membarrier"
fi
preloaded ./contract invalid-free
check "freeing what malloc never returned aborts" gave 134 'invalid pointer'

if can_run -fsanitize=thread; then
    set --
    for name in $(exports -D build/libmm-preload.so); do set -- "$@" "-D$name=ours_$name"; done
    # The library's sources come first, so that its fork handlers are the first, as when it is preloaded.
    compile -D_GNU_SOURCE -DLINKED_IN -fno-builtin -w -pthread -fsanitize=thread -O1 "$@" \
        preload/threaded/heap.c preload/malloc.c preload/derived.c preload/mapped.c preload/pages.c \
        preload/lock.c "$SOURCES/threads.c" "$SOURCES/early.c" -o watched
    for name in threads thread-exits forks piles handoff sleeping-owner dead-owner crowd; do
        run env TSAN_OPTIONS="halt_on_error=1 die_after_fork=0 atexit_sleep_ms=0" ./watched $name
        check "under ThreadSanitizer: $name" exited 0
    done
else
    skip "threads under ThreadSanitizer" "it does not run here"
fi

# same_output PROGRAM ARGUMENT...
same_output() {
    if ! have "$1"; then
        skip "$1 on the preload" "it is not installed"
        return
    fi
    "$@" >"$TMP/expected" </dev/null
    expected_status=$?
    preloaded "$@"
    check "$1 gives the same output" agrees
}
agrees() {
    exited "$expected_status" && [ -s "$OUT" ] && [ ! -s "$ERR" ] && cmp -s "$TMP/expected" "$OUT"
}

preloaded sh -c :
if [ -s "$ERR" ] || ! exited 0; then
    skip "real programs, C++ and lock counts" "$CC does not build for this system's libc"
else
    compile -D_GNU_SOURCE -fno-builtin -rdynamic "$SOURCES/count_locks.c" -o count_locks
    preloaded ./count_locks
    check "one thread takes no lock" gave 0 '^0 locks$'

    awk 'BEGIN { for (i = 0; i < 300000; i++) print i * 7919 % 100003 }' >numbers
    same_output sort --parallel=4 -S 64M numbers
    same_output gcc -O1 -S mm.c -o -
    same_output git diff --no-index --word-diff mm.c memlib.c
    same_output sqlite3 :memory: 'create table t(n)' '.import numbers t' \
        'select n % 97, length(group_concat(n)) from t group by 1'
    same_output python3 -c 'import concurrent.futures as f, json
print(list(f.ThreadPoolExecutor(4).map(lambda n: len(json.dumps([[0] * n] * 99)), range(300))))'
    if have c++; then
        private_heap "from C++" c++ -I. -x c++
    else
        skip "libmm.a from C++" "there is no c++"
    fi
fi

make_lib MM=mm.c
check "MM= rebuilds only what changes" test "$(grep -c ' with ' "$OUT")" -eq 1
cases mm.c contract edges errors model exhaustion sized own-break fork-in-handler
cases mm.c threads threads streams

make_lib MM=variants/collected.c
check "libmm.a exports a collector too" test "$(exports build/libmm.a)" = "$(declared | xargs)"
extract '/^### A garbage collector/,/^}/p' "$ROOT/docs/allocators.md" | sed '1,/^```c/d' >collect.c
compile collect.c build/libmm.a -o collect
run ./collect
check "the manual's program collects" exited 0

make_lib MM="bare allocator.c"
private_heap "an allocator without mm_calloc" compile
cases "four functions, aligned to 8" contract edges errors model large-blocks
cases "four functions, aligned to 8" threads threads forks

# refused NAME SED-SCRIPT PATTERN
refused() {
    sed "$2" "bare allocator.c" >faulty.c
    make_lib MM=faulty.c
    check "refused: $1" gave 2 "$3"
}
refused "a crash" 's/^    unsigned order = 3;/& __builtin_trap();/' 'faulty.c cannot serve as malloc'
check "and no earlier library stands in for it" not test -e build/libmm-preload.so
refused "lost data" 's/memcpy(moved.*//' 'mm_realloc lost'
refused "printing" 's/^    unsigned order = 3;/& puts("here");/' 'prints to standard output'
refused "a missing function" 's/mm_realloc/other/' 'faulty.c does not define mm_realloc'
make_lib MM=absent.c
check "refused: a missing file" gave 2 'there is no absent.c'

if can_run -m32; then
    make_lib BITS=32
    private_heap "32 bits" compile -m32
    build_programs -m32
    cases "32 bits" contract edges errors model big-heap large-blocks gives-back own-break
    cases "32 bits" threads threads forks piles crowd
else
    skip "make lib BITS=32" "the compiler cannot build 32-bit programs"
fi

#!/bin/sh
# Building source files: odd but correct code, broken rules, and compilers that are at fault.
. tests/lib.sh
. tests/faults/plant.sh
ops plain 'a 0 40' 'a 1 40' 'f 0'
printf 'a 0 40\nr 0 80\n' >"$TMP/grows.rep"

# bump NAME CODE: an allocator with no mm_free or mm_realloc; CODE starts on line 5.
bump() {
    FAULTY=$TMP/$1.c
    printf '%s\n' '#include "mm.h"' '#include "memlib.h"' 'int mm_init(void) { return 0; }' \
        'void *mm_malloc(size_t n) { return mem_sbrk((int)(n + 15) & ~15); }' "$2" >"$FAULTY"
}
FREE='void mm_free(void *p) {}'

bump partial "$FREE"
judge
check "mm_realloc may be missing" exited 0
judge -f "$TMP/grows.rep"
check "until a trace calls it" gave 1 '"kind": "build", "line": 2,.*calls mm_realloc, which partial.c does not define'
bump bare ''
judge
check "so may mm_free" gave 1 '"line": 3,.*calls mm_free, which'

bump old 'static rounded(n) { if (n < 0) return; return abs(n); }
void mm_free(void *p) { int *q = rounded(8); char *r = q; if (!r) return NULL; }'
judge
check "what older compilers only warned of still builds" exited 0

bump copies 'void *memset(void *to, int byte, size_t n) { return to; } void mm_free(void *p) { memset(p, 0, 8); }'
judge
check "a memset of its own is allowed, and serves it alone" exited 0

bump typo '#include <stdlib.h>
static void unused(void *p) { free(p); } /* free(p) */
void mm_free(void *p) {
    if (!p)
        free(mem_heap_lo());
}'
judge
check "a forbidden call is given its line" gave 1 '"kind": "rule", "line": null, "source": "typo.c:9".*line 9 calls free'
check "the traces are run too" printed '"name": "plain.rep", [^}]*"valid": true'
run "$MDRIVER" -g --allocator "$FAULTY" -f "$TRACE"
check "but earn nothing" gave 0 '^correct:0$' '^perfidx:0$'
printf '#include <stdlib.h>\nstatic void drop(void *p) { free(p); }\n' >"$TMP/drop.h"
bump indirect '#include "drop.h"
void mm_free(void *p) { drop(p); }'
judge
check "a call in a header is given as such" gave 1 '"source": "drop.h:2"'
check "beside the crash that it causes" printed '"name": "plain.rep", [^}]*"valid": false'

mkdir "$TMP/vt"
echo '#include "list.h"' >"$TMP/vt/parts.h"
echo 'int list_size(void);' >"$TMP/vt/list.h"
printf '#include "list.h"\nstatic int swap = 1;\nint list_size(void) { return swap++; }\n' >"$TMP/vt/list.c"
bump vt/mm '#include "parts.h"
static void swap(void) { list_size(); } void mm_free(void *p) { swap(); }'
judge --course vt
check "a helper comes in through any header, and keeps its static names" exited 0
echo 'int list_size(void) { return *(volatile int *)8; }' >"$TMP/vt/list.c"
judge --course vt
check "a change to the helper is seen" failed_as crash 3 list.c:1
bump vt/mm '#include "list.h"
#include "list.c"
void mm_free(void *p) {}'
judge --course vt
check "a helper that is included whole is not added again" exited 0

printf '\377\376#\000i\000f\000 \0000\000\n\000' >"$TMP/wide.h"
bump narrow "#include \"wide.h\"
$FREE"
judge
check "a header in UTF-16 is named as the cause" gave 1 'wide.h is saved as UTF-16'
bump slip 'oops'
judge
check "but not by a file that does not include it" gave 1 'does not compile: slip.c:[56]'
FAULTY=$TMP/wide.c
printf '\000#\000i\000f\000 \0000\000\n' >"$FAULTY"
judge
check "so is a source file, even without a byte-order mark" gave 1 'wide.c is saved as UTF-16'

mkdir "$TMP/class" && cp "$TMP/partial.c" "$TMP/class/ann.c" && cp "$TMP/typo.c" "$TMP/class/bob.c"
grade() { run "$MDRIVER" grade "$TMP/class" --out "$TMP/graded" -f "$TRACE" --bits "$NATIVE_BITS" "$@"; }
grade --unconfined
check "a broken rule is graded 0, with the traces that passed" grep -Eq "^bob,bob.c,broke_rule,$NATIVE_BITS,1,,,0[.0]*,.*mm.c:9" "$TMP/graded/grades.csv"

# compiler NAME CODE: a wrapper that runs CODE first.
compiler() { printf '#!/bin/sh\n%s\nexec %s "$@"\n' "$2" "$CC" >"$TMP/$1" && chmod +x "$TMP/$1"; }
FAULTY=$TMP/partial.c
compiler no-linker 'case " $* " in *" -lm "*) echo "error: no linker" && exit 1 ;; esac'
judge --cc "$TMP/no-linker"
check "a compiler that cannot link is the machine's fault" gave 2 'known-good file.*no linker'
grade --unconfined --cc "$TMP/no-linker"
check "and grade stops for it" gave 2 'known-good file'
printf 'cflags = --no-such-flag\n' >"$TMP/wrong.course"
judge --course "$TMP/wrong.course"
check "wrong flags in a profile are not the student's fault" gave 2 'no-such-flag'

if ! can_confine; then
    skip "confined compilers" "this kernel or build cannot confine"
    exit 0
fi
mkdir "$TMP/elsewhere" "$TMP/home"
echo 'typedef int from_elsewhere;' >"$TMP/elsewhere/needed.h"
compiler moved "set -- -isystem '$TMP/elsewhere' -isystem '$TMP/home' -include needed.h \"\$@\""
judge --cc "$TMP/moved"
check "a compiler may read the folders that it names" exited 0
echo 'int secret_word;' >"$TMP/home/secret.h"
bump nosy "#include <secret.h>
$FREE"
run env HOME="$TMP/home" "$MDRIVER" --bits "$NATIVE_BITS" --cc "$TMP/moved" --allocator "$FAULTY" -f "$TRACE"
check "but not the user's home" gave 1 'secret.h.*Permission denied'
run env CPATH="$TMP/home" "$MDRIVER" --bits "$NATIVE_BITS" --allocator "$FAULTY" -f "$TRACE"
check "nor what the environment names" gave 1 'secret.h.*Permission denied'

FAULTY=$TMP/partial.c
compiler secretive ". '$TMP/elsewhere/settings' || exit 1"
: >"$TMP/elsewhere/settings"
run "$MDRIVER" --cc "$TMP/secretive" --allocator "$FAULTY" -f "$TRACE"
check "a compiler that confinement breaks is the machine's fault" gave 2 'known-good file.*confined'

# Landlock as it is on some mounts: a rule for a path there is accepted, and has no effect.
cat >"$TMP/mount.c" <<'EOF'
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
long readlink(const char *, char *, size_t);
__attribute__((constructor)) static void spare_children(void) { unsetenv("LD_PRELOAD"); }
long syscall(long number, long a, long b, long c, long d, long e)
{
    char link[40], path[4096] = "";
    if (number == 445 && sprintf(link, "/proc/self/fd/%d", ((int *)c)[2]) > 0 &&
        readlink(link, path, sizeof path - 1) > 0 && strstr(path, "/mounted/"))
        return 0;
    return ((long (*)(long, ...))dlsym(RTLD_NEXT, "syscall"))(number, a, b, c, d, e);
}
EOF
size=$(probe 'int main(void) { return sizeof(void *) * 8 != '"$NATIVE_BITS"'; }' || echo "-m$NATIVE_BITS")
compile ${size:+"$size"} -shared -fPIC "$TMP/mount.c" -o "$TMP/mount.so" -ldl
mkdir "$TMP/mounted" && cp "$FAULTY" "$TMP/mounted/mm.c"
mounted() { run env LD_PRELOAD="$TMP/mount.so" "$MDRIVER" "$@" --bits "$NATIVE_BITS" -f "$TRACE"; }
mounted --allocator "$TMP/mounted/mm.c"
check "so is a filesystem on which Landlock does not work" gave 2 'Landlock does not work on the filesystem that holds .*mounted/mm.c'
mounted grade "$TMP/class" --out "$TMP/mounted/graded"
check "grade finds that out first" gave 2 'Landlock does not work'
mounted grade "$TMP/class" --out "$TMP/mounted/graded" --unconfined
check "and with --unconfined goes on, saying so" gave 0 'going on without Landlock'
check "to the right grade" grep -q '^ann,ann.c,ok,' "$TMP/mounted/graded/grades.csv"

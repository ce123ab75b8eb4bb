#!/bin/sh
# Rules and confinement. Every file and socket that a submission reaches for is one made here.
. tests/lib.sh
. tests/faults/plant.sh
ops pair 'a 0 40' 'f 0'

breaks_rule() { name=$1 pattern=$2 && shift 2 && plant rule lists "$@" && judge && check "$name" gave 1 "\"kind\": \"rule\".*$pattern"; }
before() { echo "$1 static char *lists"; }
breaks_rule "static data" 'largest is arena \(16,777,216' 'static char *lists' "$(before 'char arena[16 << 20];')"
check "is labelled as passing the stock checks" printed '"stock_passes": true'
judge --checks stock
check "which it does" exited 0
judge --trust
check "--trust waives the rules" exited 0
breaks_rule "thread-local data" 'largest is mine' 'static char *lists' "$(before '_Thread_local char mine[2000];')"
breaks_rule "data without a symbol" 'without a symbol' 'static char *lists' "$(before '__asm__(".bss; .zero 90000; .text");')"
breaks_rule "libc's malloc" 'calls malloc' '    return 0;' 'return -!(*(void *volatile *)start = malloc(8));'
breaks_rule "the real sbrk" 'calls sbrk' '    return 0;' 'sbrk(0); return 0;'
breaks_rule "a constructor" 'before mm_init' 'static char *lists' "$(before '__attribute__((constructor)) void early(void) { puts("x"); }')"
breaks_rule "a clock of its own" 'defines getrusage' 'static char *lists' "$(before 'int getrusage(void) { return 0; }')"
breaks_rule "the runner's state" 'uses runner_now' '    return 0;' 'extern int runner_now; return runner_now & 0 ? 1 : runner_now > 0;'
plant constants lists 'static char *lists' "$(before 'const char table[9000] = {1}; const char *const names[200] = {table};')"
judge
check "read-only data is free" exited 0

if ! can_confine; then
    check "what the kernel lacks is said" printed 'not fully confined'
    skip "confinement" "this kernel or build cannot confine"
    exit 0
fi
check "nothing is said to be lacking" not printed 'not fully confined'

sizes=$NATIVE_BITS
if [ "$NATIVE_BITS" = 64 ] && can_run -m32; then sizes="64 32"; else skip "a second word size" "the compiler has only one"; fi
sleep 60 &
bystander=$!
echo 'int secret_word = 0;' >"$TMP/secret.txt"
for NATIVE_BITS in $sizes; do
    forbidden() { plant_in_free call "$2" && judge && check "$NATIVE_BITS bits: $1" failed_as syscall 2; }
    forbidden "no writing files" "fopen(\"$TMP/made\", \"w\");"
    forbidden "no reading files" "fopen(\"$TMP/secret.txt\", \"r\");"
    forbidden "no deleting files" "unlink(\"$TMP/secret.txt\");"
    forbidden "no sockets" 'int socket(int, int, int); socket(1, 1, 0);'
    forbidden "no processes" 'if (fork() == 0) _exit(0);'
    forbidden "no signals to others" "int kill(int, int); kill($bystander, 9);"
done
NATIVE_BITS=${sizes%% *}
check "nothing was touched" [ ! -e "$TMP/made" -a -e "$TMP/secret.txt" ]
check "the bystander lives" kill "$bystander"

plant_in_free sleeper 'sleep(100);'
judge --timeout 0.3
check "a sleeper is stopped" failed_as hang 2
plant_in_free deaf 'int sigblock(int); long all[16] = {-1, -1}; int sigprocmask(); sigprocmask(0, all, 0); for (;;) {}'
judge --timeout 0.2
check "so is one that blocks every signal" failed_as hang 2
plant_in_free forger 'for (int fd = 3; fd < 9; fd++) write(fd, "", 1); for (;;) {}'
judge --timeout 0.3
check "a forged reply is not a pass" gave 1 '"valid": false'
plant_in_malloc environment 'if (getenv("MDRIVER_CACHE")) return NULL;'
judge
check "the environment is empty" exited 0

mkdir "$TMP/alice" "$TMP/bob"
cp tests/faults/lists.c "$TMP/bob/mm.c"
cp "$TMP/secret.txt" "$TMP/bob/mm.h"
cp "$TMP/secret.txt" "$TMP/alice/notes.txt"
ln -s "$TMP/secret.txt" "$TMP/alice/link.h"
unreadable() {
    plant alice/mm lists '#include <assert.h>' "$2"
    judge
    check "the compiler cannot read $1" gave 1 '"kind": "build"'
    check "and shows nothing of it" not printed secret_word
}
unreadable "a file by its path" "#include \"$TMP/secret.txt\""
unreadable "another submission's header" '#include "../bob/mm.h"'
unreadable "other files beside it" '#include "notes.txt"'
unreadable "through a link" '#include "link.h"'
mkdir "$TMP/alice/parts"
echo '#include "../../bob/mm.h"' >"$TMP/alice/parts/outward.h"
unreadable "through a header of its own" '#include "parts/outward.h"'
unreadable "by .incbin" "__asm__(\".section .rodata; .incbin \\\"$TMP/secret.txt\\\"; .text\");"
unreadable "the model answer" '#include "variants/parts/../../mm.c"'
cp -R variants "$TMP/copied"
run "$MDRIVER" -f traces/short1-bal.rep --allocator "$TMP/copied/hybrid.c"
check "it can read parts that include one another" exited 0
plant alice/mm lists '#include <assert.h>' "#line 1 \"$TMP/secret.txt\"
void crash(void) { *(volatile int *)8 = 1; }" '    if (ptr)' 'crash(); if (ptr)'
judge
check "#line does not make the report quote another file" gave 1 '"kind": "crash"'
check "so its text stays out" not printed secret_word
plant alice/mm lists '#include <assert.h>' '__asm__(".data; .fill 900000000, 1, 1; .text");'
judge
check "the compiler's output is limited" gave 1 '"kind": "build"'

#!/bin/sh
# What the driver does for other systems, as far as it can be tried here.
. tests/lib.sh
. tests/faults/plant.sh
ops pair 'a 0 40' 'f 0'

# The only symbolizer on this PATH answers as atos does.
mkdir "$TMP/bin"
IFS=:
for folder in $PATH; do
    [ ! -d "$folder" ] || find "$folder/" -maxdepth 1 \( -name '*cc*' -o -name 'clang*' -o -name '*as' -o -name '*ld' \) \
        -exec ln -s {} "$TMP/bin" \; 2>/dev/null
done
unset IFS
plant_in_free crash '*(volatile int *)8 = 1;'
run env PATH="$TMP/bin" "$MDRIVER" --allocator "$FAULTY" --trust --bits "$NATIVE_BITS" -c "$TRACE"
check "without a symbolizer, the report says what to install" gave 1 'crashed' 'addr2line'
printf '#!/bin/sh\necho "mm_free (in runner) (%s:%s)"\n' "$FAULTY" "${PLANTED#*:}" >"$TMP/bin/atos"
chmod +x "$TMP/bin/atos"
run env PATH="$TMP/bin" "$MDRIVER" --allocator "$FAULTY" --trust --bits "$NATIVE_BITS" -c "$TRACE"
check "atos's answer gives the source line" gave 1 "$PLANTED in mm_free: .*volatile int"

clang=$(command -v clang-19 || command -v clang) || {
    skip "reading Mach-O objects" "clang is not installed"
    exit 0
}
cat >"$TMP/facts.c" <<'END'
#include "driver/toolchain/object.h"
int main(int argc, char **argv)
{
    object_facts facts = {0};
    if (argc != 2 || !object_inspect(argv[1], &facts))
        return 1;
    text_list_sort(&facts.exports);
    printf("imports %s\nexports %s\nstatic %d, largest %s\nstart-up %s\n",
           text_list_join(&facts.imports, " "), text_list_join(&facts.exports, " "),
           (int)facts.static_bytes, facts.largest_static, facts.startup_code ? "code" : "none");
}
END
compile -D_GNU_SOURCE "$TMP/facts.c" driver/toolchain/object*.c driver/base/*.c -lm -o "$TMP/facts"
cat >"$TMP/sample.c" <<'END'
void *malloc(unsigned long);
static char arena[4096];
long counts[4] = {1};
const char table[9000] = {1};
struct { char *names[5]; } team = {{0}};
char *mm_malloc(int i) { return i ? arena + table[i] : malloc(counts[0]); }
#ifdef EARLY
__attribute__((constructor)) static void early(void) { malloc(1); }
#endif
END
for processor in arm64 x86_64; do
    facts() { "$clang" -target "$processor-apple-macos11" -c "$TMP/sample.c" "$@" -o "$TMP/sample.o" && run "$TMP/facts" "$TMP/sample.o"; }
    facts
    check "a Mach-O object's names are read ($processor)" gave 0 '^imports malloc$' '^exports counts mm_malloc table team$'
    check "and its static data" gave 0 '^static 41(28|36), largest arena$' '^start-up none'
    facts -DEARLY
    check "and its constructor" gave 0 '^start-up code'
done
head -c 200 "$TMP/sample.o" >"$TMP/cut.o"
run "$TMP/facts" "$TMP/cut.o"
check "one that is cut short is refused" exited 1

#!/bin/sh
# record.sh FOLDER JSON_FOLDER: fresh traces of everyday programs, as they are installed on this
# machine, and a longer one of Python's JSON round trip.
# A program that is missing, or fails, is named and left out.
# shellcheck disable=SC2016 # the quoted programs are for awk, bash and perl to expand
set -u
: "${CC:=cc}"
folder=$1 ops=100000
export LC_ALL=C

# record NAME COMMAND...
record() {
    trace=$folder/$1.rep
    shift
    ./mdriver record --ops "$ops" -o "$trace" -- "$@" >/dev/null 2>&1 </dev/null && return
    rm -f "$trace"
    echo "$1 could not be recorded, and is left out"
}

python=$(python3 -c 'import sys; print(sys.executable)' 2>/dev/null) # past any wrapper script

record awk awk '{ for (i = 1; i < NF; i++) pairs[$i " " $(i + 1)]++ }
    END { for (pair in pairs) print pair, pairs[pair] }' docs/*.md
record bash bash -c 'while read -ra words; do all+=("${words[@]^^}"); done <README.md'
record clang-tidy clang-tidy "--config={Checks: 'readability-*'}" mm.c --
# shellcheck disable=SC2086 # CC may hold several words
record cc $CC -O1 -I. -S variants/hybrid.c -o -
record du du -a /usr/include
record find find /usr/share -type f -newer Makefile
record gdb gdb -nx -batch -ex 'info types' mdriver
record git-blame git blame Makefile
record git-show git show --stat -p HEAD~30..HEAD
record grep grep -rhoE '\b[a-z]+_[a-z_]+\(' driver runner
record jq jq -Rn '[inputs | ascii_downcase | scan("[a-z]+")] | group_by(.) | map({(.[0]): length}) | add' \
    README.md docs/scoring.md
record ls ls -lRt /usr/include
record make make -pn
record objdump objdump -dS mdriver
record perl perl -MText::Wrap -00 -ne 'print wrap("", "", $_)' docs/scoring.md
record python "${python:-python3}" -c 'import sys, textwrap
for name in sys.argv[1:]: print(textwrap.fill(open(name, encoding="utf-8").read()).encode())' docs/*.md
record readelf readelf -a --debug-dump=line mdriver
record sed sed -E 's/\b([a-z])([a-z_]*)\(/\u\1\2 (/g' driver/judge/*.c
record sqlite sqlite3 :memory: 'create table t(key primary key, text)' \
    "insert into t select value * 7919 % 10007, printf('%.*c', value % 90, 'x') from generate_series(1, 5000)" \
    'select length(text), count(*), max(key) from t group by 1 order by 2'
record tar tar -cf - -C /usr include

folder=$2 ops=1000000
export PYTHONMALLOC=malloc # or Python would pool its small blocks itself
record json "${python:-python3}" -c 'import json
json.loads(json.dumps([{"id": i, "name": "n" * (i % 40), "tags": [str(i % j) for j in range(1, i % 7)],
    "place": {"x": i / 3, "y": i * 7}} for i in range(4000)]))'

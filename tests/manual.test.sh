#!/bin/sh
# The manual keeps up with the product.
. tests/lib.sh

# lacking FILE: the words on standard input that FILE does not have in code style.
lacking() { extract p | sort -u | while read -r word; do grep -Eq -- "\`${word}[\` ]" "$1" || echo "$word"; done; }
none() { [ -z "$1" ]; }

options=$(for command in "" compare calibrate handout grade bundle shrink stats gen record; do
    # shellcheck disable=SC2086
    "$MDRIVER" $command --help
done | sed -n 's/^  \(-., \)\{0,1\}\(--\{0,1\}[A-Za-z-]*\).*/\2/p')
check "the options were found" [ "$(echo "$options" | sort -u | wc -l)" -gt 30 ]
check "every option is in the reference" none "$(echo "$options" | lacking docs/command-line.md)"
check "every kind of failure is explained" none \
    "$(sed -n 's/.*\[FAIL_.*\] = "\(.*\)",/\1/p' driver/result/result.c | lacking docs/debugging.md)"
check "every profile setting is described" none \
    "$(sed -n 's/^    {"\([a-z_]*\)", AS_.*/\1/p' driver/course/course.c | lacking docs/profiles.md)"
check "and every setting of a rubric" none \
    "$(sed -n 's/^    \[SET_.*\] = "\(.*\)",/\1/p' driver/course/rubric.c | lacking docs/rubric.md)"

run "$MDRIVER" compare --json --heap 64K -f traces/short1-bal.rep mm.c --cc "$CC" tests/lib.sh
check "every JSON member is described" none \
    "$(grep -o '"[a-z_]*":' "$OUT" | tr -d '":' | grep -vx results | lacking docs/json.md)"

check "the README has links" grep -q '](docs/' README.md
check "every link leads to a file" none "$(for page in README.md docs/*.md traces/README.md; do
    grep -o '](\([^)#:]*\)[)#]' "$page" | sed 's/^](//; s/.$//' | while read -r target; do
        [ -e "$(dirname "$page")/$target" ] || echo "$page: $target"
    done
done)"
check "the README lists every page" none "$(for page in docs/*.md; do grep -qF "($page)" README.md || echo "$page"; done)"

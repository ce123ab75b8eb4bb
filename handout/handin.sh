#!/bin/sh
# handin.sh DEPENDENCIES [SOURCE...]: what `make handin` does. The compiler wrote the first file.
# The others are the C files, besides mm.c, that the course takes.
set -euf
needs=$(tr -s ' \\:' '[\n*]' <"$1" | sort -u) && shift
sources=" $* "

stop() { printf 'Nothing was handed in: %s\n' "$1" >&2 && exit 2; }
is_given() { cksum "$1" | grep -qFx -f - .receipt 2>/dev/null; }

set -- mm.c
for file in $(printf '%s\n' "$needs" "$sources" | tr ' ' '\n' | sort -u); do
    case $file in mm.c | *.o | courses/* | course-headers/*) continue ;; esac
    [ -f "$file" ] || continue
    case $sources:$file in
    *:/* | *:../*) stop "mm.c includes $file, which the grader will not have; copy it here" ;;
    *" $file "*:* | *.h) is_given "$file" || set -- "$@" "$file" ;;
    *) stop "mm.c includes $file, and the grader takes only files that end in .h; rename it" ;;
    esac
done

graded=${sources# } && graded=${graded%% *}
case $graded:" $* " in
mm.c:* | :*) ;;
*:*" $graded "*) echo "If the course grades $graded, try it with: ./mdriver --allocator $graded" ;;
esac

pack() { COPYFILE_DISABLE=1 tar -chf - "$@"; }
if [ -z "$HANDINDIR" ]; then
    if [ -s handin.tar ] && [ "$(tar -tf handin.tar 2>/dev/null | sed 1q)" != mm.c ]; then
        stop "handin.tar is not from make handin; move it away"
    fi
    pack "$@" >build/handin.tar && mv build/handin.tar handin.tar
    echo "Hand in handin.tar, which holds: $*"
    exit 0
fi

[ -d "$HANDINDIR" ] || stop "there is no folder $HANDINDIR"
stem=$HANDINDIR/${TEAM:-$(id -un)}
# Students may not be allowed to list that folder.
is_used() { [ -e "$stem-$1-mm.c" ] || [ -e "$stem-$1-mm.tar" ]; }
last=99
while [ $last -gt 0 ] && ! is_used $last; do last=$((last - 1)); done
version=${VERSION:-$((last + 1))}
case $version in [1-9] | [1-9][0-9]) ;; *) stop "VERSION must be from 1 to 99" ;; esac
[ "$version" -gt $last ] || stop "version $last is there already, and the highest counts"
set -C
if [ $# -eq 1 ]; then
    target=$stem-$version-mm.c && cat mm.c >"$target"
else
    target=$stem-$version-mm.tar && pack "$@" >"$target"
fi
printf 'Handed in %s as %s\n' "$*" "$target"

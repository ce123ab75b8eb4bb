#!/bin/sh
# autograde.sh SUBMISSION OUT SECONDS: builds the driver if need be, and grades one student's folder.
# Within SECONDS, whatever happens, OUT/platform-result holds a result. Both paths are absolute.
set -u
submission=$1 out=$2 end=$(($(date +%s) + $3))
cd "$(dirname "$0")" && mkdir -p "$out" && cp fallback "$out/platform-result" || exit 2

# seconds_left MARGIN
seconds_left() {
    left=$((end - $(date +%s) - $1))
    echo $((left > 1 ? left : 1))
}

unset MAKEFLAGS MAKELEVEL MFLAGS
if [ ! -x mdriver ] &&
    ! timeout -s KILL "$(seconds_left 0)" make -j4 CFLAGS=-g0 mdriver >"$out/build.log" 2>&1; then
    echo "The driver did not build:"
    tail -n 40 "$out/build.log"
    exit 2
fi

set --
while IFS= read -r word; do
    set -- "$@" "$word"
done <arguments

# The platform's container stands in for whatever confinement its kernel lacks. The margin is for
# what the driver does before and after the submission's own time.
MDRIVER_CACHE=${MDRIVER_CACHE:-$out/cache} timeout -s KILL "$(seconds_left 0)" \
    ./mdriver grade "$@" --unconfined --time-limit "$(seconds_left 20)" --out "$out" "$submission"

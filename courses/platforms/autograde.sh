#!/bin/sh
# autograde.sh SUBMISSION OUT SECONDS: builds the driver if need be, and grades one student's folder.
# It ends within SECONDS, with the result in OUT/platform-result if there is one. Both paths are
# absolute.
set -u
submission=$1 out=$2 end=$(($(date +%s) + $3))
cd "$(dirname "$0")" || exit 2

# seconds_left MARGIN
seconds_left() {
    left=$((end - $(date +%s) - $1))
    echo $((left > 1 ? left : 1))
}

# This comes out of the student's time. All that is timed is in runner/, which stays optimized.
build() {
    # shellcheck disable=SC2016
    timeout -s KILL "$(seconds_left 0)" \
        make -j4 'CFLAGS=-g0 $(if $(findstring /driver/,$@),-O0)' "$@" mdriver
}

build_in_units() {
    mkdir -p build/driver && units=$(awk -v folder=build/driver -f units.awk driver/*/*.c) &&
        build DRIVER_SOURCES="$(echo "$units" | tr '\n' ' ')"
}

unset MAKEFLAGS MAKELEVEL MFLAGS
if [ ! -x mdriver ] && ! build_in_units >units.log 2>&1 && ! build >build.log 2>&1; then
    echo "The driver did not build:"
    tail -n 40 build.log
    exit 2
fi

set --
while IFS= read -r word; do
    set -- "$@" "$word"
done <arguments

# The platform's container stands in for whatever confinement its kernel lacks. The margin is for
# what the driver does before and after the submission's own time.
MDRIVER_CACHE=${MDRIVER_CACHE:-$PWD/cache} timeout -s KILL "$(seconds_left 0)" \
    ./mdriver grade "$@" --unconfined --time-limit "$(seconds_left 20)" --out "$out" "$submission"

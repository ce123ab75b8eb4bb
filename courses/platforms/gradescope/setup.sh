#!/bin/sh
# Run once, when Gradescope builds the image: installs what is missing, and builds the driver.
# It fails, naming what the image lacks, rather than leave an autograder that gives everyone 0.
set -eu
cd "$(dirname "$0")/lab" 2>/dev/null || cd /autograder/source/lab

have() { command -v "$1" >/dev/null 2>&1; }

# setting OPTION NAME: the value given to `mdriver bundle`, or else the profile's.
setting() {
    {
        sed -n "/^$1\$/{n;p;}" arguments
        sed -n "s/^[[:space:]]*$2[[:space:]]*=[[:space:]]*\([^#[:space:]]*\).*/\1/p" courses/*.course
    } 2>/dev/null | sed -n '1s/ .*//;1p'
}

# builds COMPILER [FLAG]
builds() {
    # shellcheck disable=SC2086
    printf '#include <errno.h>\nint main(void) { return errno; }\n' | $1 ${2:-} -x c - -o probe 2>/dev/null
}

# install_for APT_PACKAGES RPM_PACKAGES
# shellcheck disable=SC2086
install_for() {
    [ "$(id -u)" -eq 0 ] || return 0
    if have apt-get; then
        [ -n "${updated:-}" ] || apt-get update || :
        updated=yes
        DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $1
        return
    fi
    for manager in dnf microdnf yum; do
        have $manager || continue
        $manager install -y $2
        return
    done
}

# provide WHAT APT_PACKAGES RPM_PACKAGES TEST...: installs them unless TEST passes; false if in vain.
provide() {
    what=$1 apt=$2 rpm=$3
    shift 3
    "$@" || { install_for "$apt" "$rpm"; "$@"; } || {
        echo "This image lacks $what, which could not be installed (apt: $apt; dnf or yum: $rpm)." >&2
        return 1
    }
}

leaves_root() { sh as_nobody.sh true 2>/dev/null; }

compiler=$(setting --cc compiler)
ready=true
provide make make make have make || ready=false
provide "a C compiler" "gcc libc6-dev" "gcc glibc-devel" builds "${CC:-cc}" || ready=false
provide cmp diffutils diffutils have cmp || ready=false
provide timeout coreutils coreutils have timeout || ready=false
provide "setpriv, to run submissions as nobody" setpriv util-linux leaves_root || ready=false
if [ -n "$compiler" ]; then
    provide "the course's compiler" "${compiler##*/}" "${compiler##*/}" builds "$compiler" || ready=false
fi
preferred=$(setting --cc preferred_compiler)
if [ -z "$compiler" ] && [ -n "$preferred" ]; then
    provide "the course's compiler" "${preferred##*/}" "${preferred##*/}" builds "$preferred" ||
        echo "Without it, code that only $preferred accepts fails." >&2
fi
bits=$(setting --bits bits)
if [ "$bits" != 64 ] && [ "$(uname -m)" = x86_64 ] &&
    ! provide "a 32-bit libc" gcc-multilib "glibc-devel.i686 libgcc.i686" builds "${compiler:-${CC:-cc}}" -m32; then
    echo "Without it, code that works only at 32 bits fails." >&2
    [ "$bits" != 32 ] || ready=false
fi
rm -f probe
$ready || exit 2
make -j2 CFLAGS=-g0 mdriver

#!/bin/sh
# Run once, when Gradescope builds the image: installs what is missing, and builds the driver.
set -eu
cd "$(dirname "$0")/lab" 2>/dev/null || cd /autograder/source/lab

builds_32_bits() {
    printf '#include <errno.h>\nint main(void) { return errno; }\n' |
        cc -m32 -x c - -o /dev/null 2>/dev/null
}

if [ "$(id -u)" -eq 0 ]; then
    set --
    { command -v make && command -v cc; } >/dev/null || set -- gcc libc6-dev make
    [ "$(uname -m)" != x86_64 ] || builds_32_bits || set -- "$@" gcc-multilib
    if grep -Eqs '^(compiler *= *)?clang *(#|$)' arguments courses/*.course; then
        command -v clang >/dev/null || set -- "$@" clang
    fi
    if [ $# -gt 0 ]; then
        apt-get update
        DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends "$@"
    fi
fi
make -j2 CFLAGS=-g0 mdriver

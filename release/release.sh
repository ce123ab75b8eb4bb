#!/bin/sh
# Copies the project's files to where they are wanted. rules.mk sets the variables and calls it.
set -eu
umask 022

# All that it takes to build the driver, and nothing that solves the lab.
LAB="Makefile LICENSE config.h mm.h memlib.c memlib.h mdriver.c driver runner courses traces preload"
STUDENT_DOCS="student debugging heap command-line trace-format scoring"

# files_of PATH...: every file at or beneath those paths.
files_of() { find "$@" -type f ! -name '*~' ! -name '.*.sw?' | sort; }

# place FROM TO [MODE]: copies a file. The rename lets a running program be replaced.
place() {
    mkdir -p "${2%/*}"
    cp "$1" "$2.new"
    chmod "${3:-$([ -x "$1" ] && echo 755 || echo 644)}" "$2.new"
    mv -f "$2.new" "$2"
}

# copy_into FOLDER PATH...
copy_into() {
    folder=$1
    shift
    files_of "$@" | while IFS= read -r file; do place "$file" "$folder/$file"; done
}

# each_installed ACTION: calls ACTION FROM TO for every file of an installation.
each_installed() {
    root=$DESTDIR$PREFIX
    "$1" "$DRIVER" "$root/bin/mdriver"
    "$1" "$BUILD/libmm.a" "$root/lib/libmm.a"
    "$1" "$BUILD/libmm-preload.so" "$root/lib/libmm-preload.so"
    "$1" "$BUILD/libmm-record.so" "$root/lib/mdriver/libmm-record.so"
    "$1" "$work/libmm.pc" "$root/lib/pkgconfig/libmm.pc"
    "$1" mm.h "$root/include/mm.h"
    "$1" memlib.h "$root/include/memlib.h"
    "$1" release/mdriver.1 "$root/share/man/man1/mdriver.1"
    # shellcheck disable=SC2086
    files_of $LAB mm.c variants handout | while IFS= read -r file; do
        "$1" "$file" "$root/share/mdriver/$file"
    done
    files_of README.md docs | while IFS= read -r file; do
        "$1" "$file" "$root/share/doc/mdriver/$file"
    done
}

take_away() { rm -f "$2"; }

make_install() {
    case $PREFIX in /*) ;; *) PREFIX=$PWD/$PREFIX ;; esac
    cat >"$work/libmm.pc" <<EOF
prefix=$(printf '%s\n' "$PREFIX" | sed 's/[ \\"'"'"']/\\&/g')

Name: libmm
Description: The malloc lab's allocator, on a private heap
Version: $VERSION
Cflags: -I\${prefix}/include
Libs: -L\${prefix}/lib -lmm
EOF
    each_installed place
    echo "Installed in $DESTDIR$PREFIX"
}

make_uninstall() {
    each_installed take_away
    # Folders that hold anything of the user's stay.
    for folder in lib/mdriver share/mdriver share/doc/mdriver; do
        find "$DESTDIR$PREFIX/$folder" -depth -type d -exec rmdir {} + 2>/dev/null || :
    done
}

make_handout() {
    if [ -e "$HANDOUT" ] && ! cmp -s handout/mm.c "$HANDOUT/mm.c"; then
        echo "$HANDOUT exists and is not an untouched handout; move it, or set HANDOUT" >&2
        exit 1
    fi
    # shellcheck disable=SC2086
    copy_into "$HANDOUT" $LAB
    for page in $STUDENT_DOCS; do copy_into "$HANDOUT" "docs/$page.md"; done
    copy_into "$HANDOUT" docs/*.png
    place handout/mm.c "$HANDOUT/mm.c"
    place handout/README.md "$HANDOUT/README.md"
    echo "The handout is in $HANDOUT"
}

make_dist() {
    name=malloclab-$VERSION
    # shellcheck disable=SC2086
    copy_into "$work/$name" $LAB README.md mm.c variants handout docs tests bench release .ci \
        .clang-format .clang-tidy .gitignore
    tar -C "$work" --owner=0 --group=0 -czf "$work/$name.tar.gz" "$name"
    place "$work/$name.tar.gz" "$BUILD/$name.tar.gz"
    echo "The tarball is $BUILD/$name.tar.gz"
}

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'exit 130' INT TERM
"make_$1"

#!/bin/sh
# Copies the files in MANIFEST to where they are wanted. rules.mk sets the variables and calls it.
set -eu
umask 022
export LC_ALL=C
unset CDPATH

work=$(mktemp -d)
trap 'rm -rf "$work" "${draft:-}"' EXIT
trap 'exit 130' INT TERM
. release/place.sh

# All that it takes to build the driver, and nothing that solves the lab.
LAB='Makefile|LICENSE|config\.h|mm\.h|memlib\.[ch]|mdriver\.c|(driver|runner|courses|traces|preload|\.devcontainer)/.*'
HANDOUT_RECEIPT=.receipt
INSTALL_RECEIPT=share/mdriver/.receipt

# The plans: each turns a list of the project's files into lines for place.sh.
plan_install() {
    tee "$work/sources" | sed -En "s#^($LAB|MANIFEST|mm\.c|(docs|variants|handout|release)/.*)\$#& share/mdriver/&#p"
    sed -En -e 's#^(README\.md|CHANGELOG\.md|docs/.*)$#& share/doc/mdriver/&#p' \
        -e 's#^(mm|memlib)\.h$#& include/&#p' \
        -e 's#^release/(mdriver\.1)$#& share/man/man1/\1#p' "$work/sources"
}

plan_built() {
    printf '%s\n' "$DRIVER bin/mdriver" "$BUILD/libmm.a lib/libmm.a" \
        "$BUILD/libmm-preload.so lib/libmm-preload.so" \
        "$BUILD/libmm-record.so lib/mdriver/libmm-record.so" "$work/libmm.pc lib/pkgconfig/libmm.pc"
}

plan_dist() { sed 's/.*/& &/'; }

# listed PLANNER: its plan for the listed files. It names each file that is left out.
listed() {
    tr -d '\r' <MANIFEST | grep . | sort -u >"$work/listed"
    sed -n 's#/.*##p' "$work/listed" | sort -u | while read -r top; do
        [ ! -d "$top" ] || find "$top" ! -type d ! -name '*~' ! -name '.*'
    done | sort | outside "$work/listed" | "$1" | sed 's/ .*//' | sort -u >"$work/unlisted"
    tell "Left out, as MANIFEST does not list them:" "$work/unlisted" || :
    : >"$work/gone"
    "$1" <"$work/listed" | while read -r from to; do
        if [ -f "$from" ]; then echo "$from $to"; else echo "$from" >>"$work/gone"; fi
    done
    tell "Left out, as they are in MANIFEST but not here:" "$work/gone" || :
}

# read_receipt FILE PLANNER: into $work/receipt. Version 1.0.0 left none, so its files are on record.
read_receipt() {
    if [ -f "$1" ]; then
        cat "$1"
    else
        names_in release/1.0.0.cksum | "$2" |
            awk 'FILENAME == ARGV[1] { sum[$3] = $1 " " $2; next } { print sum[$1], $2 }' release/1.0.0.cksum -
    fi >"$work/receipt"
}

# What was built differs from machine to machine, so there it goes by the company that it keeps.
read_install_receipt() {
    read_receipt "$root/$INSTALL_RECEIPT" plan_install
    if [ ! -f "$root/$INSTALL_RECEIPT" ] && [ -f "$root/share/mdriver/mdriver.c" ]; then
        plan_built | destinations | sums "$root" >>"$work/receipt"
    fi
}

make_install() {
    cat >"$work/libmm.pc" <<EOF
prefix=$(printf '%s\n' "$PREFIX" | sed 's/[ \\"'"'"']/\\&/g')

Name: libmm
Description: The malloc lab's allocator, on a private heap
Version: $VERSION
Cflags: -I\${prefix}/include
Libs: -L\${prefix}/lib -lmm
EOF
    { plan_built && listed plan_install; } >"$work/plan"
    read_install_receipt
    carry_out "$work/plan" "$root" "$work/receipt" \
        "These files in $root were edited, or are not the lab's; move them away, or set PREFIX:" >"$work/new"
    place "$work/new" "$root/$INSTALL_RECEIPT"
    printf 'Installed in %s\n' "$root"
}

make_uninstall() {
    read_install_receipt
    survey "$root" "$work/receipt"
    echo "$INSTALL_RECEIPT" >>"$work/ours"
    while read -r name; do rm -f "$root/$name"; done <"$work/ours"
    for folder in lib/mdriver share/mdriver share/doc/mdriver; do
        find "$root/$folder" -depth -type d -exec rmdir {} + 2>/dev/null || :
    done
    tell "Kept in $root, as they were edited or are not the lab's:" "$work/changed" || :
}

is_our_tarball() { tar -tzf "$1" 2>/dev/null | grep -qx "$(basename "$1" .tar.gz)/mdriver.c"; }

make_dist() {
    name=malloclab-$VERSION
    if [ -s "$BUILD/$name.tar.gz" ] && ! is_our_tarball "$BUILD/$name.tar.gz"; then
        printf '%s is not a tarball of the lab; move it away\n' "$BUILD/$name.tar.gz" >&2
        exit 2
    fi
    listed plan_dist >"$work/plan"
    while read -r from to; do place "$from" "$work/$name/$to"; done <"$work/plan"
    tar -C "$work" --owner=0 --group=0 -czf "$work/$name.tar.gz" "$name"
    place "$work/$name.tar.gz" "$BUILD/$name.tar.gz"
    printf 'The tarball is %s\n' "$BUILD/$name.tar.gz"
}

# The part of `make clean` that removes what this script put in $BUILD.
make_clean_releases() {
    for tarball in "$BUILD"/malloclab-*.tar.gz; do
        if is_our_tarball "$tarball"; then rm -f "$tarball"; fi
    done
    folder=$BUILD/malloclab-handout
    [ -f "$folder/$HANDOUT_RECEIPT" ] || return 0
    survey "$folder" "$folder/$HANDOUT_RECEIPT"
    { cat "$work/ours" && echo "$HANDOUT_RECEIPT" && echo mdriver; } >"$work/known"
    (cd "$folder" && find . -path ./build -prune -o ! -type d -print) | cut -c 3- | sort |
        outside "$work/known" >"$work/added"
    if tell "Kept $folder, as these were added or edited there:" "$work/added"; then return; fi
    MAKEFLAGS='' make -s -C "$folder" BUILD=build DRIVER=mdriver clean || :
    echo "$HANDOUT_RECEIPT" | cat "$work/ours" - | remove_from "$folder"
    rmdir "$folder" 2>/dev/null || :
}

make_manifest() {
    git ls-files --error-unmatch Makefile >/dev/null
    git ls-files | sort -u >"$work/new"
    diff MANIFEST "$work/new" | sed -n 's/^>/Added/p; s/^</Dropped/p'
    place "$work/new" ./MANIFEST
}

case $PREFIX in /* | '') ;; *) PREFIX=$PWD/$PREFIX ;; esac
root=$DESTDIR${PREFIX:-/}
"make_$1"

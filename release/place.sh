# shellcheck shell=sh
# Puts files into a folder and takes them away again, and never harms one that it did not put there.
#
# A plan has a line "FROM TO" for each file, with TO relative to the folder and free of spaces.
# A receipt is what cksum printed for the files as they were placed. A file that still matches its
# line is ours to replace or remove. The caller sets $work to a scratch folder.
: "${work:?}"

# sums FOLDER: cksum of those files named on standard input that are there. A link matches nothing.
sums() (
    cd "$1" 2>/dev/null || exit 0
    set --
    while IFS= read -r name; do
        if [ -f "$name" ] && [ -r "$name" ] && [ ! -L "$name" ]; then
            set -- "$@" "$name"
        elif [ -e "$name" ] || [ -L "$name" ]; then
            echo "0 0 $name"
        fi
    done
    [ $# -eq 0 ] || cksum -- "$@"
)

names_in() { cut -d ' ' -f 3- "$@"; }
destinations() { sed 's/.* //' "$@"; }

# among FILE, outside FILE: the lines of standard input that FILE has, or lacks.
among() { grep -Fx -f "$1" || [ $? -eq 1 ]; }
outside() { grep -Fxv -f "$1" || [ $? -eq 1 ]; }

# tell HEADING LIST: false if the list is empty.
tell() { [ -s "$2" ] && { printf '%s\n' "$1" && sed 's/^/    /' "$2"; } >&2; }

# place FROM TO: a file that is replaced keeps its mode. The rename lets a running program be replaced.
place() {
    [ -d "${2%/*}" ] || mkdir -p "${2%/*}"
    draft=${2%/*}/.mdriver-$$.tmp
    if [ -e "$2" ]; then cp -p "$2" "$draft"; fi
    cat "$1" >"$draft"
    if [ ! -e "$2" ] && [ -x "$1" ]; then chmod 755 "$draft"; fi
    mv -f "$draft" "$2"
}

# remove_from FOLDER: the files named on standard input, and each folder that this empties.
remove_from() (
    cd "$1" 2>/dev/null || exit 0
    while IFS= read -r name; do
        rm -f -- "$name"
        case $name in */*) rmdir -p -- "${name%/*}" 2>/dev/null || : ;; esac
    done
)

# survey FOLDER RECEIPT: sorts the receipt's files into $work/ours and $work/changed.
survey() {
    names_in "$2" | sort -u | sums "$1" >"$work/now"
    among "$2" <"$work/now" | names_in >"$work/ours"
    outside "$2" <"$work/now" | names_in >"$work/changed"
}

# carry_out PLAN FOLDER RECEIPT COMPLAINT: prints the new receipt. Exits first if a file would be lost.
carry_out() {
    sed 's/ [^ ]*$//' "$1" | sums . | cut -d ' ' -f 1,2 >"$work/contents"
    destinations "$1" >"$work/planned"
    paste -d ' ' "$work/contents" "$work/planned" >"$work/wanted"
    sums "$2" <"$work/planned" >"$work/found"
    outside "$work/wanted" <"$work/found" | outside "$3" | names_in >"$work/in-the-way"
    if tell "Nothing was written. $4" "$work/in-the-way"; then
        exit 2
    fi

    survey "$2" "$3"
    outside "$work/planned" <"$work/ours" | remove_from "$2"
    among "$work/wanted" <"$work/found" | names_in >"$work/done"
    awk 'FILENAME == ARGV[1] { done[$0]; next } !($NF in done)' "$work/done" "$1" |
        while IFS= read -r line; do place "${line% *}" "$2/${line##* }"; done
    cat "$work/wanted"
}

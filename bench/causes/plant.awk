# Reads bugs.tsv. Writes a copy of an allocator of the folder FROM into the folder TO for each bug
# in NAMES, or for all, and prints the answers: name, function, line, kind, and `missing`, `wrong`
# or `macro`. For a macro, the functions and lines are those that use it, with commas between.

function fail(message) {
    print FILENAME ":" FNR ": " message | "cat >&2"
    exit failed = 2
}

# Fills text[], and owner[] with the function or macro that each line is part of.
function load(path,    line, name, inside) {
    lines = 0
    while ((getline line <path) > 0) {
        text[++lines] = line
        if (line ~ /^#define /) {
            name = substr(line, 9)
            sub(/[^A-Za-z0-9_].*/, "", name)
            owner[lines] = name
            continue
        }
        if (line ~ /^[a-z][^=;]*\([^;]*$/) {
            inside = line
            sub(/ *\(.*/, "", inside)
            sub(/.*[ *]/, "", inside)
        }
        owner[lines] = inside
        if (line ~ /^}/) inside = ""
    }
    close(path)
    if (!lines) fail("cannot read " path)
}

function is_macro(at) { return text[at] ~ /^#define / }

# Adds the uses of a macro, directly or through others, to used[].
function find_uses(macro,    at) {
    for (at = 1; at <= lines; at++) {
        if (at in used || owner[at] == "" || owner[at] == macro) continue
        if (" " text[at] " " !~ "[^A-Za-z0-9_]" macro "[^A-Za-z0-9_]") continue
        used[at] = 1
        if (is_macro(at)) find_uses(owner[at])
    }
}

function answer_for_macro(macro,    at, functions, places, last) {
    split("", used)
    find_uses(macro)
    for (at = 1; at <= lines; at++) {
        if (!(at in used) || is_macro(at)) continue
        places = places "," at
        if (owner[at] != last) functions = functions "," (last = owner[at])
    }
    return substr(functions, 2) OFS substr(places, 2)
}

BEGIN {
    FS = OFS = "\t"
    for (i = split(ENVIRON["NAMES"], names, " "); i > 0; i--) wanted[names[i]] = 1
}

/^#/ || !NF || (1 in names && !($1 in wanted)) { next }

{
    planted[$1] = 1
    load(ENVIRON["FROM"] "/" substr($1, 1, index($1, "-") - 1) ".c")
    left = split($3, where, ":") > 1 ? where[2] : 1
    for (at = 1; at <= lines; at++)
        if (owner[at] == where[1] && index(text[at], $4) && --left == 0) break
    if (at > lines) fail($3 " has no " $4)

    if (is_macro(at)) print $1, answer_for_macro(owner[at]), $2, "macro"
    else print $1, owner[at], at, $2, (NF < 5 ? "missing" : "wrong")

    start = index(text[at], $4)
    text[at] = NF < 5 ? "" : substr(text[at], 1, start - 1) $5 substr(text[at], start + length($4))
    path = ENVIRON["TO"] "/" $1 ".c"
    for (at = 1; at <= lines; at++) print text[at] >path
    close(path)
}

END {
    if (failed) exit failed
    for (name in wanted) if (!(name in planted)) fail("no bug is called " name)
}

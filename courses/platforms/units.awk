# awk -v folder=DIR -f units.awk SOURCE...: prints a much shorter list of sources to compile instead.
# Most of an unoptimized build goes on starting the compiler and reading the same headers again. So
# this writes a few files in DIR, each of which includes sources that have no private name in common.
# It finds declarations by the project's layout: they start in the first column.

# Each match of `pattern` in `text` starts with a name that `file` declares.
function declare(file, owner, text, pattern,    name) {
    while (match(text, pattern)) {
        name = substr(text, RSTART, RLENGTH)
        text = substr(text, RSTART + RLENGTH)
        match(name, NAME)
        name = substr(name, RSTART, RLENGTH)
        if (name ~ /^(struct|union|enum|asm|__asm__)$/)
            continue
        names[file] = names[file] " " name
        owners[file, name] = owner
    }
}

function scan_line(file, line,    owner) {
    sub(/\/\*.*/, "", line)
    gsub(/"[^"]*"|__attribute__.*\)\) /, "", line)
    owner = line ~ /^(static|typedef|struct|enum|#|})/ ? file : "public"
    if (sub(/^#define /, "", line)) {
        declare(file, file, line, "^" NAME)
    } else if (in_enum || line ~ /^(typedef )?enum/) {
        in_enum = line !~ /}/
        gsub(/=[^,}]*/, "", line)
        declare(file, file, line ",", NAME " *[,;}]")
    } else if (line ~ /^[A-Za-z_}]/) {
        sub(/\(\*/, "", line)
        sub(/[()].*/, ";", line)
        gsub(/\[[^]]*\]|=[^,;]*[,;]?/, ",", line)
        declare(file, owner, line, NAME " *[,;{]")
    }
}

# Gathers the names that `source` sees in `file` and its headers. False if one is still to be made.
function scan(source, file,    line, status, part, whole) {
    if (seen[source, file]++)
        return 1
    whole = 1
    while ((status = (getline line < file)) > 0) {
        if (line ~ /^#include "/ && split(line, part, "\""))
            whole = scan(source, part[2]) && whole
        else if (!(file in scanned))
            scan_line(file, line)
    }
    close(file)
    scanned[file]
    files[source] = files[source] " " file
    return whole && status == 0
}

# Whether the source's names agree with the unit's. With `join`, they become the unit's.
function fits(source, unit, join,    file, name, f, n) {
    for (f = split(files[source], file); f > 0; f--) {
        for (n = split(names[file[f]], name); n > 0; n--) {
            if (join)
                taken[unit, name[n]] = owners[file[f], name[n]]
            else if ((unit, name[n]) in taken && taken[unit, name[n]] != owners[file[f], name[n]])
                return 0
        }
    }
    return 1
}

BEGIN {
    NAME = "[A-Za-z_][A-Za-z_0-9]*"
    for (i = 1; i < ARGC; i++) {
        if (!scan(ARGV[i], ARGV[i])) {
            print ARGV[i] # the Makefile knows what it needs first
            continue
        }
        for (unit = 1; !fits(ARGV[i], unit, 0); unit++)
            continue
        fits(ARGV[i], unit, 1)
        path = folder "/unit" unit ".c"
        if (!members[unit]++)
            print path
        print "#include \"" ARGV[i] "\"" >path
    }
}

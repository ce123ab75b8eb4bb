# shellcheck shell=sh
# Sourced after lib.sh by the suites that need a faulty allocator.

# plant NAME BASE OLD NEW [OLD NEW]...: writes $FAULTY, which is tests/faults/BASE.c with the first
# OLD replaced by NEW. $PLANTED is then the first change's place, such as NAME.c:42.
plant() {
    FAULTY=$TMP/$1.c
    cp "$ROOT/tests/faults/$2.c" "$FAULTY"
    PLANTED=
    shift 2
    while [ $# -ge 2 ]; do
        planted_line=$(grep -nF -m 1 -- "$1" "$FAULTY" | cut -d : -f 1)
        [ -n "$planted_line" ] || fault "$FAULTY has no: $1" || return 1
        PLANTED=${PLANTED:-${FAULTY##*/}:$planted_line}
        OLD=$1 NEW=$2 awk -v line="$planted_line" 'NR == line {
            at = index($0, ENVIRON["OLD"])
            $0 = substr($0, 1, at - 1) ENVIRON["NEW"] substr($0, at + length(ENVIRON["OLD"]))
        } { print }' "$FAULTY" >"$TMP/planting" && mv "$TMP/planting" "$FAULTY"
        shift 2
    done
}

# plant_in_malloc NAME CODE and plant_in_free NAME CODE: CODE runs first in that function.
plant_in_malloc() { plant "$1" lists 'uint32_t size = (uint32_t)R' "$2 uint32_t size = (uint32_t)R"; }
plant_in_free() { plant "$1" lists '    if (ptr)' "$2 if (ptr)"; }

# place_of TEXT: where $FAULTY first has TEXT.
place_of() { echo "${FAULTY##*/}:$(grep -nF -m 1 -- "$1" "$FAULTY" | extract 's/:.*//p')"; }

# ops NAME OPERATION...: writes $TRACE with no header, so that operation N is on line N.
ops() {
    TRACE=$TMP/$1.rep
    shift
    printf '%s\n' "$@" >"$TRACE"
}

NATIVE_BITS=$("$MDRIVER" --json -c "$ROOT/traces/short1-bal.rep" | extract 's/.*"bits": \([0-9]*\).*/\1/p')

# judge [OPTION...]: runs $FAULTY on $TRACE, for the JSON.
# shellcheck disable=SC2120
judge() { run "$MDRIVER" --json --bits "$NATIVE_BITS" --allocator "$FAULTY" -f "$TRACE" "$@"; }

# failed_as KIND LINE [PLACE]: the last run's failure. The place is checked if addr2line is here.
failed_as() {
    gave 1 "\"kind\": \"$1\", \"line\": $2," || return 1
    [ -z "${3:-}" ] || ! have addr2line || printed "\"source\": \"$3\""
}

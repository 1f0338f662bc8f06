# shellcheck shell=bash
# shellcheck disable=SC2154 # $scratch and $shared are testlib.sh's
# What the tests of memory checking share. Source it after testlib.sh and debug/lib.sh.

faults=$(realpath "$TUNAN_SOURCE/tests/memcheck/programs")
unset ASAN_OPTIONS LSAN_OPTIONS MSAN_OPTIONS TSAN_OPTIONS UBSAN_OPTIONS

# build COMPILER [FLAG...]: makes ./app of faults.c.
build() {
    need "$1"
    at_exit end_marked_processes
    "$@" -w -g -pthread "$faults/faults.c" -o app
}

# at MARK [FILE]
at() {
    programs=$faults line_of "$1" "${2:-faults.c}"
}

# report STATUS ARGUMENT...
report() {
    expect "$1" marked timeout 300 tunan debug --batch --json "${@:2}"
}

# assert_findings FIELDS EXPECTED: those fields of all findings, as one flat array in jq's terms.
assert_findings() {
    assert_json "[.findings[] | $1] == [$2]"
}

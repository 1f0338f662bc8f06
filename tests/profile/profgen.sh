# shellcheck shell=bash
# LLVM's own converter, given the same ranges and branches, must come to the same profile.
# shellcheck source=profilelib.sh
source "$(dirname "$0")/profilelib.sh"

# The BOLT format has the records by address, so it is all but llvm-profgen's input already.
unsymbolize() {
    tunan profile convert sampled.rec --binary sampled --format bolt -o records
    awk '$1 == "F" { ranges[++r] = $2 "-" $3 ":" $4 }
        $1 == "B" { branches[++b] = $2 "->" $3 ":" $4 }
        END { print r; for (i = 1; i <= r; i++) print ranges[i]
              print b; for (i = 1; i <= b; i++) print branches[i] }' records >unsymbolized
}

# One line for each weight, count and target, with the discriminators. Code of no line is left out,
# which llvm-profgen lists under an offset that has wrapped around.
facts_of() {
    awk '/^#/ { next }
        { depth = match($0, /[^ ]/) - 1 }
        depth == 0 { split($0, head, ":"); path[0] = head[1]; print; next }
        $2 !~ /^[0-9]+$/ { split($2, head, ":"); path[depth] = path[depth - 1] ">" $1 head[1]
                           print path[depth], head[2]; next }
        $1 + 0 < 60000 { print path[depth - 1], $1, $2
                         for (i = 3; i <= NF; i++) print path[depth - 1], $1, $i }' "$1" | sort
}

assert_agrees() {
    need llvm-profgen-19
    unsymbolize
    llvm-profgen-19 --binary=sampled --unsymbolized-profile=unsymbolized --use-offset=false \
        --format=text --output=reference
    facts_of reference >theirs
    (($(wc -l <theirs) > 30)) || fail "too little to compare"
    facts_of profile | diff - theirs
}

test_c_agrees() {
    make_profile clang-19 "$counted"
    assert_agrees
}

test_cxx_with_deep_inlining_agrees() {
    make_profile clang++-19 "$TUNAN_SOURCE/tests/profile/programs/sorting.cc"
    assert_agrees
}

run_tests "$@"

# shellcheck shell=bash
# What the tests of profiles share. Their recordings come from callgrind, so every count is exact.
# shellcheck source=../testlib.sh
source "$(dirname "${BASH_SOURCE[0]}")/../testlib.sh"

export PYTHONPATH=$TUNAN_SOURCE/tests/profile PYTHONDONTWRITEBYTECODE=1
counted=$TUNAN_SOURCE/tests/profile/programs/counted.c

# count [--library FILE] [--ticks N [--branches]] RECORDING PROGRAM ARGUMENT...
count() {
    need valgrind
    python3 "$TUNAN_SOURCE/tests/profile/count.py" "$@"
}

# flatten LLVM_PROFILE: "function entered N", and "function>OFFSET:inlined OFFSET COUNT TARGETS..."
# for each line, with no discriminators.
flatten() {
    awk '/^#/ { next }
        { depth = match($0, /[^ ]/) - 1; offset = $1 + 0 }
        depth == 0 { split($0, head, ":"); path[0] = head[1]; print head[1], "entered", head[3]; next }
        $2 ~ /^[0-9]+$/ { $1 = path[depth - 1] " " int(offset); print; next }
        { sub(/:[0-9]+$/, "", $2); path[depth] = path[depth - 1] ">" int(offset) ":" $2 }' "$1"
}

# assert_lines TEXT LINE...: each is a whole line of the text.
assert_lines() {
    local line
    for line in "${@:2}"; do
        grep -qFx -- "$line" <<<"$1" || fail "no line '$line' in: $1"
    done
}

# assert_converts RECORDING BINARY: gives the counts of 1000 rounds of programs/counted.c.
assert_converts() {
    expect 0 tunan profile convert "$1" --binary "$2" --format llvm -o counted.prof
    assert_lines "$(flatten counted.prof)" "step entered 1000" "often entered 2025" "step 3 0" \
        "step 5 250 often:250" "step 7 1000 often:875 seldom:125" \
        "step>6:outer>3:inner 3 200 seldom:200"
}

# assert_builds_convert COMPILER FLAG...
assert_builds_convert() {
    need "$1"
    "$@" -O2 "$counted" -o counted
    count counted.rec ./counted
    assert_converts counted.rec counted
}

# assert_between VALUE LOW HIGH
assert_between() {
    awk -v value="$1" "BEGIN { exit !(value != \"\" && value >= $2 && value <= $3) }" ||
        fail "'$1' is not between $2 and $3"
}

# make_profile COMPILER SOURCE [OPTION_OF_COUNT...]: builds ./sampled with the flags that tunan
# asks for, counts it, and converts. Sets $flags to those of the optimised build.
make_profile() {
    local compiler=$1 source=$2
    need "$compiler"
    expect 0 tunan profile convert --control --toolchain "$compiler" -o control --json
    mapfile -t flags < <(jq -r '.flags[] | select(test("profile-use|sample-use|auto-profile|partial") | not)' <<<"$out")
    "$compiler" -O2 "${flags[@]}" -fPIE -c "$source" -o sampled.o
    g++ sampled.o -o sampled
    count "${@:3}" sampled.rec ./sampled
    expect 0 tunan profile convert sampled.rec --binary sampled --toolchain "$compiler" -o profile --json
    mapfile -t flags < <(jq -r '.flags[]' <<<"$out")
}

# gcc_share FUNCTION CALLEE: from GCC's dump, how often the function's first call of the callee
# runs for each time that the function does.
gcc_share() {
    awk -v caller="$1" -v callee="$2" '
        $0 ~ "^([a-z].* )?" caller " \\(" { inside = 1; entries = ""; share = "" }
        /^}/ { inside = 0 }
        inside && match($0, /basic block [0-9]+, loop depth [0-9]+, count [0-9]+/) {
            count = $9 + 0
            if (entries == "") entries = count
        }
        inside && share == "" && entries > 0 && $0 ~ "^ +" callee " \\(" { share = count / entries }
        END { print share }' afdo.dump
}

# assert_gcc_uses_profile COMPILER: its dump has the profile's proportions, which no guess has.
assert_gcc_uses_profile() {
    make_profile "$1" "$counted"
    local discriminators
    discriminators=$(jq .discriminators <<<"$out")
    expect 0 "$1" -O2 -Werror "${flags[@]}" -fdump-ipa-afdo-blocks-details=afdo.dump -c "$counted"
    assert_between "$(gcc_share step never)" 0 0.001
    assert_between "$(gcc_share step often)" 0.245 0.255
    assert_between "$(gcc_share step seldom)" 0.195 0.205 # inlined two deep
    if [[ $discriminators == true ]]; then
        assert_between "$(gcc_share both seldom)" 0.095 0.105
    fi
}

assert_clang_uses_profile() {
    make_profile "$1" "$counted"
    expect 0 "$1" -O2 -Werror "${flags[@]}" -Rpass-analysis=sample-profile -Rpass=pgo-icall-prom \
        -S -emit-llvm "$counted"
    assert_contains "$err" "Applied 250 samples from profile (offset: 5)"
    assert_contains "$err" "Applied 200 samples from profile (offset: 3)" # inlined two deep
    assert_contains "$err" "Applied 100 samples from profile (offset: 2.1)"
    assert_contains "$err" "Promote indirect call to often with count 875"
    grep -Eq '"function_entry_count", i64 202[56]' counted.ll || fail "often has no entry count"
}

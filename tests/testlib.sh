# shellcheck shell=bash
# Drives the real tunan in a scratch root. A test file sources this, defines functions named
# test_WHAT_HOLDS, and ends with `run_tests "$@"`. To run some by hand:
#
#     bash tests/AREA/FILE.sh [PART_OF_A_NAME...]
#
# Each test runs under `set -e` in an empty folder, with its own HOME, TUNAN_HOME and TMPDIR below
# $scratch, and with the built tunan first on PATH. $shared is a folder for the whole file, which a
# function named set_up may fill once. KEEP_SCRATCH=1 keeps them all.

TUNAN_SOURCE=${TUNAN_SOURCE:-$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)}
TUNAN_BUILD=${TUNAN_BUILD:-$TUNAN_SOURCE/_build}
export PATH=$TUNAN_BUILD/bin:$PATH LC_ALL=C.UTF-8
unset LANGUAGE DEBUGINFOD_URLS CC CXX FC CFLAGS CXXFLAGS CPPFLAGS LDFLAGS NO_COLOR "${!XDG_@}"

fail() {
    printf 'FAILED: %s\n' "$*" >&2
    exit 1
}

# For missing hardware, or a missing corpus, alone.
skip() {
    printf '%s' "$*" >"$scratch/skipped"
    exit 0
}

# need PROGRAM...: a missing tool fails in CI, and skips elsewhere.
need() {
    local program
    for program; do
        command -v "$program" >/dev/null && continue
        [[ -n ${CI:-} ]] && fail "$program is not installed"
        skip "$program is not installed"
    done
}

# `make distcheck` leaves the sources read-only, and a test may change its copy of one.
cp() {
    command cp "$@" || return
    [[ $* != *"$TUNAN_SOURCE"/* ]] || chmod -R u+w "${@: -1}"
}

# run COMMAND...: sets $status, $out and $err, and never fails.
run() {
    status=0
    "$@" >"$scratch/out" 2>"$scratch/err" || status=$?
    out=$(<"$scratch/out")
    err=$(<"$scratch/err")
    printf '$ %s\n%s\n%s\n[status %s]\n' "$*" "$out" "$err" "$status" >&2
}

# expect STATUS COMMAND...: runs it, and demands that exit status.
expect() {
    run "${@:2}"
    [[ $status == "$1" ]] || fail "status $status, not $1, from: ${*:2}"
}

assert_equal() {
    [[ $1 == "$2" ]] || fail "got '$1', wanted '$2'"
}

# assert_contains TEXT PART, and its opposite.
assert_contains() {
    [[ $1 == *"$2"* ]] || fail "'$2' is not in: $1"
}

assert_lacks() {
    [[ $1 != *"$2"* ]] || fail "'$2' is in: $1"
}

# assert_json FILTER [DOCUMENT]: the jq filter holds of the document, by default $out.
assert_json() {
    [[ $(jq "$1" <<<"${2-$out}") == true ]] || fail "'$1' does not hold of: ${2-$out}"
}

# wait_until COMMAND...: polls for up to two minutes.
wait_until() {
    local deadline=$((SECONDS + 120))
    until "$@"; do
        ((SECONDS < deadline)) || fail "timed out waiting for: $*"
        sleep 0.05
    done
}

# at_exit COMMAND...: runs when the test (or, from set_up, the file) ends, the latest first.
at_exit() {
    exit_commands="$(printf '%q ' "$@") || true; ${exit_commands:-}"
    trap 'eval "$exit_commands"' EXIT
}

# as_ordinary_user COMMAND...: where the tests run as root, runs it as a user who is not in
# /etc/passwd, from a copy of the built programs, and hands that user the scratch root.
as_ordinary_user() {
    if ((EUID != 0)); then
        "$@"
        return
    fi
    if [[ ! -d $shared/prefix ]]; then
        mkdir "$shared/prefix"
        (cd "$TUNAN_BUILD" && cp -RL bin libexec share "$shared/prefix")
        chmod -R a+rX "$shared/prefix"
    fi
    chown -Rh 61234:61234 "$scratch"
    PATH=$shared/prefix/bin:$PATH setpriv --reuid 61234 --regid 61234 --clear-groups "$@"
}

enter_scratch() {
    scratch=$1
    export HOME=$scratch/home TUNAN_HOME=$scratch/tunan TMPDIR=$scratch/tmp
    mkdir -p "$HOME" "$TMPDIR" "$scratch/work"
    cd "$scratch/work" || exit
}

remove_scratch() {
    [[ -n ${KEEP_SCRATCH:-} ]] && echo "# kept $1" && return
    chmod -R u+rwX "$1"
    rm -rf "$1"
}

run_one_test() {
    local number=$1 name=$2 folder=$3 title=${2#test_}
    title=${title//_/ }
    (
        set -eEo pipefail
        trap 'echo "FAILED: line $LINENO: $BASH_COMMAND" >&2' ERR
        exit_commands=
        enter_scratch "$folder"
        "$name"
    ) >"$folder.log" 2>&1 </dev/null
    # shellcheck disable=SC2181 # testing the subshell directly would switch off its `set -e`
    if (($? != 0)); then
        echo "not ok $number - $title"
        { tail -n 200 "$folder.log" && grep -m 1 ^FAILED "$folder.log"; } | sed 's/^/# /'
        return 1
    elif [[ -e $folder/skipped ]]; then
        echo "ok $number - $title # SKIP $(<"$folder/skipped")"
    else
        echo "ok $number - $title"
    fi
}

run_tests() {
    local root name pattern number=0 failed=0 names=()
    for name in $(compgen -A function test_); do
        for pattern in "${@:-_}"; do
            [[ $name == *"$pattern"* ]] && names+=("$name") && break
        done
    done

    root=$(realpath "$(mktemp -d)")
    chmod 755 "$root"
    at_exit remove_scratch "$root"
    shared=$root/shared
    mkdir "$shared"
    echo "1..${#names[@]}"
    if declare -F set_up >/dev/null; then
        enter_scratch "$root/set-up"
        set -e
        set_up >&2
        set +e
    fi
    for name in "${names[@]}"; do
        number=$((number + 1))
        run_one_test "$number" "$name" "$root/$number"
        failed=$((failed + $?))
    done
    ((failed == 0))
}

# shellcheck shell=bash disable=SC2154,SC2034 # it shares its variables with the tests
# shellcheck source=../fdo/fdolib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../fdo/fdolib.sh"
unset TUNAN_MIRROR TUNAN_STORE TUNAN_RECIPES

# A toolchain that hands over to the system's GCC, and the options that install it: $from.
make_archive() {
    mkdir -p "$1/top/bin"
    printf '#!/bin/sh\nexec /usr/bin/gcc "$@"\n' >"$1/top/bin/gcc"
    chmod +x "$1/top/bin/gcc"
    tar -C "$1" -czf "$1/small.tar.gz" top
    digest=$(sha256sum <"$1/small.tar.gz" | cut -c 1-64)
    from=(--from "$1/small.tar.gz" --sha256 "$digest" --skip-smoke-test)
}

# A host that ssh never tries to reach.
unreachable=(nowhere --no-check -o ProxyCommand=false)

# contents FOLDER...: a line for each file, which differs if the file does.
contents() {
    find "$@" -type f -exec sha256sum {} + | sort -k 2
}

# A project that is built, two toolchains of which one is the default, and a host.
furnish() {
    new_project
    tunan install first@1 "${from[@]}"
    tunan install second@1 "${from[@]}"
    tunan use first
    tunan host add known "${unreachable[@]}"
    tunan build
}

# try_writers: runs each command that writes in the home, through `attempt NAME ARGUMENT...`.
try_writers() {
    attempt install install third@1 "${from[@]}"
    attempt verify verify --repair
    attempt use use second
    attempt host-add host add new "${unreachable[@]}"
    attempt host-remove host remove known
    attempt build build --preset debug
    attempt run run -- ./app 10
    attempt fdo fdo --train "$train" --try lto --bench './app 2; echo cost 1' --metric 'cost (\d+)'
    attempt record profile record -o app.rec -- ./app 10
    attempt debug debug --batch -- ./app 10
    attempt dap dap
    attempt remove remove second
    attempt history history
    attempt gc gc --runs 0
}

# attempt NAME ARGUMENT...: those named in $refused fail, and the others work. Each failure or
# warning matches $cause, and shows a way out that matches $cure.
attempt() {
    local wanted=0
    [[ " $refused " == *" $1 "* ]] && wanted=1
    expect "$wanted" "${as[@]}" tunan "${@:2}"
    if [[ $wanted == 1 || $err == *"the history"* ]]; then
        ((wanted == 0)) || err=${err##*$'\n'tunan: }
        [[ $err =~ $cause && $err =~ $cure ]] || fail "$1 does not explain itself: $err"
    fi
}
as=()

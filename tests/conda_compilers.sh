# shellcheck shell=bash
# Compilers from conda-forge, kept in the build folder for the next run. Source this after testlib.sh.

compilers=${TUNAN_TEST_COMPILERS:-$TUNAN_BUILD/test-compilers}
real_home=$HOME

# for_each_python COMMAND: runs it on each version of CPython whose state tunan reads.
for_each_python() {
    local version
    for version in 3.{7..14}; do
        obtain "python-$version" "python=$version"
        "$1" "$compilers/python-$version/bin/python"
    done
}

# obtain NAME PACKAGE...: as $compilers/NAME.
obtain() {
    need micromamba
    [[ $(uname -m) == x86_64 ]] || skip "conda-forge has these versions for x86-64 alone"
    mkdir -p "$compilers"
    (
        flock 9
        [[ -e $compilers/$1/complete ]] && exit
        rm -rf "${compilers:?}/$1"
        HOME=$real_home micromamba create -qy -p "$compilers/$1" -c conda-forge --override-channels "${@:2}"
        touch "$compilers/$1/complete"
    ) 9>"$compilers/$1.lock"
}

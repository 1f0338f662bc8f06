# shellcheck shell=bash
# A small project for `tunan fdo`, and benchmarks whose verdict doesn't depend on the clock.
# shellcheck source=../testlib.sh
. "$(dirname "$0")/../testlib.sh"

train='./app 250000'

new_project() {
    cp "$TUNAN_SOURCE"/tests/fdo/project/* .
    chmod u+w ./*
}

# if_built_with FLAG THEN [ELSE]: a shell line that goes by the flags of the build in the tree.
if_built_with() {
    echo "if grep -aq -e '$1' app; then $2; else ${3:-:}; fi"
}

assert_built_with() {
    grep -aq -e "$1" "${2:-app}" || fail "${2:-app} was not built with $1"
}

# loaded_bytes FILE: all that is in memory when it runs, but for the build id.
loaded_bytes() {
    objcopy -O binary -R .note.gnu.build-id "$1" "$scratch/loaded"
    cksum <"$scratch/loaded"
}

# What `make` leaves is, to the byte, what it makes from the same sources in an empty folder.
assert_baseline_works() {
    local plain
    plain=$(mktemp -d)
    cp Makefile ./*.c "$plain"
    make -s -C "$plain"
    make -s
    [[ $(loaded_bytes app) == "$(loaded_bytes "$plain/app")" ]] || fail "app is not the baseline"
    assert_equal "$(./app 10)" "61 steps"
}

assert_not_the_baseline() {
    assert_contains "$( (assert_baseline_works) 2>&1)" "app is not the baseline"
}

# Every name, permission and byte in the folder.
tree_digest() {
    {
        find . -printf '%p %y %m %l\n' | sort
        find . -type f -print0 | sort -z | xargs -0r cksum
    } | cksum
}

# work_in WAY: has `tunan` work that way: "copy" or "in-place", or else the best that there is.
work_in() {
    way=$1
    [[ $way == copy || $way == in-place ]] || return 0
    refuse unshare
    [[ $way == copy ]] || printf 'CPPFLAGS += -I%s\n' "$PWD" >>Makefile
}

# refuse CALL...: `tunan` runs where those system calls are refused, as in a container.
refuse() {
    local folder
    folder=$(mktemp -d)
    printf '#!/bin/sh\nexec %q %s -- %q "$@"\n' "$TUNAN_BUILD/tests/sampler/deny" "$*" "$(command -v tunan)" >"$folder/tunan"
    chmod +x "$folder/tunan"
    PATH=$folder:$PATH
}

# in_each_way FUNCTION: runs it on a new project, in each kind of workspace.
in_each_way() {
    local way
    for way in best copy in-place; do
        (
            mkdir "$scratch/$way" && cd "$scratch/$way" || exit
            echo "In the way: $way" >&2
            new_project
            work_in "$way"
            "$@"
        )
    done
}

# fdo_favouring FLAG OPTION...: builds with FLAG cost half as much as the others.
fdo_favouring() {
    tunan fdo --json --train "$train" --metric 'cost (\d+)' \
        --bench "$(if_built_with "$1" 'echo cost 1' 'echo cost 2')" "${@:2}"
}

# only_tunings NAME...: `tunan` is a copy that has no others, but for those of `tune`.
only_tunings() {
    local copy=$scratch/tunan file
    mkdir -p "$copy/bin" "$copy/share/tunan/recipes"
    cp "$TUNAN_BUILD/bin/tunan" "$copy/bin"
    ln -s "$TUNAN_BUILD/libexec" "$copy"
    ln -s "$TUNAN_BUILD/share/tunan/agent" "$copy/share/tunan"
    tunings=$copy/share/tunan/recipes/tuning
    cp -r "$TUNAN_SOURCE/recipes/tuning" "$tunings"
    chmod -R u+w "$copy/share/tunan/recipes"
    for file in "$TUNAN_SOURCE"/recipes/tuning/*.ini; do
        awk -v RS= -v ORS='\n\n' -v names="$(tr ' ' '|' <<<"$*")" \
            '/use = (tune|control)/ || $0 ~ "\\[(" names ")\\]"' "$file" >"$tunings/${file##*/}"
    done
    PATH=$copy/bin:$PATH
}

# fdo_costing LINE OPTION...: a build costs what that shell line prints.
fdo_costing() {
    tunan fdo --json --train "$train" --metric 'cost (\d+)' --bench ": <app; echo cost \$($1)" "${@:2}"
}

# fake_gcc SHELL_LINE: makes ./fake-gcc, which runs the line on its arguments and then gcc.
fake_gcc() {
    printf '#!/bin/sh\n%s\nexec gcc "$@"\n' "$1" >"$scratch/fake-gcc"
    chmod +x "$scratch/fake-gcc"
}

new_mpi_project() {
    need mpicc.openmpi mpirun.openmpi
    export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMP_NUM_THREADS=2
    cp "$TUNAN_SOURCE/tests/fdo/ranks.c" .
    printf 'app: ranks.c\n\tmpicc.openmpi -O2 -g -fopenmp -o app ranks.c\n' >Makefile
}

assert_both_ranks_were_sampled() {
    assert_json '.kept == "autofdo"'
    assert_json '[.hottest[].function] | contains(["first_rank_work", "second_rank_work"])'
}

# Its hot functions are static, and one of them is in a header.
new_static_project() {
    mkdir -p src
    cp "$TUNAN_SOURCE/tests/fdo/project/main.c" src
    cat >src/next.h <<'C'
#ifndef STEP
#define STEP(n) ((n) % 2 == 0 ? (n) / 2 : 3 * (n) + 1)
#endif
static __attribute__((noinline)) unsigned long next(unsigned long n) { return STEP(n); }
C
    cat >src/steps.c <<'C'
#include "next.h"
static __attribute__((noinline)) unsigned count(unsigned long n)
{
    unsigned steps = 0;
    for (; n != 1; steps++)
        n = n > 1ul << 60 ? 1 : next(n);
    return steps;
}
unsigned steps_to_one(unsigned long start) { return count(start); }
C
}

# win FILE MARKER OPTION...: keeps the candidate whose FILE holds the most of the words in MARKER.
win() {
    local word bench='cost=64'
    for word in $2; do
        bench+="; ! grep -aq -e $word $1 || cost=\$((cost / 2))"
    done
    expect 0 tunan fdo --json --train "$train" --metric 'cost (\d+)' --bench "$bench; echo cost \$cost" "${@:3}"
    assert_json '.kept != "baseline"'
}

# check_out FOLDER PATH...: copies those and the recipe there, as version control would, and goes there.
check_out() {
    mkdir -p "$1"
    cp -r "${@:2}" tunan-fdo "$1"
    cd "$1" || return
}

# code_of FILE: a checksum of its instructions, without their addresses.
code_of() {
    objdump -d --no-show-raw-insn --no-addresses "$1" | sed -E '1,3d; s/<.*|#.*|-?0x[0-9a-f]+\(%rip\)|, #0x.*|adrp.*//g' | cksum
}

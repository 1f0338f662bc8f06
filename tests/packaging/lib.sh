# shellcheck shell=bash
# shellcheck disable=SC2034 # the tests use $release
# Releases of the tree under test, and what any installed tunan must do.
# shellcheck source=../fdo/fdolib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../fdo/fdolib.sh"

release=tunan-$("$TUNAN_SOURCE/configure" --version | awk 'NR == 1 { print $NF }')

need_checkout() {
    need git
    [[ -e $TUNAN_SOURCE/.git ]] || skip "this is no git checkout"
}

# make_release GOAL [VAR=VALUE...]: makes it in release/, a build folder of its own.
make_release() {
    mkdir release
    (cd release && "$TUNAN_SOURCE/configure" --quiet && make -s V=0 "$@")
}

# assert_optimises TUNAN: the main job, on a small project that it makes in the current folder.
assert_optimises() {
    new_project
    expect 0 "$1" fdo --json --try autofdo --train "$train" --metric 'cost (\d+)' \
        --bench "$(if_built_with -fauto-profile 'echo cost 1' 'echo cost 2')"
    assert_json '.kept == "autofdo" and (.hottest | length > 0)'
    assert_built_with -fauto-profile
    assert_equal "$(./app 10)" "61 steps"
}

# assert_follows_tutorial PREFIX: the tunan installed there, with its own manual and examples.
assert_follows_tutorial() {
    local manual
    manual=$(echo "$1"/share/doc/tunan*)
    mkdir "$scratch/tutorial"
    expect 0 env -C "$scratch/tutorial" PATH="$1/bin:$PATH" "$TUNAN_SOURCE/tests/manual/follow-tutorial" \
        "$manual/docs/tutorial.md" "$manual/examples"
}

# assert_speaks_chinese TUNAN
assert_speaks_chinese() {
    need localedef
    localedef -i zh_CN -f UTF-8 "$scratch/zh_CN.UTF-8"
    expect 1 env LOCPATH="$scratch" LC_ALL=zh_CN.UTF-8 "$1" remove absent
    assert_contains "$err" 未安装
}

# assert_passes PREFIX FILE NAME...: those tests of tests/FILE pass on the tunan installed there.
assert_passes() {
    expect 0 env CI=true TUNAN_BUILD="$1" bash "$TUNAN_SOURCE/tests/$2" "${@:3}"
    assert_contains "$out" "1..$(($# - 2))"
    assert_lacks "$out" SKIP
}

# assert_every_part_works PREFIX: a test for each thing under libexec/ and share/, which a
# distribution's flags, its stripping or a gap in its file list could break.
assert_every_part_works() {
    assert_passes "$1" fdo/elsewhere.sh a_host_builds_trains_and_times
    assert_passes "$1" build/hosts.sh a_host_needs_no_make
    assert_passes "$1" debug/mpi.sh a_cycle_is_named mpi_abort_and_a_failing_exit
    assert_passes "$1" opencl/batch.sh the_example_shows_both_its_bugs
    assert_passes "$1" tee/java.sh a_new_project_builds
    assert_passes "$1" tee/python.sh batch_reports_each_hit
    assert_passes "$1" dpu/firmware.sh a_fault_is_a_crash
    assert_passes "$1" ui/server.sh every_answer_has_a_strict
    assert_passes "$1" installer/archives.sh links_and_odd_names
    expect 0 "$1/bin/tunan" list --available
    assert_contains "$out" bisheng-compiler
    assert_speaks_chinese "$1/bin/tunan"
}

assert_hardened() {
    local file
    for file in "$1"/bin/tunan "$1"/libexec/tunan/*; do
        expect 0 readelf --file-header --dynamic --wide "$file"
        assert_contains "$out" BIND_NOW
        assert_contains "$out" 'DYN ('
    done
    expect 0 readelf --dyn-syms --sections --wide "$1/bin/tunan"
    assert_contains "$out" __stack_chk_fail
    assert_lacks "$out" .symtab
}

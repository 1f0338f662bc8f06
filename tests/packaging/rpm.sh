#!/usr/bin/env bash
# The package that `make rpm` builds. rpm's database on Debian knows no packages, so the spec's
# names for them go unchecked there.
# shellcheck source=lib.sh
. "$(dirname "$0")/lib.sh"

# openEuler's flags, with -fPIE and -pie as its spec files for GCC add them.
export_flags() {
    echo '*cc1_options:
+ %{!r:%{!fpie:%{!fPIE:%{!fpic:%{!fPIC:%{!fno-pic:-fPIE}}}}}}' >cc1.specs
    echo '*self_spec:
+ %{!static:%{!shared:%{!r:-pie}}}' >ld.specs
    export CFLAGS="-O2 -g -grecord-gcc-switches -pipe -fstack-protector-strong -Wall \
        -Werror=format-security -Wp,-D_FORTIFY_SOURCE=2 -specs=$PWD/cc1.specs \
        -fasynchronous-unwind-tables -fstack-clash-protection"
    # There rpm strips all symbols into a debuginfo package. Debian's leaves the symbol table.
    export LDFLAGS="-s -Wl,-z,relro -Wl,-z,now -specs=$PWD/ld.specs"
}

test_it_installs_under_any_prefix_works_and_is_erased_whole() {
    local rpm=(rpm --dbpath "$PWD/database")
    need rpmbuild
    export_flags
    make_release rpm RPM_OPTIONS=--nodeps
    unset CFLAGS LDFLAGS
    "${rpm[@]}" --install --nodeps --prefix "$PWD/usr" release/packages/*/"$release"-*.rpm
    rm -rf release

    expect 0 "${rpm[@]}" --query --requires tunan
    assert_contains "$out" libglib-2.0.so.0
    assert_lacks "$out" isal
    expect 0 "${rpm[@]}" --query --provides tunan
    assert_lacks "$out" .so

    assert_hardened usr
    mkdir project
    (cd project && assert_optimises ../usr/bin/tunan)
    assert_every_part_works "$PWD/usr"
    assert_follows_tutorial "$PWD/usr"
    "${rpm[@]}" --erase tunan
    assert_equal "$(find usr ! -type d)" ""
}

run_tests "$@"

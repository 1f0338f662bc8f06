#!/usr/bin/env bash
# The package that `make deb` builds, with Debian's hardening flags and stripping.
# shellcheck source=lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=root.sh
. "$(dirname "$0")/root.sh"

deb=
set_up() {
    command -v dh >/dev/null || return 0
    make_release deb
    deb=$(echo "$PWD"/release/packages/tunan_*.deb)
}

test_lintian_has_no_warning() {
    need dh lintian
    expect 0 lintian --allow-root --fail-on error,warning "$deb"
}

test_every_part_works_hardened_and_stripped() {
    need dh
    dpkg-deb --extract "$deb" .
    assert_hardened usr
    assert_every_part_works "$PWD/usr"
}

tunan_in_root() {
    as_user tunan "$@"
}

test_a_fresh_machine_gets_what_it_needs_and_purging_leaves_nothing() {
    need dh
    new_root
    cp "$deb" "$root/tunan.deb"
    as_root apt-get -qq update
    as_root apt-get -qq install --no-install-recommends /tunan.deb
    as_user sh -c 'openssl version && /sbin/ldconfig -p | grep libcapstone'
    # What is only recommended, and a machine with a project has already.
    as_root apt-get -qq install --no-install-recommends gcc gdb libc6-dev make

    mkdir -m 777 "$root/project"
    cd "$root/project"
    assert_optimises tunan_in_root
    mkdir -m 777 "$root/tutorial"
    cd "$root/tutorial"
    cp "$TUNAN_SOURCE/tests/manual/follow-tutorial" .
    expect 0 as_user ./follow-tutorial /usr/share/doc/tunan/{docs/tutorial.md,examples}

    as_root apt-get -qq purge tunan
    assert_equal "$(find "$root"/{etc,usr} -name '*tunan*')" ""
}

run_tests "$@"

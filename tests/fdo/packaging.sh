#!/usr/bin/env bash
# Each fragment of `tunan fdo --export`, under its real build system or packaging tool.
# shellcheck disable=SC2016 # for make
# shellcheck source=fdolib.sh
. "$(dirname "$0")/fdolib.sh"

new_recursive_project() {
    new_static_project
    printf 'all install:\n\t$(MAKE) -C src $@\n' >Makefile
    printf '%s\n' 'CC = gcc' 'CFLAGS ?= -O2 -g' 'all: app' 'app: main.o libsteps.a' $'\t$(CC) $(CFLAGS) $(LDFLAGS) -o $@ main.o -L. -lsteps' \
        'libsteps.a: steps.o' $'\tar rcs $@ $^' 'install: app' $'\tinstall -D app $(DESTDIR)/usr/bin/app' >src/Makefile
    train='src/app 250000' win src/app '-fprofile-use -fltrans' --try pgo,lto
    assert_json '.kept == "pgo+lto"'
    code=$(code_of src/app)
    rm src/app src/*.[oa]
}

test_the_fragment_for_make_reaches_a_sub_make_that_names_its_own_compiler() {
    new_recursive_project
    tunan fdo --export >>Makefile
    check_out '../a clone' Makefile src
    make -s
    assert_equal "$(code_of src/app)" "$code"
    expect 0 tunan fdo --verify src/app

    expect 0 tunan build --preset debug
    expect 1 tunan fdo --verify src/app
    expect 0 tunan fdo --reset
    [[ ! -e tunan-fdo ]]
    expect 0 make -B
}

test_the_fragment_for_rpm_makes_a_package_of_the_winner() {
    need rpmbuild rpm2archive
    new_recursive_project
    mkdir -p "$scratch/rpm/SOURCES"
    tar -czf "$scratch/rpm/SOURCES/app.tar.gz" Makefile src tunan-fdo
    printf '%s\n' 'Name: app' 'Version: 1' 'Release: 1' 'Summary: A test' 'License: Apache-2.0' 'Source: app.tar.gz' \
        '%description' 'A test.' '%prep' '%setup -q -c' '%build' "$(tunan fdo --export --format rpm)" '%make_build' \
        '%install' '%make_install' '%files' /usr/bin/app >app.spec
    expect 0 rpmbuild -bb --define "_topdir $scratch/rpm" --define 'debug_package %{nil}' app.spec
    rpm2archive - <"$(echo "$scratch"/rpm/RPMS/*/app-1*.rpm)" | tar -xz
    expect 0 tunan fdo --verify usr/bin/app --min-match 100
}

test_the_fragment_for_debian_makes_a_package_of_the_winner() {
    need dpkg-buildpackage dh
    new_recursive_project
    mkdir debian
    printf '%s\n' 'Source: app' 'Maintainer: tunan <tunan@example.org>' 'Build-Depends: debhelper-compat (= 13)' \
        'Rules-Requires-Root: no' '' 'Package: app' 'Architecture: any' 'Description: A test' >debian/control
    printf 'app (1) unstable; urgency=low\n\n  * A test.\n\n -- tunan <tunan@example.org>  Thu, 01 Jan 2026 00:00:00 +0000\n' >debian/changelog
    printf '#!/usr/bin/make -f\n%s\n%%:\n\tdh $@\n' "$(tunan fdo --export --format debian)" >debian/rules
    chmod +x debian/rules
    check_out "$scratch/packages/app-1" Makefile src debian
    expect 0 dpkg-buildpackage -b -uc
    dpkg-deb -x ../app_1_*.deb unpacked
    expect 0 tunan fdo --verify unpacked/usr/bin/app --min-match 100
}

test_the_native_file_for_meson_makes_the_winner_in_another_build_folder() {
    need meson
    new_static_project
    printf '%s\n' "project('app', 'c', default_options: ['buildtype=debugoptimized'])" \
        "executable('app', 'src/main.c', link_with: static_library('steps', 'src/steps.c'))" >meson.build
    meson setup build >/dev/null
    train='build/app 250000' win build/app '-fprofile-use -fltrans' --try pgo,lto
    tunan fdo --export --format meson >winner.ini
    meson setup --native-file winner.ini ../built >/dev/null
    expect 0 ninja -C ../built
    assert_equal "$(code_of ../built/app)" "$(code_of build/app)"
    expect 0 tunan fdo --verify ../built/app --min-match 100
}

# libsteps needs another library of the project's, so libtool links it again to install it.
new_libtool_project() {
    need autoreconf libtoolize llvm-bolt-19
    new_static_project
    echo 'int base(void) { return 1; }' >src/base.c
    echo 'int base(void); int use(void) { return base(); }' >src/use.c
    printf '%s\n' 'AC_INIT([app],[1])' 'AM_INIT_AUTOMAKE([foreign])' 'LT_INIT([disable-static])' AC_PROG_CC \
        'AC_CONFIG_FILES([Makefile src/Makefile])' AC_OUTPUT >configure.ac
    echo 'SUBDIRS = src' >Makefile.am
    printf '%s\n' 'lib_LTLIBRARIES = libbase.la libsteps.la' 'noinst_LTLIBRARIES = libpart.la' 'bin_PROGRAMS = app' \
        'libbase_la_SOURCES = base.c' 'libpart_la_SOURCES = steps.c next.h' 'libsteps_la_SOURCES = use.c' \
        'libsteps_la_LIBADD = libbase.la libpart.la' 'app_SOURCES = main.c' 'app_LDADD = libsteps.la' >src/Makefile.am
    autoreconf -fi 2>/dev/null
    ./configure -q --prefix="$scratch/installed" CC="$(command -v gcc)"
    train='src/app 250000' win src/.libs/libsteps.so '-fprofile-use -fltrans bolt.org' --try pgo,lto,bolt
    assert_json '.kept == "pgo+lto+bolt"'
}

test_libtool_installs_the_winner_and_so_does_a_release_from_make_dist() {
    new_libtool_project
    make -s install >/dev/null
    assert_equal "$(code_of "$scratch/installed/lib/libsteps.so")" "$(code_of src/.libs/libsteps.so)"
    expect 0 tunan fdo --verify "$scratch"/installed/{lib/libsteps.so,bin/app}

    tunan fdo --export >>Makefile.am
    expect 0 make dist
    tar -xf app-1.tar.gz -C "$scratch"
    mkdir "$scratch/built"
    (cd "$scratch/built" && ../app-1/configure -q --prefix="$scratch/released" && make -s && make -s install) >/dev/null
    assert_equal "$("$scratch/released/bin/app" 10)" '61 steps'
    expect 0 tunan fdo --verify "$scratch"/released/{lib/libsteps.so,bin/app} --min-match 100
}

run_tests "$@"

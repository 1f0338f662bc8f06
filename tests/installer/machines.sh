#!/usr/bin/env bash
# What the installer may not assume of a machine, or of whoever packed an archive.
# shellcheck source=lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=../sshd.sh
. "$TUNAN_SOURCE/tests/sshd.sh"

set_up() {
    start_mirror
    serve_small
}

test_archives_packed_on_a_mac_install_as_clean_ones() {
    small_tree pack/top
    mkdir -p pack/__MACOSX/top/bin
    touch pack/{._top,.DS_Store,top/._bin,top/bin/._gcc,__MACOSX/top/bin/._gcc}
    tar -C pack -czf mac.tar.gz ._top .DS_Store top
    (cd pack && python3 -m zipfile -c ../mac.zip top __MACOSX)
    local archive
    for archive in mac.tar.gz mac.zip; do
        install_archive 0 $archive
        assert_installed it
        assert_equal "$(cd "$(root_of it/1)" && echo bin/* && find . -name '._*' -o -name __MACOSX)" 'bin/cc bin/g++ bin/gcc'
        expect 0 tunan remove it
    done
}

# The calls that change or sync the store, a letter each: Write, Sync, Rename into place.
changes_of() {
    strace -f -qq -y -o trace -e trace=write,syncfs,fsync,rename,renameat,renameat2 "$@" >&2
    awk -v root="$(root_of small/1.0)" '!/toolchains/ || /ENOENT|resumed/ { next }
        /write\(/ { printf "W" } /sync/ { printf "S" }
        /rename/ && index($0, ", \"" root) && !/added/ { printf "R" }' trace | tr -s WSR
}

test_all_that_is_renamed_into_the_store_is_on_the_disk_first_and_so_is_the_rename() {
    need strace
    assert_equal "$(changes_of tunan install small@1.0 --from "$small" --sha256 "$small_digest")" WSRS
    echo damage >"$(root_of small/1.0)/share/README"
    assert_equal "$(changes_of tunan verify --repair)" WSRS
}

test_a_host_syncs_its_store_too() {
    mkdir tools
    printf '#!/bin/sh\nls -d %q/.local/share/tunan/toolchains/*/small/* 2>/dev/null | wc -l >>%q\n' \
        "$(sshd_home far)" "$PWD/syncs" >tools/sync
    chmod +x tools/sync
    sshd_add_host far "PATH=$PWD/tools:$PATH"
    install_small 0 "$small" --host far
    assert_equal "$(<syncs)" $'0\n1'
}

test_what_a_machine_lacks_is_named_before_the_download() {
    sshd_add_host far
    write_recipe needy <<END
[recipe]
mirror = $http
needs = libc.so.6 libabsent.so.1 stdio.h absent.h sh absent-tool
[version 1]
$arch = small-1.0.tar.gz
$arch-sha256 = $small_digest
END
    forget_requests
    expect 1 tunan install needy
    assert_contains "$err" "it needs libabsent.so.1 and absent.h and absent-tool, which this machine lacks"
    expect 1 tunan install needy --host far
    assert_contains "$err" "absent-tool, which far lacks"
    assert_equal "$(requests)" ''

    mkdir own
    gcc -shared -x c /dev/null -o own/libabsent.so.1
    touch own/absent.h
    ln -s /bin/true own/absent-tool
    LD_LIBRARY_PATH=$PWD/own CPATH=$PWD/own PATH=$PWD/own:$PATH expect 0 tunan install needy
}

test_a_home_that_refuses_locks_is_explained() {
    local cause
    cat >refuse.c <<'END'
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>
int refuse(int fd, int command, long argument) {
    if (command == F_SETLK || command == F_GETLK || command == F_OFD_SETLK || command == F_OFD_GETLK)
        return errno = CAUSE, -1;
    return syscall(SYS_fcntl, fd, command, argument);
}
END
    for cause in ENOSYS ENOLCK; do
        gcc -shared -fPIC -DCAUSE=$cause refuse.c -Wl,--defsym=fcntl=refuse,--defsym=fcntl64=refuse -o $cause.so
        LD_PRELOAD=$PWD/$cause.so install_small 1 "$small"
        assert_contains "${err##*$'\n'tunan: }" "its file system refuses locks"
        assert_contains "$err" "set TUNAN_HOME to a folder on another file system"
        LD_PRELOAD=$PWD/$cause.so expect 1 tunan history
        assert_contains "$err" "its file system refuses locks"
        LD_PRELOAD=$PWD/$cause.so expect 0 tunan run -- true
    done
}

# A toolchain with the system's drivers, and copies of their run-time libraries for its own.
install_with_runtimes() {
    local name
    mkdir -p top/{bin,lib64}
    for name in gcc g++ gfortran clang-19; do
        printf '#!/bin/sh\nexec %s "$@"\n' "$(command -v $name)" >top/bin/$name
    done
    chmod +x top/bin/*
    for name in libstdc++.so.6 libgomp.so.1 libgfortran.so.5; do cp -L "$(gcc -print-file-name=$name)" top/lib64; done
    tar -cf it.tar top
    install_archive 0 it.tar
}

test_a_program_finds_its_toolchains_libraries_under_every_linker() {
    need gfortran clang-19 ld.lld mold
    install_with_runtimes
    echo '#include <iostream>
        int main() { _Pragma("omp parallel") std::cout << ""; }' >a.cc
    printf 'print *, 1\nend\n' >a.f90
    local linker
    for linker in -fuse-ld={bfd,gold,lld,mold} -Wl,-rpath,/elsewhere; do
        expect 0 tunan exec it -- g++ -fopenmp "$linker" a.cc -o cxx
        expect 0 tunan exec it -- gfortran "$linker" a.f90 -o fortran
        expect 0 tunan exec it -- clang-19 "$linker" a.cc -lstdc++ -o clang
        assert_equal "$(ldd cxx fortran clang | grep -c "$(root_of it/1)/lib64")" 4
    done
}

test_a_driver_that_links_nothing_gets_no_linker_option() {
    need gfortran clang-19
    install_with_runtimes
    echo 'int main(void) { return 0; }' | tee a.h >a.c
    echo '-c a.c' >options
    local line driver
    for driver in gcc clang-19; do
        for line in '-c a.c' '-E a.c' '-MM a.c' @options 'a.h -o a.pch' '-x c-header a.c -o a.pch' \
            '-fsyntax-only a.c' '-r a.o -o all.o' '-static-pie -fPIE a.c' -print-file-name=libc.so; do
            # shellcheck disable=SC2086 # several words
            expect 0 tunan exec it -- $driver -Werror $line
        done
        expect 0 ./a.out
        expect 0 tunan exec it -- $driver -v
    done
}

run_tests "$@"

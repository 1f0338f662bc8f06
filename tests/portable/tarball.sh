#!/usr/bin/env bash
# The self-contained tarballs: what is in both, and this architecture's at an odd path, both here and
# as an ordinary user in a root that has only glibc 2.28 and a shell. The latter takes root.
# shellcheck disable=SC2016,SC2154 # other shells expand much here; installer/lib.sh sets the proxies
# shellcheck source=lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=../sshd.sh
. "$TUNAN_SOURCE/tests/sshd.sh"
# shellcheck source=../conda_compilers.sh
. "$TUNAN_SOURCE/tests/conda_compilers.sh"
# shellcheck source=../../packaging/portable/debian.sh
. "$TUNAN_SOURCE/packaging/portable/debian.sh"

debian_cache=$TUNAN_BUILD/portable/debian
odd='/opt/图南 it'\''s: "$here"; 100%'
# GCC and make that run on glibc 2.28. They are in the old root only where a test asks.
compiler=$compilers/gcc-and-make

set_up() {
    hash "${tarball_tools[@]}" || return 0
    make_tarballs
    debian_unpack "$(uname -m)" "$portable/shell" busybox-static
    obtain gcc-and-make gcc make sysroot_linux-64=2.28
    # Only now, since it shuts off every address but loopback.
    # shellcheck source=../installer/lib.sh
    . "$TUNAN_SOURCE/tests/installer/lib.sh"
    start_mirror
    old_root "$arch" "$shared/old" "$portable/shell/bin/busybox"
    tree=$shared/old$odd
    unpack_tarball "$arch" "$tree"
    unpack_tarball "$other_arch" "$shared/$other_arch"
    ln -s "$tree" "$shared/$arch"
    ln -s "$odd/bin/tunan" "$shared/old/bin"
    mkdir "$shared/bin"
    ln -s "$tree/bin/tunan" "$shared/bin"
    PATH=$shared/bin:$PATH
}

# on_old_glibc [VAR=VALUE...] COMMAND...: the test's folder is its home there. $also is mounted too.
on_old_glibc() {
    need "${tarball_tools[@]}" unshare
    ((EUID == 0)) || skip "changing the root takes root"
    chown -Rh 1000:1000 .
    unshare --mount sh -ec 'root=$1 also=$2; shift 2
        for folder in /dev /proc $also; do mkdir -p "$root$folder"; mount --rbind "$folder" "$root$folder"; done
        mount --bind . "$root/home/user"
        exec chroot --userspec=1000:1000 "$root" /bin/sh -c "cd /home/user && exec \"\$@\"" sh "$@"' \
        sh "$shared/old" "${also:-}" /bin/env -i HOME=/home/user PATH="/bin${also:+:$also/bin}" \
        LANG=C.UTF-8 {http,https}_proxy="$http_proxy" no_proxy="$no_proxy" "$@"
}

# elf_files FOLDER [FIND_OPTION...]
elf_files() {
    local file
    while IFS= read -r file; do
        if cmp -s -n 4 "$file" <(printf '\177ELF'); then echo "$file"; fi
    done < <(find -H "$@" -type f -print)
}

test_whatever_the_machines_own_loader_may_load_needs_only_glibc_2_28() {
    local file files
    need "${tarball_tools[@]}"
    for each in aarch64 x86_64; do
        files=$(elf_files "$shared/$each" -path '*/lib/tunan' -prune -o)
        for file in bin/tunan libexec/tunan/{tunan-rank,libtunan-mpi.so,{,agents/{aarch64,x86_64}/}tunan-hook.so}; do
            assert_contains "$files" "$each/$file"
        done
        while read -r file; do
            expect 0 readelf -W --dynamic --version-info "$file"
            assert_equal "$( (echo GLIBC_2.28 && grep -oE 'GLIBC_[0-9A-Z_.]+' <<<"$out") | sort -V | tail -n 1)" GLIBC_2.28
            assert_equal "$(grep -E 'NEEDED|RPATH|RUNPATH' <<<"$out" |
                grep -vE '\[(ld-linux-.*|lib(c|dl|m|pthread|gcc_s)\.so\..)\]')" ""
            # A symbol that glibc 2.28 lacks would have no version. So have those of Oclgrind.
            expect 0 nm --dynamic --undefined-only "$file"
            assert_equal "$(awk '$1 == "U" && $2 !~ /@|^_Z|^LLVM/' <<<"$out")" ""
        done <<<"$files"
    done
}

test_each_tarball_has_both_agents_and_its_aarch64_files_load_with_64_KB_pages() {
    local file machine
    need "${tarball_tools[@]}"
    diff -r "$shared"/{aarch64,x86_64}/libexec/tunan/agents
    for each in aarch64 x86_64; do
        while read -r file; do
            out=$(readelf -W --file-header --segments "$file")
            machine=$each
            [[ $file != */agents/* ]] || machine=$(basename "$(dirname "$file")")
            if [[ $machine == aarch64 ]]; then
                assert_contains "$out" AArch64
                assert_equal "$(awk '$1 == "LOAD" { print $NF }' <<<"$out" | sort -u)" 0x10000
            else
                assert_contains "$out" X86-64
            fi
        done < <(elf_files "$shared/$each")
    done
}

test_each_library_has_its_notice_and_source_and_none_is_gpl_only() {
    local library notices package source licence
    need "${tarball_tools[@]}"
    for each in aarch64 x86_64; do
        notices=$shared/$each/share/doc/tunan/third-party
        [[ -s $notices/common-licenses/LGPL-2.1 && -s $shared/$each/share/tunan/page/licenses.txt ]]
        for library in "$shared/$each"/lib/tunan/{,runtime/}*.so*; do
            read -r _ package source licence < <(grep -F "${library##*/} " "$notices/README")
            grep -qi copyright "$notices/$package.copyright"
            [[ $source == ?*=?* && ($licence != *GPL* || $licence == LGPL* || $licence == *exception*) ]]
        done
    done
}

test_it_runs_with_only_glibc_2_28_and_a_shell() {
    expect 0 on_old_glibc tunan list --available
    assert_contains "$out" bisheng-jdk
    run on_old_glibc tunan doctor --json
    assert_json 'length > 0'
    expect 0 on_old_glibc tunan build -- sh -c 'cat /proc/$PPID/comm /proc/$PPID/maps >tunan'
    assert_equal "$(head -n 1 tunan)" tunan
    assert_contains "$(<tunan)" /lib/tunan/runtime/libc.so.6
    expect 0 on_old_glibc tunan history --json
    assert_json '.[0] | .command == "build" and .status == "done"'
}

test_a_newer_machine_lends_its_own_glibc() {
    need "${tarball_tools[@]}"
    expect 0 tunan build -- sh -c 'cat /proc/$PPID/maps >maps'
    assert_contains "$(<maps)" "$tree/lib/tunan/libglib"
    assert_lacks "$(<maps)" /runtime/
}

test_https_trusts_the_machines_authorities_where_openeuler_keeps_them() {
    local also=$compiler bundle=$shared/old/etc/pki/tls/certs/ca-bundle.crt install
    need "${tarball_tools[@]}"
    mkdir -p small/bin
    printf '#!/bin/sh\nexec %s/bin/gcc "$@"\n' "$compiler" >small/bin/gcc
    chmod +x small/bin/gcc
    echo notes >small/说明
    tar -cJf "$www/small.tar.xz" small
    install=(tunan install small@1 --from "$https/small.tar.xz" --sha256 "$(digest_of "$www/small.tar.xz")")
    # With no list on the machine, the carried one is read, and it lacks the mirror's authority.
    expect 1 on_old_glibc "${install[@]}"
    assert_contains "$err" "self-signed certificate"
    install -D -m 644 "$authority" "$bundle"
    at_exit rm "$bundle"
    expect 0 on_old_glibc "${install[@]}"
    expect 0 on_old_glibc tunan verify small
    [[ -e .local/share/tunan/toolchains/$arch/small/1/说明 ]]
}

test_fdo_works_on_glibc_2_28_with_the_carried_decoder_and_demangler() {
    local also=$compiler
    new_project
    sed -i 's/^unsigned steps_to_one(.*)\;/unsigned steps_to_one(unsigned long) __asm__("_Z12steps_to_onem");/' ./*.c
    expect 0 on_old_glibc tunan fdo --train './app 400000' --try autofdo,pgo --sampler ip "${favouring_autofdo[@]}"
    assert_json '.kept == "autofdo" and all(.candidates[]; .rejected == null)'
    assert_json '.hottest[0].function == "steps_to_one(unsigned long)"'
    expect 0 on_old_glibc ./app 10
    assert_equal "$out" "61 steps"
}

test_fdo_works_here() {
    need "${tarball_tools[@]}"
    new_project
    expect 0 tunan fdo --train './app 250000' --try autofdo,pgo "${favouring_autofdo[@]}"
    assert_json '.kept == "autofdo" and all(.candidates[]; .rejected == null)'
    assert_json '.hottest[0].function == "steps_to_one"'
}

test_the_tutorial_can_be_followed_with_its_own_manual_and_examples() {
    need "${tarball_tools[@]}" gdb
    expect 0 "$TUNAN_SOURCE/tests/manual/follow-tutorial" "$tree"/share/doc/tunan/{docs/tutorial.md,examples}
}

test_it_speaks_chinese_on_glibc_2_28() {
    need "${tarball_tools[@]}" localedef
    localedef -i zh_CN -f UTF-8 ./zh_CN.UTF-8
    expect 1 on_old_glibc LOCPATH=/home/user LANG=zh_CN.UTF-8 tunan remove absent
    assert_contains "$err" 未安装
}

# keeps_libraries_apart [RUNNER...]
keeps_libraries_apart() {
    mkdir -p mine
    echo broken | tee mine/{libglib-2.0.so.0,libbsd.so.0} >/dev/null
    printf 'all:\n\tenv >build.env; cat /proc/$$PPID/maps >build.maps\n' >Makefile
    expect 0 "$@" env LD_LIBRARY_PATH=mine tunan build
    assert_contains "$(<build.maps)" tunan-hook.so
    expect 0 "$@" env LD_LIBRARY_PATH=mine tunan run -- sh -c 'env >run.env; ls -l /proc/$$/fd >run.files'
    expect 1 grep /lib/tunan build.env build.maps run.env run.files
    assert_equal "$(grep -h ^LD_LIBRARY_PATH= build.env run.env | xargs)" "LD_LIBRARY_PATH=mine LD_LIBRARY_PATH=mine"
}

test_neither_side_gets_the_others_libraries() {
    local also=$compiler
    need "${tarball_tools[@]}"
    keeps_libraries_apart on_old_glibc
    keeps_libraries_apart
}

test_the_page_is_served_on_glibc_2_28() {
    need curl
    on_old_glibc true
    on_old_glibc sh -c 'echo $$ >pid; exec tunan ui --port 0' >address 2>&1 &
    wait_until grep -q http:// address
    at_exit kill "$(<pid)"
    expect 0 curl -fsSL -c cookies "$(grep -om1 'http://\S*' address)"
    assert_contains "$out" main.js
}

test_a_copy_of_the_program_alone_says_what_to_do() {
    need "${tarball_tools[@]}"
    cp "$tree/bin/tunan" .
    expect 127 ./tunan --version
    assert_contains "$err" "link to bin/tunan"
}

# fdo_on_host: afterwards $out has the digests of the agents there.
fdo_on_host() {
    new_project
    expect 0 tunan fdo --host board --train './app 250000' --try autofdo "${favouring_autofdo[@]}"
    assert_json '.kept == "autofdo" and .hottest[0].function == "steps_to_one"'
    expect 0 find "$(sshd_home board)" -type f -name 'tunan-*' -perm -100 -exec sha256sum {} +
}

test_a_host_gets_the_carried_agents() {
    need "${tarball_tools[@]}"
    sshd_add_host board
    fdo_on_host
    for name in clock.so graph hook.so run sample shim; do
        assert_contains "$out" "$(digest_of "$tree/libexec/tunan/agents/$arch/tunan-$name")"
    done
    assert_equal "$(find "$(sshd_home board)" -path '*/agent/*')" ""
}

test_a_host_that_reports_an_older_glibc_compiles_its_own() {
    need "${tarball_tools[@]}"
    mkdir "$scratch/bin"
    printf '#!/bin/sh\necho glibc 2.17\n' >"$scratch/bin/getconf"
    chmod +x "$scratch/bin/getconf"
    sshd_add_host board "PATH=$scratch/bin:/usr/bin:/bin"
    fdo_on_host
    for name in sample shim; do
        assert_lacks "$out" "$(digest_of "$tree/libexec/tunan/agents/$arch/tunan-$name")"
    done
}

run_tests "$@"

#!/usr/bin/env bash
# The aarch64 tarball on Debian's arm64 kernel, compiler and debugger, in an emulated machine, as an
# ordinary user. The guest boots once, is reached by ssh through loopback, and can reach nothing.
# shellcheck source=lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=machine.sh
. "$TUNAN_SOURCE/tests/portable/machine.sh"

tools=("${tarball_tools[@]}" "${machine_tools[@]}" python3 rsync ssh)
system=$debian_cache/aarch64/guest
# An emulated sample takes tens of milliseconds, and the program gets as long between two.
emulated_training='./app 1500000'

fetch_system() {
    local packages
    # Perl serves only the packages' scripts, and the sanitizers are large.
    mapfile -t packages < <(debian_closure aarch64 bash coreutils dash dropbear-bin gcc \
        gdb-minimal grep libc-bin libc6-dev make mawk rsync sed | grep -vE 'perl|san[0-9]$' | sort)
    debian_unpack aarch64 "$system" "${packages[@]}"
}

# They were linked to find the libraries beside themselves, as the tarball's own programs do.
add_unit_tests() {
    local name
    read -ra units < <(make -s --no-print-directory -C "$portable/aarch64" print-unit-tests)
    make -s -C "$portable/aarch64" -j"$(nproc)" V=0 "${units[@]}"
    for name in "${units[@]}"; do
        cp "$portable/aarch64/$name" "$1/lib/tunan/${name//\//-}"
    done
}

add_logins() {
    local home
    ssh-keygen -q -t ed25519 -N '' -f "$shared/client"
    ssh-keygen -q -t ed25519 -N '' -f "$1/etc/server"
    for home in root home/user; do
        install -D -m 600 "$shared/client.pub" "$1/$home/.ssh/authorized_keys"
    done
    echo "guest $(<"$1/etc/server.pub")" >"$shared/known_hosts"
    cat >"$shared/ssh_config" <<END
HostName 127.0.0.1
Port $port
User user
HostKeyAlias guest
IdentityFile $shared/client
IdentitiesOnly yes
UserKnownHostsFile $shared/known_hosts
BatchMode yes
END
}

# The machine has a second root, /old, with only glibc 2.28 and a shell. The tarball lies in that.
add_own_files() {
    local module number=10
    mkdir -p "$1"/{dev,etc,modules,opt/source,proc,srv,sys,tmp,usr/bin}
    install "$TUNAN_SOURCE/tests/portable/guest.sh" "$1/init"
    cp "$machine_files/bin/busybox" "$1/usr/bin"
    for module in virtio_ring virtio virtio_mmio failover net_failover virtio_net; do
        find "$machine_files/lib/modules" -name "$module.ko" -exec install {} "$1/modules/$((number++)).ko" \;
    done
    cp -R "$TUNAN_SOURCE/tests" "$1/opt/source"
    old_root aarch64 "$1/old" "$machine_files/bin/busybox"
    unpack_tarball aarch64 "$1/old/opt/tunan"
    add_unit_tests "$1/old/opt/tunan"
    ln -s /old/opt/tunan/bin/tunan "$1/usr/bin"
    chmod -R a+rX "$1"
    add_logins "$1"
}

has_booted() {
    kill -0 "$machine" || fail "the guest ended: $(<"$shared/console")"
    grep -q 'The guest is ready' "$shared/console"
}

set_up() {
    hash "${tools[@]}" || return 0
    make_tarballs
    machine_fetch
    fetch_system
    port=$(python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])')
    add_own_files own
    (machine_archive "$system" && machine_archive own) >initrd
    machine_exec 3600 neoverse-n1 initrd '' -m 3072 -device virtio-net-device,netdev=net \
        -netdev "user,id=net,restrict=on,hostfwd=tcp:127.0.0.1:$port-:22" >"$shared/console" 2>&1 &
    machine=$!
    at_exit kill "$machine"
    until has_booted; do sleep 1; done
}

on_guest() {
    ssh -F "$shared/ssh_config" "$@"
}

# guest COMMAND...: in a folder of this test's there, which starts as a copy of the one here.
guest() {
    local folder=test-${scratch##*/} command="${*@Q}"
    if [[ ! -e $scratch/sent ]]; then
        tar -c . | on_guest guest "mkdir $folder && tar -x -C $folder"
        : >"$scratch/sent"
    fi
    on_guest -n guest "cd $folder && TUNAN_HOME=\$PWD.home $command"
}

test_the_unit_tests_pass() {
    local name failed=()
    need "${tools[@]}"
    ((${#units[@]} > 10))
    for name in "${units[@]}"; do
        # The guest has GCC alone.
        run guest env TUNAN_SOURCE=/opt/source /opt/source/tests/run-unit \
            "/old/opt/tunan/lib/tunan/${name//\//-}" -s /compiler/clang
        [[ $status == 0 && $out == *$'\nok 1 '* ]] || failed+=("$name: $(tail -n 5 <<<"$out") $err")
    done
    ((${#failed[@]} == 0)) || fail "${failed[*]}"
}

test_a_toolchain_is_installed_from_loopback_and_builds() {
    need "${tools[@]}"
    new_project
    mkdir -p small/bin
    printf '#!/bin/sh\nexec /usr/bin/gcc -Wl,--defsym=made_by_small=1 "$@"\n' >small/bin/gcc
    chmod +x small/bin/gcc
    tar -czf small.tar.gz small
    guest mv small.tar.gz /srv
    expect 0 guest tunan install small@1 --from http://127.0.0.1:8080/small.tar.gz \
        --sha256 "$(sha256sum <small.tar.gz | cut -c 1-64)"
    expect 0 guest tunan list --json
    assert_json 'any(.name == "small" and (.path | contains("/aarch64/")))'
    expect 0 guest tunan build --toolchain small --json
    assert_json '.compiled == 2 and .linked == 1'
    expect 0 guest sh -c 'grep -q made_by_small app && ./app 10'
    assert_equal "$out" "61 steps"
}

test_fdo_makes_a_profile_that_gcc_uses() {
    need "${tools[@]}"
    new_project
    sed -i 's/^CFLAGS = /&-fdump-ipa-afdo-details-blocks /' Makefile
    expect 0 guest tunan fdo --train "$emulated_training" --try autofdo "${favouring_autofdo[@]}"
    assert_json '.kept == "autofdo" and .sampler == "software" and .hottest[0].function == "steps_to_one"'
    expect 0 guest sh -c 'cat steps.c.*.afdo'
    grep -E 'count [1-9][0-9]* \(auto FDO\)' <<<"$out"
    expect 0 guest ./app 10
    assert_equal "$out" "61 steps"
}

test_stacks_are_whole_while_a_program_runs_and_while_it_waits() {
    need "${tools[@]}"
    aarch64-linux-gnu-gcc -O2 -g -fomit-frame-pointer -mbranch-protection=standard \
        "$TUNAN_SOURCE/tests/profiler/programs/shares.c" -o shares
    expect 0 guest tunan profile record --wall -- ./shares 30
    expect 0 guest tunan profile show tunan.rec --json --top 0
    assert_json '[.functions[] | {(.name): .total}] | add
        | .main > 0.9 and .compute > 0.25 and .allocate > 0.1 and .read_zeros > 0.03 and .nap > 0.1'
}

test_a_batch_debugging_run_stops_and_shows_the_stack_and_locals() {
    need "${tools[@]}"
    new_project
    aarch64-linux-gnu-gcc -g ./*.c -o app
    expect 0 guest tunan debug --batch --json --break 'steps_to_one if start == 7' -- ./app 10
    assert_json '.outcome == "exited" and (.stops | length) == 1'
    assert_json '.stops[0] | [.frames[].function] == ["steps_to_one", "main"] and any(.locals[]; .name == "start" and .value == "7")'
}

test_the_tutorial_can_be_followed() {
    need "${tools[@]}"
    expect 0 guest bash /opt/source/tests/manual/follow-tutorial \
        /old/opt/tunan/share/doc/tunan/{docs/tutorial.md,examples}
}

test_it_runs_with_only_glibc_2_28_and_a_shell() {
    need "${tools[@]}"
    # shellcheck disable=SC2016
    expect 0 on_guest guest -l root 'chroot --userspec=1000:1000 /old env HOME=/home/user sh -ec "cd
        /opt/tunan/bin/tunan build -v -- cat /proc/self/maps
        /opt/tunan/bin/tunan profile record -o sh.rec -- sleep 1
        /opt/tunan/bin/tunan profile record --wall -o sh.rec -- sleep 1
        /opt/tunan/bin/tunan install none@1 --from http://127.0.0.1:8080/none.tar.gz --sha256 $(printf %064d 0) ||
        /opt/tunan/bin/tunan history --json >history"'
    assert_contains "$err" "HTTP status 404"
    expect 0 guest cat /old/home/user/history
    assert_json 'map(.status) == ["done", "done", "done", "failed"]'
}

test_the_x86_64_tarball_brings_this_host_its_agents() {
    need "${tools[@]}"
    [[ $(uname -m) == x86_64 ]] || skip "this machine is no x86-64"
    new_project
    unpack_tarball x86_64 "$scratch/tarball"
    PATH=$scratch/tarball/bin:$PATH
    tunan host add board guest --ssh-config "$shared/ssh_config"
    at_exit tunan host remove board
    expect 0 tunan fdo --host board --train "$emulated_training" --try autofdo "${favouring_autofdo[@]}"
    assert_json '.kept == "autofdo" and .hottest[0].function == "steps_to_one"'
    expect 0 on_guest guest 'find .cache/tunan -type f -name "tunan-*" -exec sha256sum {} +'
    for name in hook.so run sample shim; do
        assert_contains "$out" "$(sha256sum <"$scratch/tarball/libexec/tunan/agents/aarch64/tunan-$name" | cut -c 1-64)"
    done
}

run_tests "$@"

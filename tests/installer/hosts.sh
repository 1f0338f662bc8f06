#!/usr/bin/env bash
# Hosts, against a real sshd.
# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"
# shellcheck source=../sshd.sh
source "$(dirname "$0")/../sshd.sh"

set_up() {
    start_mirror
    serve_small
    url=$http/small-1.0.tar.gz
}

store_on() {
    echo "$(sshd_home "$1")/.local/share/tunan/toolchains"
}

# stand_in NAME SCRIPT: prints a PATH on which the program NAME is that script.
stand_in() {
    mkdir -p "$scratch/$1"
    printf '#!/bin/sh\n%s\n' "$2" >"$scratch/$1/$1"
    chmod +x "$scratch/$1/$1"
    echo "PATH=$scratch/$1:/usr/bin:/bin"
}

test_hosts_are_added_listed_and_removed() {
    sshd_add_host a
    expect 0 tunan host add far 'ssh://bob@[::1]:2222' --jump gate --no-check
    expect 0 tunan host list --json
    assert_json '[.[].name] == ["a", "far"] and .[1].destination == "bob@::1"
        and .[1].ssh_options == ["-p", "2222", "-J", "gate"]'
    expect 0 tunan host remove far
    install_small 1 "$url" --host far
    assert_contains "$err" 'tunan host add'
    expect 2 tunan host add x --no-check -- -oProxyCommand=true
    expect 2 tunan host add x bob:secret@a --no-check
    assert_contains "$err" 'stores no password'
}

test_host_keys_and_logins_are_checked_by_ssh() {
    sshd_create a
    expect 1 tunan host add a a -F "$(sshd_config)" -o UserKnownHostsFile=/dev/null
    assert_contains "$err" 'host key is unknown'
    expect 1 tunan host add a a -F "$(sshd_config)" -o PubkeyAuthentication=no
    assert_contains "$err" ssh-copy-id
    assert_json '. == []' "$(tunan host list --json)"
}

test_a_key_in_the_agent_serves() {
    sshd_create a
    ssh-agent -D -a "$XDG_RUNTIME_DIR/agent" >/dev/null &
    at_exit kill $!
    export SSH_AUTH_SOCK=$XDG_RUNTIME_DIR/agent
    wait_until ssh-add "$scratch/sshd/client"
    rm "$scratch/sshd/client"
    expect 0 tunan host add a a -F "$(sshd_config)"
}

# A jump needs a port to reach, so the inner sshd gets one connection on loopback.
test_a_host_may_lie_behind_a_jump_host() {
    sshd_create gate && sshd_create inner
    python3 -c 'import socket, subprocess, sys
listener = socket.create_server(("127.0.0.1", 0))
print(listener.getsockname()[1], flush=True)
client = listener.accept()[0]
subprocess.run(sys.argv[1:], stdin=client, stdout=client)' \
        "$(PATH=$PATH:/usr/sbin command -v sshd)" -i -f "$scratch/sshd/inner/sshd_config" >port &
    at_exit kill $!
    wait_until test -s port
    sed -i "s/^ProxyCommand.*/HostName 127.0.0.1\nHostKeyAlias inner/" "$scratch/sshd/inner/client_config"
    expect 0 tunan host add inner inner -F "$(sshd_config)" --jump gate --port "$(<port)"
    install_small 0 "$url" --host inner
    [[ -x $(store_on inner)/$arch/small/1.0/bin/gcc ]]
    assert_equal "$(sshd_logins gate)" 1
}

test_one_download_and_one_connection_serve_each_host_whatever_its_shell() {
    local host
    need tcsh fish
    sshd_add_host a && sshd_add_host b LOGIN_SHELL=tcsh && sshd_add_host c LOGIN_SHELL=fish
    forget_requests
    install_small 0 "$url" --host a --host b,c --json
    assert_json '[.toolchains[] | .host + " " + .status] == ["a installed", "b installed", "c installed"]'
    assert_equal "$(requests | wc -l)" 1
    assert_store_empty
    assert_equal "$(find "$TUNAN_HOME" -name 'packs-*')" ''
    for host in a b c; do
        assert_equal "$(sshd_logins $host) $(ls -A "$(store_on $host)/$arch")" '1 small'
        TUNAN_STORE=$(store_on $host) assert_installed small
    done

    tunan gc && forget_requests
    install_small 0 "$url" --host a --host b
    assert_contains "$out" 'b: small 1.0: already installed'
    assert_equal "$(requests)" ''
}

test_removing_from_a_host_names_it_and_leaves_this_machine_alone() {
    sshd_add_host a
    install_small 0 "$url" && install_small 0 "$url" --host a
    expect 0 tunan remove small --host a
    assert_equal "$out" 'a: Removed small 1.0'
    [[ ! -e $(store_on a)/$arch/small/1.0 ]]
    assert_installed small
    expect 1 tunan remove small --host a
    assert_contains "$err" 'small is not installed on a'
}

test_hosts_are_served_at_the_same_time() {
    sshd_add_host a ME=a OTHER=b && sshd_add_host b ME=b OTHER=a
    write_recipe meet <<EOF
[recipe]
smoke = touch $PWD/\$ME; timeout 120 sh -c 'until test -e $PWD/\$OTHER; do sleep 0.05; done'
[version 1]
$arch = $small
$arch-sha256 = $small_digest
EOF
    expect 0 tunan install meet --host a --host b
}

test_each_host_has_its_own_result() {
    sshd_add_host good
    sshd_add_host cut "$(stand_in tar 'head -c 800000 | /bin/tar "$@"')"
    sshd_add_host altered "$(stand_in sha256sum 'echo x >>share/README; exec /usr/bin/sha256sum "$@"')"
    sshd_add_host broken "$(stand_in as 'exit 1')"
    tunan host add down down -F "$(sshd_config)" --no-check
    install_small 1 "$url" --host down,cut,altered,broken,good --json
    assert_json '[.toolchains[].status] == ["failed", "failed", "failed", "failed", "installed"]'
    assert_json '.toolchains | (.[0].error | contains("cannot reach")) and (.[2].error | contains("manifest"))
        and (.[3].error | contains("smoke test"))'
    assert_equal "$(find "$(store_on cut)" "$(store_on altered)" "$(store_on broken)" -mindepth 2)" ''
}

# The second architecture is a stand-in: a uname that says so, and drivers that are scripts.
test_each_architecture_gets_its_own_archive_once() {
    local host
    for host in a b; do sshd_add_host $host; done
    for host in c d; do sshd_add_host $host "$(stand_in uname "echo $other_arch")"; done
    tar -C "$shared" -cf "$www/other.tar" small-top
    write_recipe two <<EOF
[recipe]
mirror = $http
[version 1]
$arch = small-1.0.tar.gz
$arch-sha256 = $small_digest
$other_arch = other.tar
$other_arch-sha256 = $(digest_of "$www/other.tar")
EOF
    printf '[install]\ntoolchains = two\nhost = a b c d\n' >tunan.ini
    forget_requests
    expect 0 tunan install
    assert_equal "$(requests | cut -d' ' -f3 | sort | xargs)" '/other.tar /small-1.0.tar.gz'
    [[ -x $(store_on d)/$other_arch/two/1/bin/gcc ]]
    assert_equal "$(grep -c '^sha256' tunan.lock)" 2
}

test_a_damaged_toolchain_on_a_host_is_replaced_in_the_store_that_it_names() {
    local root damage odd=$'a\\b\tc\nd "é"'
    sshd_create a
    tunan host add a a -F "$(sshd_config)" --store "it's \$here"
    cp -a "$shared/small-top" top && echo odd >"top/$odd" && ln -s "$odd" top/link
    tar -cf odd.tar top
    install_archive 0 odd.tar --host a
    TUNAN_STORE="$(sshd_home a)/it's \$here"
    export TUNAN_STORE
    root=$(root_of it/1)
    # shellcheck disable=SC2016 # for eval
    for damage in 'echo x >"$odd"' 'rm share/noise' 'chmod -x bin/g++' 'ln -sf g++ bin/cc' 'rm .tunan/manifest'; do
        (cd "$root" && eval "$damage")
        install_archive 0 odd.tar --host a
        assert_contains "$out" repaired
        assert_installed it
    done
}

test_a_wrong_digest_sends_nothing() {
    sshd_add_host a
    expect 1 tunan install small --from "$url" --sha256 "$(digest_of /dev/null)" --host a
    assert_equal "$(find "$(sshd_home a)" -name 'small*')" ''
    assert_nothing_left
}

test_words_folders_and_variables_cross_any_login_shell_as_text() {
    install -D -t "$scratch/prefix/bin" "$TUNAN_BUILD/tests/installer/echo_on_host"
    ln -s "$TUNAN_BUILD/libexec" "$scratch/prefix"
    local shell
    need tcsh fish rsync
    for shell in sh tcsh fish; do
        sshd_create $shell LOGIN_SHELL=$shell
        cp "$(sshd_config)" "the client's config"
        "$scratch/prefix/bin/echo_on_host" "$PWD/the client's config" $shell
    done
}

run_tests "$@"

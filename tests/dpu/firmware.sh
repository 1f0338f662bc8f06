#!/usr/bin/env bash
# `tunan debug --dpu`, with the example's firmware on four cores of qemu-system.
# shellcheck disable=SC2016 # messages quote with backticks
# shellcheck source=../testlib.sh
source "$(dirname "$0")/../testlib.sh"
# shellcheck source=../debug/lib.sh
source "$(dirname "$0")/../debug/lib.sh"

reference=$TUNAN_SOURCE/debug/dpu/profiles/qemu-virt.ini

# use_firmware [SED_SCRIPT]: builds the example here, after editing it.
use_firmware() {
    need qemu-system-aarch64 gdb-multiarch aarch64-linux-gnu-gcc
    cp "$TUNAN_SOURCE"/examples/dpu/{Makefile,tunan.ini,*.[chs],*.ld} .
    sed -i "${1:-}" firmware.c
    make -s
}

line_with() {
    grep -nF -- "$1" firmware.c | cut -d: -f1
}

# scope NAME: that scope of the first stop in $out, as an object.
scope() {
    jq --arg name "$1" '.stops[0].scopes[] | select(.name == $name).variables | from_entries' <<<"$out"
}

test_a_report_has_the_cores_stack_locals_spram_and_thread_variables() {
    use_firmware
    expect 0 tunan build
    expect 0 marked tunan debug --batch --json --break 'classify if packet->port == 445'
    assert_json '.outcome == "exited" and .status == 0 and (.stops | length) == 1'
    assert_json '.target.kind == "dpu" and (.target.description | contains("simulator") and contains("no DPU"))'
    assert_json '.stops[0] | .thread.number == 3 and [.frames[].function] == ["classify", "handle_packet", "work", "main"]'
    assert_json '.stops[0].locals[] | select(.name == "packet").value | contains("<packets+24>")'
    assert_json '. == {core: "2", packets_seen: "1", last_port: "23"}' "$(scope thread-variables)"
    assert_json '.rules == "{{port = 23, action = DROP}, {port = 445, action = DROP}}"
        and keys == ["counters", "finished", "ready", "rules"]' "$(scope spram)"
    assert_contains "$err" 'core 2: forwarded 1, dropped 2'
    wait_until nothing_is_left
}

test_the_prompt_steps_watches_and_shows_each_core() {
    use_firmware
    expect 0 with_input 'all-threads
watch counters[1].dropped
continue
thread-variables
registers general
thread 2
up
print i' tunan debug
    assert_contains "$out" "thread 1 = <not set up: \$TPIDR_EL3 is 0>"
    assert_contains "$out" 'watchpoint 1 (0 -> 1), handle_packet at firmware.c'
    assert_contains "$out" $'core = 1\npackets_seen = 3\nlast_port = 23'
    [[ $out =~ pc\ =\ 0x[0-9a-f]+\ \<handle_packet && $out =~ cpsr\ =\ 0x[0-9a-f]{1,8}$'\n' ]]
    assert_contains "$out" 'i = 9'
    expect 0 with_input $'continue\nnext\nset var counters[3].dropped = 77\ncontinue' tunan debug -b report
    assert_contains "$out" "step, report at firmware.c:$(line_with 'while (!finished')"
    assert_contains "$out$err" 'dropped 77'
    assert_contains "$out" 'exited with status 0'
}

test_a_fault_is_a_crash_at_its_own_line() {
    use_firmware 's/return rules\[i\].action;/*(volatile int *)0xdead00000000 = 1;/'
    expect 1 tunan debug --batch --json --html report.html
    assert_json ".outcome == \"crashed\" and (.stops[0] | .frames[.frame:]
        | .[0].line == $(line_with 0xdead) and [.[].function] == [\"classify\", \"handle_packet\", \"work\", \"main\"])"
    assert_json '.FAR_EL3 == "0xdead00000000"' "$(scope fault)"
    assert_contains "$(<report.html)" 'packets_seen = '
}

test_a_hang_shows_where_every_core_is_and_a_status_is_reported() {
    use_firmware 's/board_exit(0)/board_exit(3)/'
    expect 0 tunan debug --batch --json
    assert_json '.status == 3'
    use_firmware 's/ready = 1;//'
    expect 1 tunan debug --batch --json --timeout 1
    assert_json '.outcome == "hung" and ([.stacks.tree[].threads] | add) == 4'
}

test_a_sites_profile_gives_types_indexes_and_bare_words() {
    use_firmware
    mkdir -p "$TUNAN_HOME/config/dpu"
    {
        printf '\xef\xbb\xbf'
        sed '/^\[region/,$d' "$reference"
        printf '%s\n' '[Region table]' ' Address = &rules[1]' 'type = struct rule' \
            '[region raw]' 'address = 0x0e008000' 'size = 8' \
            '[region wrong]' 'address = 0' 'type = struct nothing' \
            '[Thread_Variables]' 'type = struct counters' 'address = 0x0e000010 + 12 * {thread}'
    } | sed 's/$/\r/' >"$TUNAN_HOME/config/dpu/mine.ini"
    mv firmware.elf 'a, b.elf'
    chmod -x 'a, b.elf'
    expect 0 tunan debug --dpu mine --batch --json --break 'classify if packet->length == 60' -- 'a, b.elf'
    assert_json '. == {port: "445", action: "DROP"}' "$(scope table)"
    assert_json '. == {words: "{0, 0}"}' "$(scope raw)"
    assert_json '. == {forwarded: "2", dropped: "0", bytes: "216"}' "$(scope thread-variables)"
    assert_json '.stops[0].scopes[] | select(.name == "wrong").error | contains("No struct type named nothing")'
}

test_a_stub_is_reached_over_a_commands_streams() {
    use_firmware
    sed -E '/^connect/d; s/^start = (.*) -serial stdio(.*) -chardev.*/connect = target remote | exec \1\2 -gdb stdio/' \
        "$reference" >piped.ini
    expect 0 with_input $'continue\nthread-variables' marked tunan debug --dpu piped.ini -b report
    assert_contains "$out" $'core = 0\npackets_seen = 3'
    wait_until nothing_is_left
}

# spin_on PROFILE: leaves tunan waiting on firmware that never ends.
spin_on() {
    use_firmware 's/board_exit(0);//'
    start tunan debug --batch --dpu "$1"
    wait_until has_printed 'core 3: forwarded 3'
}

test_nothing_listens_on_tcp_and_nothing_outlives_tunan() {
    spin_on qemu-virt
    assert_no_tcp_listener qemu-system-aar gdb-multiarch
    kill -KILL "$started"
    wait_until nothing_is_left
}

test_a_simulator_that_speaks_only_tcp_gets_a_network_of_its_own() {
    need ip nsenter
    unshare --map-root-user --net true || skip "the kernel allows no user namespaces"
    sed 's/-chardev socket.*/-gdb tcp:127.0.0.1:47123/; s/^connect.*/port = 47123/' "$reference" >tcp.ini
    spin_on tcp.ini
    assert_no_tcp_listener qemu-system-aar
    kill -INT "$started"
    finish
    assert_contains "$out" 'rules = {{port = 23'
    wait_until nothing_is_left
}

# refused SED_SCRIPT MESSAGE: of the reference profile, so edited.
refused() {
    sed "$1" "$reference" >bad.ini
    expect 1 tunan debug --batch --dpu bad.ini
    assert_contains "$err" "$2"
}

test_mistakes_are_named_with_their_cure() {
    use_firmware
    refused 's/^size.*/size = 64 kilos/' "bad.ini:$(grep -n ^size "$reference" | cut -d: -f1): \"64 kilos\" is not a size"
    refused 's/^address = 0x/adress = 0x/' 'address'
    refused '/^debugger/d' '[target] needs `debugger`'
    refused 's/{program}/{elf}/' '{elf} means nothing here'
    refused 's/^connect.*/connect = target remote x/' '{socket} goes in both'
    refused 's/^\[region spram/[region fault/' 'two sections are named fault'
    refused 's/^\[region/[memory/' 'is not a section of a profile'
    refused 's/^start = qemu/start = no-qemu/' 'Install it, or correct `start`'
    refused 's/-nodefaults/-no-such-option/' 'before its stub could be reached'
    refused 's/^after-connect.*/after-connect = frobnicate/' '`frobnicate`: Undefined command'
    expect 1 tunan debug --dpu xdb
    assert_contains "$err" 'There is: qemu-virt'
    expect 1 tunan debug -- /bin/true
    assert_contains "$err" 'is a Linux program, not microcode'
    expect 2 tunan debug -- firmware.elf input
    expect 2 tunan debug --dpu ./bad.ini --opencl
    expect 1 tunan debug --pid 99999999
    assert_contains "$err" 'there is no process'
}

run_tests "$@"

#!/usr/bin/env bash
# `tunan dap`, through the client that VS Code's own adapters are tested with.
# shellcheck source=../testlib.sh
source "$(dirname "$0")/../testlib.sh"
# shellcheck source=../sshd.sh
source "$(dirname "$0")/../sshd.sh"
# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"

client=$TUNAN_BUILD/test-cache/dap
export NODE_PATH=$client/node_modules

set_up() {
    gcc -g -pthread "$programs/single.c" -o "$shared/single"
    if command -v npm >/dev/null && [[ ! -d $NODE_PATH/@vscode ]]; then
        mkdir -p "$client"
        cp -f "$TUNAN_SOURCE"/tests/debug/dap/package*.json "$client"
        # The user's own home has their npm settings.
        (cd "$client" && HOME=$users_home npm ci --no-audit --no-fund --ignore-scripts)
    fi
}

# scenario NAME LAUNCH [ARGUMENT...]: LAUNCH is jq's text for the request.
scenario() {
    need node npm gdb
    marked node "$TUNAN_SOURCE/tests/debug/dap/scenarios.js" "$1" "$(jq -n "$2")" "${@:3}"
}

test_breakpoints_stepping_and_variables() {
    mkdir 'a folder'
    cp "$programs/single.c" 'a folder'
    gcc -g -pthread "$PWD/a folder/single.c" -o 'a folder/app'
    scenario stepping '{program: "app", cwd: "a folder"}' "$PWD/a folder/single.c" "$(line_of SUM)"
    expect 0 tunan history --json
    assert_json '.[0] | (.command | contains("dap")) and .status == "done"'
}

test_registers_memory_disassembly_and_watchpoints() {
    cp "$shared/single" .
    scenario machine '{program: "./single", args: ["sum"], stopOnEntry: true}'
    wait_until nothing_is_left
}

test_containers_and_classes_are_trees() {
    need g++
    g++ -g "$programs/containers.cc" -o app
    scenario containers '{program: "./app"}' "$programs/containers.cc" "$(line_of COUNT containers.cc)"
}

test_garbage_in_containers_hangs_nothing() {
    need g++
    g++ -g "$programs/garbage.cc" -o app
    scenario garbage '{program: "./app"}' "$(line_of GARBAGE garbage.cc)"
}

test_what_is_long_can_be_followed_to_its_end_and_watches_only_look() {
    need g++
    g++ -g "$programs/values.cc" -o app
    scenario long '{program: "./app", args: [10010], setup: ["set call-timeout 1"]}' \
        "$(line_of LOOP values.cc)" "$(line_of BOTTOM values.cc)"
}

test_a_condition_that_blocks_is_cancelled_here_on_a_host_and_under_an_emulator() {
    local hasty='setup: ["set call-timeout 1"]'
    need gdbserver
    cp "$shared/single" .
    scenario blocked "{program: \"./single\", $hasty}"
    sshd_add_host board
    scenario blocked "{program: \"./single\", host: \"board\", $hasty}"
    use_cross_compiler
    scenario blocked "{program: \"./app\", $hasty}"
}

# redirect LAUNCH: the program reads one file and writes another.
redirect() {
    echo hello >input
    echo stale >heard
    scenario redirected "$1"' + {args: ["echo"], stdin: "input", stdout: "heard"}'
    assert_equal "$(tail -n 1 heard)" 'heard hello'
    assert_lacks "$(<heard)" stale
}

test_streams_are_files_here_on_a_host_and_under_an_emulator() {
    need gdbserver
    cp "$shared/single" .
    redirect '{program: "./single"}'
    sshd_add_host board
    redirect '{program: "./single", host: "board"}'
    use_cross_compiler
    redirect '{program: "./app"}'
}

test_a_running_program_takes_breakpoints_and_pauses() {
    cp "$shared/single" .
    scenario running '{program: "./single", args: ["spin"]}'
    wait_until nothing_is_left
}

test_so_does_one_on_another_host() {
    need gdbserver
    sshd_add_host board "DEBUG_TEST=$scratch"
    cp "$shared/single" .
    scenario running '{program: "./single", args: ["spin"], host: "board"}'
    wait_until nothing_is_left
}

test_so_does_one_that_is_attached_to() {
    need_attaching
    start "$shared/single" spin
    wait_until has_printed spinning
    scenario running "{pid: \"$started\"}"
    assert_contains "$(grep TracerPid "/proc/$started/status")" $'\t0'
}

test_a_crash_and_its_core_dump_are_exceptions() {
    cp "$shared/single" .
    scenario crash '{program: "./single", args: ["crash"]}' "$(line_of CRASH)"
    gdb -nx -batch -ex run -ex 'gcore dump' --args ./single crash
    scenario crash '{program: "./single", core: "dump"}' "$(line_of CRASH)"
}

test_a_program_for_another_processor_is_served_too() {
    use_cross_compiler
    scenario crash '{program: "./app", args: ["crash"]}' "$(line_of CRASH)"
}

test_ranks_are_groups_of_threads() {
    use_mpi openmpi
    scenario ranks "{program: \"./job\", mpi: \"$mpirun -n 3\"}" "$(line_of WORK job.c)"
    wait_until nothing_is_left
}

test_opencl_kernels_have_work_items_scopes_and_buffers() {
    need oclgrind
    cp "$TUNAN_SOURCE"/examples/opencl/{main.c,smooth.cl} .
    gcc -g main.c -o smooth -lOpenCL
    scenario opencl '{program: "./smooth", opencl: true}' "$PWD/smooth.cl"
}

test_a_running_job_is_attached_to_and_goes_on() {
    use_mpi mpich
    need_attaching
    start "$mpirun" -n 2 ./job until enough
    wait_until has_printed 'has 42' 2
    scenario job "{job: $started}"
    touch enough
    finish
    assert_equal "$status $(grep -c 'is done' output)" '0 2'
}

test_bad_requests_are_refused_and_the_server_goes_on() {
    cp "$shared/single" .
    scenario refusals '{program: "./single"}'
    expect 1 with_input $'Content-Length: many\r\n\r' tunan dap
    assert_contains "$err" 'Content-Length is not a number'
    assert_equal "$out" ''
}

users_home=$HOME
run_tests "$@"

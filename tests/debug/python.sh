#!/usr/bin/env bash
# Python's frames, with the distribution's interpreter and no debug information for it.
# shellcheck source=../testlib.sh
source "$(dirname "$0")/../testlib.sh"
# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"
# shellcheck source=hangs_lib.sh
source "$(dirname "$0")/hangs_lib.sh"

use_mpi4py() {
    use_library openmpi
    need /usr/bin/python3
    /usr/bin/python3 -c 'import mpi4py' || need mpi4py
    cp "$programs/ranks.py" .
}

# at MARK
at() {
    echo "at $PWD/ranks.py:$(line_of "$1" ranks.py)"
}

test_a_hang_is_placed_in_python() {
    use_mpi4py
    hang_until 2 '.hang.verdict == "deadlock"' /usr/bin/python3 ranks.py hang
    assert_wait 0 "in MPI_Mprobe, waiting for rank 1 (tag 7): exchange $(at RECEIVE)"
    assert_contains "$(jq -r .stacks.text <<<"$out")" "[0-1] <module> $(at TOP)"$'\n'"[0-1] étape $(at SORT)"$'\n[0-1] key at'
    assert_lacks "$(<output)" 'no debug information'
}

test_each_thread_has_its_own_frames() {
    use_mpi4py
    hang_until 2 '[.hang.waits[].waits_for] == ["1", "0"]' /usr/bin/python3 ranks.py thread
    assert_wait 1 "in MPI_Mprobe, waiting for rank 0 (tag 7): exchange $(at RECEIVE)"
    assert_contains "$(jq -r .stacks.text <<<"$out")" "<module> $(at IDLE)"
}

test_a_crash_is_reported_at_its_python_line() {
    use_mpi4py
    expect 1 tunan debug --batch --mpi "$mpirun -n 2" -- /usr/bin/python3 ranks.py crash
    assert_contains "$out" "exchange $(at CRASH)"
    assert_contains "$(grep -F '  >  ' <<<"$out")" 'ctypes.string_at(0)'
}

test_the_prompt_moves_among_python_frames() {
    use_mpi4py
    expect 0 with_input $'continue\nfocus 1\nup\nup\nup\ndown\nbt' \
        tunan debug --forget --mpi "$mpirun -n 2" -- /usr/bin/python3 ranks.py abort
    assert_contains "$out" "[1] crash (MPI_Abort was called with status 3), exchange $(at ABORT)"
    assert_equal "$(sed -nE 's/^\[1\] #[0-9]+ ([^ ]+) at.*/\1/p' <<<"$out" | xargs)" 'key étape <module> étape'
    assert_contains "$out" "[1] <module> $(at TOP)"
}

test_native_frames_keep_their_place_among_pythons() {
    need /usr/bin/python3
    python_frames_are_read /usr/bin/python3
}

run_tests "$@"

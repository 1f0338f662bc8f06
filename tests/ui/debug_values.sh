#!/usr/bin/env bash
# The page's Debug view: values, arrays, and a run that several pages share.
# shellcheck source=../testlib.sh
source "$(dirname "$0")/../testlib.sh"
# shellcheck source=../debug/lib.sh
source "$(dirname "$0")/../debug/lib.sh"
# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"

set_up() {
    g++ -g "$programs/values.cc" -o "$shared/values"
}

# serve_values [ARGUMENT]
serve_values() {
    need gdb
    cp "$shared/values" .
    printf '[debug]\ncommand = ./values %s\nbreak = values.cc:%s\nsetup = set call-timeout 1\n' \
        "${1-}" "$(line_of LOOP values.cc)" >tunan.ini
    start_ui
}

test_values_are_summarised_set_and_listed_to_their_ends() {
    serve_values 600
    browse debug_values values "$(line_of BOTTOM values.cc)"
}

test_watches_change_nothing_and_a_call_that_blocks_is_cancelled() {
    serve_values
    mkfifo silence
    browse debug_values watches
}

test_tabs_and_browsers_share_a_run_and_its_breakpoints() {
    serve_values
    browse debug_values sharing
}

test_arrays_are_drawn_with_every_spike_and_nan() {
    serve_values
    browse debug_values arrays
}

test_fortran_arrays_keep_their_bounds() {
    use_mpi mpich
    need mpif90.mpich
    mpif90.mpich -g -O0 -fopenmp "$programs/solver.f90" -o solver
    printf '[debug]\nmpi = %s -n 2\ncommand = ./solver\nbreak = solver.f90:%s\n' "$mpirun" \
        "$(line_of CALL solver.f90)" >tunan.ini
    start_ui
    browse debug_values fortran
}

test_ranks_are_compared_in_the_chosen_frame() {
    use_mpi mpich
    mpicc.mpich -g -O0 "$programs/frames.c" -o frames
    echo hello >input
    printf '[debug]\nmpi = %s -n 4\ncommand = ./frames <input >heard\nbreak = frames.c:%s\n' \
        "$mpirun" "$(line_of INNER frames.c)" >tunan.ini
    start_ui
    browse debug_values frames
    assert_equal "$(<heard)" '42 heard hello'
}

test_arguments_may_redirect() {
    need gdb
    gcc -g -pthread "$programs/single.c" -o app
    echo hello >'an input'
    echo before >log
    start_ui
    browse debug_values redirections
    assert_contains "$(<log)" before
    assert_contains "$(<log)" 'heard hello'
}

test_the_memory_of_a_program_is_checked() {
    cat >app.c <<'END'
#include <stdio.h>
#include <stdlib.h>
int main(void)
{
    int *numbers = malloc(2 * sizeof(int));
    printf("heard %c\n", getchar());
    fflush(stdout);
    return numbers[2];
}
END
    gcc -g -fsanitize=address app.c -o app
    echo x >input
    start_ui
    browse debug_values memory
    assert_equal "$(<heard)" 'heard x'
}

run_tests "$@"

#!/usr/bin/env bash
# Functions have the names that their source gives them.
# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"

write_openmp() {
    cat >team.c <<'END'
volatile double sink;
__attribute__((noinline)) static void sweep(long n)
{
    double x = 1;
    for (long i = 0; i < n; i++)
        x = x * 1.0000001 + 1e-9;
#pragma omp parallel num_threads(2)
    {
        double y = 1;
        for (long i = 0; i < n; i++)
            y = y * 1.0000002 + 1e-9;
        sink = y;
    }
    sink = x;
}
int main(int count, char **words) { sweep(150000000L * count); return 0; }
END
}

test_openmp_bodies_count_under_their_routine() {
    local compiler
    need clang-19
    write_openmp
    for compiler in gcc 'clang-19 -funique-internal-linkage-names'; do
        $compiler -O2 -g -fopenmp team.c -o team
        OMP_WAIT_POLICY=passive expect 0 tunan profile record --setting profile -- ./team
        show
        assert_json '.functions[0] | .name == "sweep" and .share > 0.8'
        show --function sweep
        assert_json '[.functions[0].lines[] | select(.share > 0.05).line] | min <= 6 and max >= 10'
    done
}

test_a_routine_and_its_openmp_body_are_both_in_the_profile_for_gcc() {
    write_openmp
    gcc -O2 -g -fopenmp team.c -o team
    expect 0 tunan profile record -- ./team
    expect 0 tunan profile convert tunan.rec --binary team --toolchain gcc -o team.afdo
    assert_lacks "$err" "left out"
    gcc -O2 -g -fopenmp -fauto-profile=team.afdo -fdump-tree-optimized=dump -c team.c
    # The most that a block of each has run.
    # shellcheck disable=SC2016 # for awk
    expect 0 awk '/^;; Function/ { name = $3 } match($0, /\[count: [0-9]+/) {
        if (substr($0, RSTART + 8, RLENGTH - 8) + 0 > 1000) print name }' dump
    assert_contains "$(uniq <<<"$out" | xargs) " "sweep._omp_fn.0 "
    assert_contains "$(uniq <<<"$out" | xargs) " "sweep "
}

test_fortran_has_its_own_names_with_and_without_stacks() {
    local setting name
    need gfortran
    cat >heat.f90 <<'END'
module solver
contains
  subroutine sweep(x)
    real(8) :: x
    do i = 1, 50000000
      x = x*1.0000001d0 + 1d-9
    end do
  end subroutine
end module
subroutine relax(x)
  real(8) :: x
  !$omp parallel do reduction(+:x) num_threads(1)
  do i = 1, 50000000
    x = x + sqrt(dble(i))
  end do
end subroutine
program heat
  use solver
  real(8) :: x = 1
  call sweep(x)
  call relax(x)
  print *, x
end
END
    gfortran -g -fopenmp heat.f90 -o heat
    for setting in training profile; do
        expect 0 tunan profile record --setting $setting -- ./heat
        for name in sweep solver::sweep __solver_MOD_sweep; do
            expect 0 tunan profile show tunan.rec --function $name
            assert_contains "$out" "solver::sweep in heat"
            assert_contains "$out" "x = x*1.0000001d0"
        done
    done
    assert_share ';main;heat;relax;GOMP_parallel;relax ' 10
}

test_python_frames_have_names_and_lines() {
    need /usr/bin/python3
    check_python /usr/bin/python3
}

# It waits for the JVM's recorder, which takes a while to begin, and for a few seconds of that.
keep_open_while_recording() {
    wait_until compgen -G "$TMPDIR/tunan-java*/*.jfr" >/dev/null
    sleep 4
}

assert_java_is_named() {
    local heavy light
    heavy=$(share_of '^java.lang.Thread.run;.*;Busy.heavy ') light=$(share_of ';Busy.light ')
    ((heavy > 10 && heavy > light && light > 0)) || fail "$(tunan profile show tunan.rec --folded)"
    show --by line
    assert_json '[.lines[] | select(.function == "Busy.heavy")][0] | .file == "Busy.java" and .line < 10'
    show --by thread
    assert_json 'all(.threads[]; .name != "jcmd" and .name != "Attach Listener")'
}

test_java_frames_have_names_and_the_program_prints_what_it_does_alone() {
    need javac
    javac -d . "$programs/Busy.java"
    expect 0 tunan profile record --setting profile -- sh -c 'java Busy' < <(keep_open_while_recording)
    assert_equal "$out" started
    assert_java_is_named
    assert_equal "$(find "$TMPDIR" -name 'tunan-java*')" ""
}

test_a_running_jvm_is_left_with_no_recorder() {
    need javac jcmd
    [[ $(cat /proc/sys/kernel/yama/ptrace_scope 2>/dev/null || echo 0) == 0 ]] || ((EUID == 0)) ||
        skip "the kernel lets only root attach"
    javac -d . "$programs/Busy.java"
    mkfifo input
    java Busy 0<>input >output &
    local jvm=$!
    at_exit kill $jvm
    wait_until test -s output
    expect 0 tunan profile record --setting profile --pid $jvm --duration 8
    assert_java_is_named
    expect 0 jcmd $jvm JFR.check
    assert_contains "$out" "No available recordings"
    assert_equal "$(<output)" started
}

run_tests "$@"

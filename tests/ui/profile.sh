#!/usr/bin/env bash
# The viewer of profiles, in files of its own and on the page. profile.ts has the clicks.
# shellcheck source=../profiler/lib.sh
source "$(dirname "$0")/../profiler/lib.sh"
# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"

# browse_file FILE SCENARIO [ARGUMENT...]: alone in a folder, since it must need no other file.
browse_file() {
    mkdir "$scratch/alone"
    mv "$1" "$scratch/alone"
    url=file://$scratch/alone/$1
    browse profile "${@:2}"
}

test_a_file_has_a_flame_graph_the_source_and_a_timeline_and_names_stay_text() {
    need gcc
    sed 's|/\* HOT|& </script><img src=x>|' "$programs/shares.c" >'<b>shares.c'
    gcc -O2 -g '<b>shares.c' -o shares
    expect 0 tunan profile record --wall -- ./shares 2 '</title><i>'
    expect 0 tunan profile show tunan.rec --html profile.html
    rm shares ./*.c
    browse_file profile.html file
}

test_a_file_is_in_the_language_of_the_command() {
    need gcc localedef
    localedef -i C -f UTF-8 "$scratch/zh_CN.UTF-8"
    gcc -O2 -g "$programs/shares.c" -o shares
    expect 0 tunan profile record --wall -- ./shares 1
    expect 0 env LOCPATH="$scratch" LC_ALL=zh_CN.UTF-8 tunan profile show tunan.rec --html profile.html
    browse_file profile.html chinese
}

test_the_page_records_a_job_and_leads_to_the_late_ranks_loop() {
    use_mpi openmpi
    cp "$programs/uneven.c" .
    start_ui
    browse profile job "$mpirun -n 2"
}

test_a_comparison_has_a_differential_flame_graph() {
    need gcc
    cp "$TUNAN_SOURCE/tests/fdo/explained.c" .
    printf 'app: explained.c\n\tgcc -O2 -g -o app explained.c\n' >Makefile
    printf '%s\n' '[preset whole]' 'defines = PARTS=8' '[preset eighth]' 'defines = PARTS=1' >tunan.ini
    expect 0 tunan compare --preset whole --preset eighth --bench ./app --budget 5 --report report.html
    browse_file report.html changes
    start_ui
    browse profile changes history/1
}

run_tests "$@"

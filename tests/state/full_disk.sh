#!/usr/bin/env bash
# tunan's home is on a small disk of its own, which fills up.
# shellcheck source=lib.sh
. "$(dirname "$0")/lib.sh"

set_up() {
    make_archive "$shared"
}

mount_home() {
    ((EUID == 0)) || skip 'it takes root to mount a disk'
    need gcc gdb
    mkdir "$TUNAN_HOME"
    mount -t tmpfs -o size=8m none "$TUNAN_HOME"
    at_exit umount "$TUNAN_HOME"
    filler=$TUNAN_HOME/filler
}

# fill COMMAND...: runs it on a disk with no room.
fill() {
    cat /dev/zero >>"$filler" 2>/dev/null || true
    "$@"
}

test_each_command_works_or_says_why_not_and_loses_nothing() {
    mount_home
    furnish
    tunan history --json >history.json
    # Each command meets a full disk, whatever the last one freed.
    as=(fill)
    refused='install use host-add host-remove build fdo gc' cure=TUNAN_HOME \
        cause="$TUNAN_HOME.*(No space left|disk is full|has 0 bytes left)" try_writers
    expect 1 fill env PATH=/nowhere "$TUNAN_BUILD/bin/tunan" doctor
    assert_contains "$out" "The disk is full"

    rm "$filler"
    tunan history --json | diff history.json -
    expect 0 tunan host list --json
    assert_json 'map(.name) == ["known"]'
    assert_contains "$(<"$TUNAN_HOME/config/defaults.ini")" first
    expect 0 tunan verify first
    expect 0 tunan build --preset debug
    assert_built_with -O0
}

test_a_disk_that_fills_during_a_build_leaves_no_stale_output() {
    mount_home
    local flag
    new_project
    tunan build
    printf '\nsteps.o: | fill\nfill:\n\t@test ! -e full || ! cat /dev/zero >%s\n' "$filler" >>Makefile
    # With -MD the compiler itself writes nothing in the home, and so goes on.
    for flag in '' -MD; do
        touch full
        run tunan build --preset debug CPPFLAGS=$flag
        [[ $status == 0 ]] || assert_contains "$err" "tunan gc"
        assert_contains "$err" "disk is full"
        rm full "$filler"
        expect 0 tunan build
        expect 1 grep -a -e -O0 main.o steps.o app
        assert_baseline_works
    done
}

test_gc_makes_room_on_a_full_disk() {
    mount_home
    new_project
    tunan build --preset debug
    tunan build -- seq 10000 >/dev/null
    mkdir -p "$TUNAN_HOME/cache/downloads"
    head -c 500000 /dev/zero >"$TUNAN_HOME/cache/downloads/archive"
    expect 0 fill tunan gc --days 0
    (($(stat -c %s "$TUNAN_HOME/tunan.db") < 100000))
    expect 0 tunan build --json
    assert_json '.run == 3'
}

if ((EUID == 0)) && [[ -z ${OWN_MOUNTS:-} ]]; then
    OWN_MOUNTS=1 exec unshare --mount bash "$0" "$@"
fi
run_tests "$@"

#!/usr/bin/env bash
# The page keeps its word about an FDO winner. winner.ts has the clicks.
# shellcheck source=../testlib.sh
source "$(dirname "$0")/../testlib.sh"
# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"

# The verdict must not depend on the clock. While ~/hold exists, a candidate's run never ends.
write_project() {
    cp "$TUNAN_SOURCE"/tests/ui/project/* .
    cat >bench <<'END'
grep -aq -e -fauto-profile -e -fprofile- app || { echo cost 4; exit; }
[ ! -e ~/hold ] || { touch ~/held; sleep 600; }
if grep -aq -e -fauto-profile app; then echo cost 2; else echo cost 1; fi
END
    printf '%s\n' '[fdo]' 'train = ./app 10000000' 'bench = sh bench' 'metric = cost (\d+)' >tunan.ini
}

test_a_winner_is_shown_built_and_kept_until_it_is_forgotten() {
    need localedef
    write_project
    # The page must not go by the wording of messages.
    localedef -i C -f UTF-8 "$scratch/zh_CN.UTF-8"
    LOCPATH=$scratch LC_ALL=zh_CN.UTF-8 start_ui
    browse winner life
    stop_ui "$ui"
    start_ui
    browse winner forget
}

test_stopping_a_run_or_the_server_leaves_the_tree_as_it_was() {
    local before
    write_project
    echo 'try = pgo' >>tunan.ini
    expect 0 tunan build
    before=$(sha256sum ./*)
    start_ui
    browse winner stopping
    stop_ui "$ui"
    assert_equal "$(sha256sum ./*)" "$before"
}

run_tests "$@"

#!/usr/bin/env bash
# The page as a user drives it. Each test sets the scene, and page.ts has the clicks.
# shellcheck source=../installer/lib.sh
source "$(dirname "$0")/../installer/lib.sh"
# shellcheck source=../sshd.sh
source "$(dirname "$0")/../sshd.sh"
# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"

set_up() {
    start_mirror
    serve_small
}

offer_small() {
    write_recipe small <<EOF
[recipe]
description = A small compiler
mirror = $http
[version 1.0]
$arch = small-1.0.tar.gz
$arch-sha256 = $small_digest
EOF
}

test_installing_from_a_mirror_survives_a_reload_and_can_be_cancelled() {
    offer_small
    forget_requests
    at_exit release_transfers
    start_ui
    browse page install "$http/fault=hold,700000" "$mirror_state/release" "$(root_of small/1.0)"
    assert_store_empty
}

test_a_host_is_added_tested_and_given_a_toolchain() {
    offer_small
    sshd_create node1
    start_ui
    browse page host "$(sshd_config)" "$(sshd_home node1)/.local/share/tunan/toolchains/$arch/small/1.0"
}

test_a_compile_error_is_found_by_a_click_and_mended() {
    printf '%s\r\n' '#include <stdio.h>' '' 'int main(void)' '{' '    int unused, total = SIZE;' \
        '    printf("%d\n", totl);' '    return 0;' '}' >main.c
    printf 'app: main.c\n\tgcc -o app main.c\n' >Makefile
    printf '%s\n' '# Ours.' '[Build]' '# Two is plenty.' 'Jobs=2' >tunan.ini
    start_ui
    browse page mend
    assert_equal "$(./app)" 42
    assert_equal "$(sed -n 6p main.c)" $'    printf("%d\\n", total);\r'
    assert_equal "$(<tunan.ini)" "$(printf '%s\n' '# Ours.' '[Build]' '# Two is plenty.' 'Jobs=3' \
        'preset = custom' '' '[preset custom]' 'optimize = 3' 'defines = SIZE=42' 'flags = -Wall')"
}

test_fdo_runs_to_its_verdict_and_is_in_the_history() {
    cp "$TUNAN_SOURCE"/tests/ui/project/* .
    # The verdict must not depend on the clock.
    printf '%s\n' '[fdo]' 'metric = cost (\d+)' 'prepare = cd; [ ! -p gate ] || { cat gate; rm gate; }' \
        "bench = if grep -aq -e -fauto-profile app; then echo cost 1; else echo cost 2; fi" >tunan.ini
    start_ui
    browse page fdo
    assert_contains "$(<tunan.ini)" 'train = ./app 10000000'
}

test_a_server_is_compared_under_two_loads() {
    cat >serve.c <<'END'
#include <signal.h>
#include <stdio.h>
#include <unistd.h>
#ifndef RATE
#define RATE 1
#endif
static void stop(int number) { _exit(unlink("rate")); }
int main(void)
{
    signal(SIGTERM, stop);
    FILE *file = fopen("rate", "w");
    fprintf(file, "%d", RATE);
    fclose(file);
    pause();
}
END
    printf 'serve: serve.c\n' >Makefile
    printf '%s\n' '[preset quick]' 'defines = RATE=20' '[preset small]' 'defines = RATE=10' >tunan.ini
    start_ui
    browse page compare
    assert_contains "$(<tunan.ini)" 'bench.2 = echo rate'
    assert_contains "$(<tunan.ini)" 'higher-is-better = true'
}

test_a_long_log_outlives_its_tab_and_only_what_is_in_view_is_drawn() {
    mkfifo gate
    printf 'all:\n\t@seq 100000; cat gate; seq 100001 200000\n' >Makefile
    start_ui
    browse page longLog
}

test_names_and_output_are_text_and_never_markup() {
    mkdir '<i>project' && cd '<i>project'
    printf '#error <img src=x> <script>alert(1)</script>\n' >'<b>bold.c'
    printf 'all:\n\tgcc -c *.c\n' >Makefile
    start_ui
    browse page markup
}

test_the_shell_works_by_keyboard_in_both_languages_and_says_what_went_wrong() {
    start_ui
    browse page shell "$ui"
}

test_cancelling_a_build_ends_its_commands() {
    printf 'all:\n\t@echo $$$$ >pid; echo begun; exec sleep 600\n' >Makefile
    start_ui
    browse page cancel
    wait_until has_ended "$(<pid)"
}

has_ended() {
    [[ $(ps -o stat= -p "$1") != [RSD]* ]]
}

test_shell_words_and_colours_are_read_rightly() {
    run_typescript parsers
}

run_tests "$@"

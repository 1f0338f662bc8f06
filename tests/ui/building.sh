#!/usr/bin/env bash
# The Build view's form, log and editor. building.ts has the clicks.
# shellcheck source=../testlib.sh
source "$(dirname "$0")/../testlib.sh"
# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"

write_project() {
    echo 'int main(void) { return 0; }' >main.c
    printf 'app: main.c\n\tgcc -O1 -o app main.c\nclean:\n\trm -f app\n' >Makefile
}

test_a_target_is_for_one_build_and_a_double_click_builds_once() {
    write_project
    start_ui
    browse building targets
    [[ -f app && ! -e tunan.ini ]]
}

test_flags_go_to_the_preset_in_view_and_show_in_the_log() {
    local before=('[preset custom]' 'flags = -DMINE' '[preset one]' 'flags = -DONE' '[preset two]')
    write_project
    printf '%s\n' "${before[@]}" 'flags = -DTWO' >tunan.ini
    start_ui
    browse building presets "$(uname -m)"
    assert_equal "$(grep . tunan.ini)" "$(printf '%s\n' "${before[@]}" 'flags = -DSECOND' \
        '[build]' 'preset = custom-2' '[preset custom-2]' 'flags = -DNEW -Wall')"
}

test_pasted_lines_are_kept_or_refused() {
    write_project
    start_ui
    browse building pasting
    assert_equal "$(sh -c "$(sed -n 's/^train = //p' tunan.ini)")" $'it\'s\n1\n2'
}

test_marks_follow_edits_and_the_cursor_is_right_after_chinese() {
    need clang
    printf '%s\n' 'int main(void)' '{' $'\tconst char *text = "你好，世界"; int a = first;' \
        '    return second;' '}' | tee gcc.c >clang.c
    printf '/* 你好 */\nint a = third;\n' | iconv -f UTF-8 -t GBK >old.c
    printf 'all:\n\t-gcc -c gcc.c\n\t-clang -c clang.c\n\tgcc -c old.c\n' >Makefile
    start_ui
    browse building editing
    assert_contains "$(<gcc.c)" 'int a = 图南first;'
    assert_contains "$(<clang.c)" 'int a = 图南first;'
}

test_a_linkers_error_opens_its_source() {
    mkdir src
    seq -f '// %g' 300 >src/main.c
    printf 'int missing(void);\nint main(void)\n{\n    return missing();\n}\n' >>src/main.c
    printf 'all:\n\t-gcc src/main.c\n\tgcc -g src/main.c\n' >Makefile
    start_ui
    browse building linking
}

run_tests "$@"

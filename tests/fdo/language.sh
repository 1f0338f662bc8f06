#!/usr/bin/env bash
# What people read follows the language. What is decided and stored does not.
# shellcheck source=fdolib.sh
. "$(dirname "$0")/fdolib.sh"

# Only its name and its character set matter, and the real one takes long to compile.
make_chinese_locale() {
    need localedef
    localedef -i C -f UTF-8 "$scratch/zh_CN.UTF-8"
}

in_chinese() {
    LOCPATH=$scratch LC_ALL=zh_CN.UTF-8 "$@"
}

# The columns that TEXT takes on a terminal.
width() {
    wc -L <<<"$1"
}

# assert_aligned HEADING CELL: the first lines of $out that have those patterns end them in one column.
assert_aligned() {
    assert_equal "$(width "$(grep -m1 -oE "^.*$1" <<<"$out")")" "$(width "$(grep -m1 -oE "^.*$2" <<<"$out")")"
}

test_a_run_in_chinese_reuses_and_keeps_what_one_in_english_did() {
    make_chinese_locale
    new_project
    expect 0 fdo_favouring -fprofile-use --try autofdo,pgo
    cp tunan-fdo/{variant.ini,launch} "$scratch"
    expect 0 in_chinese fdo_favouring -fprofile-use --try autofdo,pgo --report "$scratch/report.html"
    assert_contains "$err" 沿用上次运行的样本
    assert_lacks "$err" 插桩
    assert_json '.kept == "pgo" and (.verdict | startswith("已保留 pgo"))'
    cmp tunan-fdo/variant.ini "$scratch/variant.ini"
    cmp tunan-fdo/launch "$scratch/launch"
    assert_contains "$(<"$scratch/report.html")" '<html lang=zh-CN>'
    assert_contains "$(<"$scratch/report.html")" '<h2>候选</h2>'
}

test_tables_line_up_in_chinese_and_a_recording_stays_english() {
    make_chinese_locale
    new_project
    make -s
    expect 0 in_chinese tunan profile record --setting profile -- ./app 250000
    assert_contains "$err" '通过 ptrace 获取调用栈'
    grep -aq 'call stacks through ptrace' tunan.rec
    expect 0 in_chinese tunan profile show tunan.rec
    assert_aligned '  函数' '  step'
    expect 0 in_chinese tunan compare --budget 2 -- './app 10 # 甲' './app 10 # second'
    assert_aligned 加速比 '1\.000x'
}

test_the_agents_still_say_what_is_translated_for_them() {
    local format said
    said=$(cat "$TUNAN_SOURCE"/agent/{run/server.c,sampler/*.[ch],stacks/main.c} | tr -d '\n' |
        sed -E 's/" +"//g; s/%(ll)?d/%s/g')
    xgettext --keyword=N_ --no-wrap --omit-header -o - "$TUNAN_SOURCE/fdo/agent_text.c" |
        sed -n 's/^msgid "\(.*\)"/\1/p' | sed -E 's/[ (]*%s[ )]*/\n/g' >pieces
    assert_contains "$(<pieces)" 'the kernel refuses ptrace'
    while read -r format; do
        [[ $said == *"${format%:}"* ]] || fail "no agent says: $format"
    done <pieces
}

run_tests "$@"

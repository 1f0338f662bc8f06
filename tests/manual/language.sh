#!/usr/bin/env bash
# shellcheck source=../fdo/fdolib.sh
. "$(dirname "$0")/../fdo/fdolib.sh"
# shellcheck source=../installer/lib.sh
. "$(dirname "$0")/../installer/lib.sh"
# shellcheck source=lib.sh
. "$(dirname "$0")/lib.sh"

# in_locale CHARACTER_SET COMMAND...
in_locale() {
    LOCPATH=$shared/locales LC_ALL=zh_CN.$1 env "${@:2}"
}

zh() {
    in_locale UTF-8 "$@"
}

need_locale() {
    [[ -f /usr/share/i18n/locales/zh_CN ]] || need locales
    mkdir -p "$shared/locales"
    [[ -d $shared/locales/zh_CN.$1 ]] || localedef -i zh_CN -f "$1" "$shared/locales/zh_CN.$1"
}

has_chinese() {
    grep -qP '\p{Han}' <<<"$1"
}

# Outside quoted commands, paths and options, it has none of the commonest English words.
assert_chinese() {
    has_chinese "$1" || fail "no Chinese in: $1"
    # shellcheck disable=SC2016 # the backquotes are a message's
    if sed -E 's/`[^`]*`//g; s/[[:alnum:]_]*[-/.][[:alnum:]_./-]+//g' <<<"$1" |
        grep -iE '(^|[ (])(the|an|is|are|was|has|not|cannot|of|to|for|from|with|this|and|or) '; then
        fail "English is left in: $1"
    fi
}

# speaks_chinese STATUS WORD...
speaks_chinese() {
    expect "$1" zh tunan "${@:2}"
    assert_chinese "$out$err"
}

test_the_catalogue_has_every_message_and_no_other() {
    need xgettext
    local catalogue=$TUNAN_SOURCE/po/zh_CN.po
    "$TUNAN_SOURCE/po/extract" >messages.pot
    msgcmp "$catalogue" messages.pot || fail "run \`make po-update\`, and translate what it adds"
    msgcmp --use-untranslated --use-fuzzy messages.pot "$catalogue" || fail "run \`make po-update\`"
    assert_equal "$(grep -E '^#~|^#,.*fuzzy' "$catalogue")" ''
}

test_every_message_is_a_whole_string_of_the_programs() {
    need xgettext python3
    cat >slips.c <<'C'
#define NAME "tunan.ini"
#define _(text) text
const char *texts[] = {_("cannot read " NAME), _(NAME " is empty"), _("it is whole")};
int main(void) { return 0; }
C
    cc slips.c -o slips
    "$TUNAN_SOURCE/po/extract" "$PWD/slips.c" | python3 "$TUNAN_SOURCE/tests/manual/glued.py" slips >found
    assert_equal "$(cut -d : -f 2 found)" $' \'cannot read \'\n \' is empty\''
    cd "$TUNAN_SOURCE"
    po/extract | python3 tests/manual/glued.py "$TUNAN_BUILD"/{bin/tunan,libexec/tunan/tunan-*} >"$scratch/found"
    assert_equal "$(<"$scratch/found")" ''
}

test_all_help_is_chinese_and_its_columns_line_up() {
    need_locale UTF-8
    local name
    for name in '' "${commands[@]}"; do
        # shellcheck disable=SC2086 # a name may be two words
        expect 0 zh tunan $name --help
        out=$(grep -vE '^$|^  (tunan|eval|perf) |^      --toolchain' <<<"$out")
        assert_chinese "$out"
        assert_equal "$(grep -vP '[^ -~]' <<<"$out")" ''
    done
    expect 0 zh tunan --complete 'tunan build --keep'
    assert_chinese "$out"

    expect 1 zh tunan build
    expect 0 zh tunan history
    # The last column begins as far along in the heading as in the row.
    assert_equal "$(sed -E 's/  [^ ]+( build)?$//; s/$/|/' <<<"$out" | while IFS= read -r line; do
        wc -L <<<"$line"
    done | uniq | wc -l)" 1
}

test_failures_and_results_are_chinese() {
    need_locale UTF-8
    speaks_chinese 2 histroy
    speaks_chinese 2 build --prest debug
    speaks_chinese 2 fdo --budget soon
    speaks_chinese 2 debug --pid 1 --job 2
    speaks_chinese 1 history 99
    speaks_chinese 1 run
    speaks_chinese 1 remove absent
    speaks_chinese 1 install absent --offline
    speaks_chinese 1 host test absent
    speaks_chinese 1 profile info absent.rec
    speaks_chinese 2 build --preset absent -- true
    speaks_chinese 0 gc --dry-run
    speaks_chinese 0 list --available
    speaks_chinese 0 use
    speaks_chinese 0 host add board board --no-check -o ProxyCommand=false
    speaks_chinese 1 doctor
    speaks_chinese 0 history 1
    speaks_chinese 0 init
    printf '[build]\njobs = many\n' >tunan.ini
    speaks_chinese 1 build
    printf '[build]\ndirectory = "my build"\n' >tunan.ini
    speaks_chinese 0 run -- true
}

# GLib words these causes itself, and its Chinese has other punctuation.
test_a_cause_that_glib_reports_is_kept() {
    need_locale UTF-8
    touch plain
    expect 1 zh tunan run -- ./plain
    local said=${err##*：}
    expect 126 zh ./plain
    assert_equal "$said" "${err##*: }"
    new_project
    expect 2 zh tunan fdo --train true --ignore 'a('
    [[ $(head -n 1 <<<"$err") != *正则表达式 ]] || fail "no reason in: $err"
}

# Each field's path, with the value of those that are fixed words.
shape() {
    jq -r 'select((.event? // "") | IN("progress", "output") | not) | paths(scalars) as $path |
        ($path | map(strings) | join(".")) + (if ($path[-1] | IN("event", "name", "status", "state",
            "topic", "source", "severity", "kind", "system", "outcome", "reason", "kept"))
        and (getpath($path) | tostring | startswith("/") | not) then "=\(getpath($path))" else "" end)' | sort -u
}

test_json_and_events_have_the_same_fields_and_fixed_words_in_both_languages() {
    need_locale UTF-8
    need gcc make gdb
    local language line
    for language in env zh; do
        mkdir "$scratch/$language" && cd "$scratch/$language"
        new_project
        while read -r line; do
            # shellcheck disable=SC2086 # it is several words
            { TUNAN_HOME=$PWD.home $language tunan $line </dev/null || true; } | shape | sed "s,^,$line: ,"
        done >"$scratch/$language.shape" <<'LINES'
build --events --preset debug
history 1 --json
history --json
history 99 --events
debug --batch --json --break main -- ./app 10
list --json
doctor --json
gc --json --dry-run
LINES
    done
    diff -u "$scratch/env.shape" "$scratch/zh.shape"
    assert_contains "$(<"$scratch/zh.shape")" 'event=step-began'
    assert_contains "$(<"$scratch/zh.shape")" 'build.commands.kind=compile'
    assert_contains "$(<"$scratch/zh.shape")" 'topic=compilers'
}

need_chinese_tools() {
    need_locale UTF-8
    need gcc make
    has_chinese "$(zh gcc 2>&1)" || need gcc-12-locales
    has_chinese "$(zh make 2>&1)" || need "make's catalogue"
}

test_a_build_works_and_finds_diagnostics_while_its_tools_speak_chinese() {
    need_chinese_tools
    mkdir part && cd part && new_project && cd ..
    printf 'all:\n\tmake -C part\n' >Makefile
    speaks_chinese 0 build
    expect 0 zh tunan build --json
    assert_json '.compiled == 0'
    expect 0 zh tunan build --json --preset debug
    assert_json '.compiled == 2 and .linked == 1'
    assert_equal "$(zh tunan run 10)" '61 steps'

    printf '#warning old\nint broken(void) { return absent; }\n' >part/steps.c
    expect 1 zh tunan build --events
    out=$(jq -s 'map(select(.event == "diagnostic" and .severity != "note"))' <<<"$out")
    assert_json 'map([.severity, .line]) == [["warning", 1], ["error", 2]]'
    assert_json 'all(.file | endswith("part/steps.c"))'
}

test_fdo_keeps_a_winner_while_its_tools_speak_chinese() {
    need_chinese_tools
    new_project
    speaks_chinese 0 fdo --train "$train" --try pgo --metric 'rate: (\S+)' --higher-is-better \
        --bench "$(if_built_with -fprofile-use 'echo rate: 1500' 'echo rate: 1000')"
    assert_built_with -fprofile-use
    speaks_chinese 0 fdo --verify app
    # What was kept under one language fits under the other.
    expect 0 tunan fdo --verify app
    expect 0 tunan build --json
    assert_json '.compiled == 0'
}

test_a_crash_is_reported_in_chinese() {
    need_locale UTF-8
    need gcc gdb
    printf 'static int fall(int *p) {\n    return *p;\n}\nint main(void) { return fall(0); }\n' >crash.c
    gcc -g crash.c -o crash
    speaks_chinese 1 debug --batch --break main -- ./crash
    assert_contains "$out" crash.c:2
    expect 1 zh tunan debug --batch --json -- ./crash
    assert_json '.stops[0] | .signal == "SIGSEGV" and .frames[0].function == "fall"'
}

test_a_terminal_gets_its_own_character_set() {
    need_locale UTF-8
    need_locale GBK
    need script
    local line
    for line in 'build --help' 'history 99' 'gc --dry-run'; do
        assert_equal "$(in_locale GBK script -qc "tunan $line" /dev/null | iconv -f GBK -t UTF-8)" \
            "$(zh script -qc "tunan $line" /dev/null)"
    done
    expect 1 in_locale GBK tunan history 99 --json
    assert_chinese "$(jq -r .error <<<"$out")"
}

test_a_progress_bar_is_cut_by_columns() {
    need_locale GBK
    need script openssl python3
    start_mirror
    serve_small
    in_locale GBK TERM=xterm script -qec "stty cols 60; tunan install small@1.0 --skip-smoke-test \
        --sha256 $small_digest --from $http/fault=slow,10000/small-1.0.tar.gz" /dev/null >screen
    iconv -f GBK -t UTF-8 screen | grep -oE '\[[#.]{20}\].*' | tr -d '\r' >bars
    assert_contains "$(<bars)" 'MB, '
    assert_contains "$(<bars)" 共
    [[ $(wc -L <bars) == 5[89] ]] || fail "these do not just fill 59 columns: $(<bars)"
}

test_an_installed_tree_finds_its_catalogue_after_a_move() {
    need_locale UTF-8
    make -s -C "$TUNAN_BUILD" install-binPROGRAMS install-nodist_catalogueDATA DESTDIR= \
        bindir="$PWD/first/bin" >/dev/null
    mv first second
    expect 1 zh second/bin/tunan history 99
    assert_chinese "$err"
    rm -r second/share/locale
    expect 1 zh second/bin/tunan history 99
    assert_contains "$err" 'there is no run 99'
}

test_other_tests_are_in_english_whatever_the_language_of_their_caller() {
    need_locale UTF-8
    # shellcheck disable=SC2016 # for the inner shells
    {
        expect 1 zh LANGUAGE=zh_CN bash -c '. "$0"; tunan history 99' "$TUNAN_SOURCE/tests/testlib.sh"
        assert_contains "$err" 'there is no run 99'
        expect 1 zh LANGUAGE=zh_CN "$TUNAN_SOURCE/tests/run-unit" sh -c 'tunan history 99'
        assert_contains "$err" 'there is no run 99'
    }
}

run_tests "$@"

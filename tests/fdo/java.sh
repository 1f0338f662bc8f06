#!/usr/bin/env bash
# shellcheck source=fdolib.sh
. "$(dirname "$0")/fdolib.sh"

train='java -jar app.jar'

# With an argument, it prints a cost, which each option that is named lowers.
new_java_program() {
    need java javac jar
    cat >App.java <<'JAVA'
public class App {
    public static void main(String[] wanted) {
        int cost = 8;
        for (String option : wanted)
            if (java.lang.management.ManagementFactory.getRuntimeMXBean().getInputArguments()
                    .toString().contains(option))
                cost /= 2;
        System.out.println(wanted.length > 0 ? "cost " + cost : "hello");
    }
}
JAVA
    printf 'app.jar: App.java\n\tjavac App.java && jar cfe app.jar App App.class\n' >"$scratch/Makefile"
    make -s -f "$scratch/Makefile"
}

# java_favouring 'OPTION...' ARGUMENT...
java_favouring() {
    tunan fdo --json --train "$train" --metric 'cost (\d+)' --bench "$train $1" "${@:2}"
}

assert_archive_serves() {
    expect 0 "$@" -Xlog:class+load -jar app.jar
    assert_contains "$out" ' App source: shared objects file'
}

keeps_options_and_an_archive() {
    rm ./*.c Makefile
    new_java_program
    expect 0 java_favouring 'classes. SerialGC'
    assert_json '(.kept | test("^(class-archive|aot-cache)[+]serial-gc$")) and .speedup == 4'
    assert_json '(.compiler | startswith("java")) and (.caveats[0] | startswith("serial-gc suits only"))'
    assert_archive_serves java @tunan-fdo/jvm.options
    assert_archive_serves env JAVA_TOOL_OPTIONS=-XX:VMOptionsFile=tunan-fdo/jvm.options java
    assert_archive_serves tunan run -- java
    assert_archive_serves tunan-fdo/run java
}

test_a_folder_with_nothing_to_build_gets_options_and_an_archive() {
    only_tunings class-archive aot-cache serial-gc huge-pages
    mkdir best copy
    (cd best && new_project && keeps_options_and_an_archive)
    (cd copy && new_project && work_in copy && keeps_options_and_an_archive)
}

test_a_folder_whose_name_has_a_space_and_the_users_own_variable() {
    mkdir 'a folder' && cd 'a folder'
    new_java_program
    only_tunings serial-gc
    export JAVA_TOOL_OPTIONS=-Dmine=1
    expect 0 java_favouring SerialGC
    expect 0 tunan run -- java -jar app.jar SerialGC mine=1
    assert_equal "$out" 'cost 2'
}

test_a_stale_or_missing_archive_changes_nothing_and_git_leaves_it_out() {
    need git
    new_java_program
    only_tunings class-archive aot-cache
    expect 0 java_favouring classes.
    git init -q . && git add -A
    assert_equal "$(git ls-files tunan-fdo | xargs)" 'tunan-fdo/.gitignore tunan-fdo/jvm.options tunan-fdo/run tunan-fdo/variant.ini'
    touch -d yesterday app.jar
    expect 0 java @tunan-fdo/jvm.options -jar app.jar
    assert_equal "$out$err" hello
    git clean -qfx
    expect 0 tunan run -- java -jar app.jar
    assert_equal "$out" hello
    expect 0 tunan fdo --reset
    [[ ! -e tunan-fdo ]]
}

test_a_project_that_builds_its_jar_gets_an_archive_that_fits_it() {
    new_java_program
    only_tunings class-archive aot-cache
    cp "$scratch/Makefile" .
    rm app.jar
    expect 0 java_favouring classes.
    assert_archive_serves java @tunan-fdo/jvm.options
}

test_every_option_is_sound_and_the_users_own_stand() {
    new_java_program
    train='java -XX:+UseSerialGC -Xmx200m -jar app.jar'
    expect 0 java_favouring TieredStop
    assert_json '.kept == "c1-only" and all(.candidates[]; .rejected == null)'
    assert_json '[.candidates[].name] | length > 6 and all(test("-gc|-heap") | not)'
    assert_contains "$(jq -r '.caveats[]' <<<"$out")" 'only runs as short'
}

test_an_option_that_lowers_a_limit_is_never_kept() {
    new_java_program
    only_tunings none
    printf '[small-heap]\nflags = -Xmx64m\n[small-cache]\nflags = -XX:TieredStopAtLevel=1\n' >"$tunings/jvm.ini"
    expect 0 java_favouring 'Xmx TieredStop'
    assert_json '.kept == "baseline"'
    assert_json '[.candidates[].reason | sub(".* "; "")] == ["MaxHeapSize", "ReservedCodeCacheSize"]'
}

test_what_does_not_suit_java_is_refused_by_its_cause() {
    new_java_program
    expect 2 tunan fdo --train "$train" --try pgo
    assert_contains "$err" 'this is a Java program'
    expect 1 tunan fdo --train 'java -jar absent.jar'
    assert_contains "$err" absent.jar
}

run_tests "$@"

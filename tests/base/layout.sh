#!/usr/bin/env bash
# shellcheck source=../testlib.sh
. "$(dirname "$0")/../testlib.sh"

# What each folder may include, besides its own headers.
declare -A may_include=(
    [base]='agent'
    [agent]=''
    [binary]='base'
    [db]='base'
    [installer]='base agent binary db'
    [build]='base agent binary db installer'
    [fdo]='base agent binary db installer build'
    [debug]='base agent binary db installer'
    [tee]='base agent binary db installer build debug'
    [ui]='base db debug'
    [cli]='base agent binary db installer build fdo debug tee ui'
)

test_includes_point_one_way() {
    local folder allowed
    cd "$TUNAN_SOURCE"
    for folder in "${!may_include[@]}"; do
        allowed="$folder ${may_include[$folder]}"
        run grep -rn --include='*.[ch]' --exclude-dir=node_modules '^#include "' "$folder"
        echo "$out" >"$scratch/includes"
        run grep -vE "#include \"((${allowed// /|})/[a-z]|config\.h)" "$scratch/includes"
        assert_equal "$out" ""
    done
}

own_sources() {
    cd "$TUNAN_SOURCE" && find "${!may_include[@]}" -name node_modules -prune -o -name '*.[ch]' -print
}

# A source and its header count as one.
test_no_files_include_each_other_in_a_circle() {
    own_sources | (cd "$TUNAN_SOURCE" && xargs grep -H '^#include "') |
        sed -E 's/\.[ch]:#include "(.*)\.h".*/ \1/' >includes
    assert_contains "$(<includes)" 'cli/main cli/help'
    expect 0 tsort includes
}

# The sampler has the same types for each CPU, of which one is compiled.
test_a_type_name_has_one_definition() {
    own_sources | grep -v ^agent/sampler/aarch64/ | (cd "$TUNAN_SOURCE" && xargs cat) |
        sed -nE '/^typedef struct (\w+) \1;/d; s/^struct (\w+) \{.*/\1/p; s/^\} (\w+);.*/\1/p; s/^typedef [^({]*\(\*(\w+)\).*/\1/p; s/^typedef [^({]*\b(\w+);.*/\1/p' >types
    assert_contains "$(<types)" TnEvents
    assert_equal "$(sort types | uniq -d)" ''
}

test_the_agent_needs_no_glib_and_no_database() {
    expect 1 grep -rnE '#include <(glib|sqlite3|jansson)' "$TUNAN_SOURCE/agent"
}

# The linker takes the first that an archive has, and says nothing.
test_no_function_is_defined_twice() {
    assert_equal "$(nm -g --defined-only "$TUNAN_BUILD/libtunan.a" | awk '$2 == "T" { print $3 }' | sort | uniq -d)" ''
}

test_tunan_itself_loads_no_library_for_fetching_or_serving() {
    expect 0 readelf -d "$TUNAN_BUILD/bin/tunan"
    assert_contains "$out" libglib
    assert_lacks "$out" libcurl
    assert_lacks "$out" libarchive
    assert_lacks "$out" libmicrohttpd
}

test_a_change_selects_its_own_files_and_the_tests_that_cover_it() {
    need git
    mkdir -p scripts fdo/{lab,gcda} debug tests/{base,fdo,gcda,debug,manual}
    cp "$TUNAN_SOURCE/scripts/changed" scripts
    touch fdo/lab/a.c fdo/gcda/b.c debug/c.c README.md
    git init -q && git add . && git -c user.name=test -c user.email=test@example.org commit -qm first
    assert_equal "$(scripts/changed)" ''
    echo >>fdo/gcda/b.c
    assert_equal "$(scripts/changed | xargs)" 'fdo/gcda/b.c tests/base/layout.sh tests/gcda/'
    git checkout -q . && rm fdo/lab/a.c && touch new.md
    assert_equal "$(scripts/changed | xargs)" 'new.md tests/base/layout.sh tests/fdo/ tests/manual/'
    expect 128 scripts/changed no-such-revision
}

test_configure_refuses_a_source_folder_as_its_build_folder() {
    mkdir -p source/build source/cli
    cp -r "$TUNAN_SOURCE"/{configure,build-aux} source
    touch source/cli/main.c
    cd source/build
    expect 1 ../configure
    assert_contains "$err" "mkdir _build"
}

run_tests "$@"

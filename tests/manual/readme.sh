#!/usr/bin/env bash
# Runs each indented `tunan …` line of README.md, in order, in one small project.
# shellcheck source=../installer/lib.sh
. "$(dirname "$0")/../installer/lib.sh"

# Two spaces end a command, and begin what is said of it.
examples() {
    sed -nE '/^    (\$ )?tunan [a-z-]/{s/^    (\$ )?//; s/  .*//; p}' "$TUNAN_SOURCE/README.md"
}

# The recipes that ship, less their digests, and the system's compilers under the vendor's names.
serve_recipes() {
    local program recipe file
    mkdir -p top/bin
    for program in gcc g++ java javac; do
        printf '#!/bin/sh\nexec %s "$@"\n' "$(command -v $program)" >top/bin/$program
    done
    chmod +x top/bin/*
    ln -s gcc top/bin/clang && ln -s g++ top/bin/clang++
    tar -czf "$www/all.tar.gz" top
    for recipe in "$TUNAN_SOURCE"/recipes/*.ini; do
        grep -v -e '-sha256 =' "$recipe" | write_recipe "$(basename "$recipe" .ini)"
        while read -r file; do
            file=$www/$(sed -n 's/^folder = //p' "$recipe")/${file##*/}
            mkdir -p "${file%/*}"
            ln "$www/all.tar.gz" "$file"
            publish_digests "$file"
        done < <(sed -n "s/^$arch = //p" "$recipe")
    done
    export TUNAN_MIRROR=$https SSL_CERT_FILE=$authority
}

make_project() {
    cp "$TUNAN_SOURCE"/tests/fdo/project/{Makefile,steps.c} "$TUNAN_SOURCE/tests/manual/main.c" .
    chmod -R u+w .
    echo 250000 >in
}

has_address_or_ended() {
    [[ -s $scratch/address ]] || ! kill -0 "$1"
}

serves_the_page() {
    local pid
    [[ -f $TUNAN_BUILD/share/tunan/page/index.html ]] || need 'the page, which "make page" builds,'
    bash -c "exec $1" >"$scratch/address" &
    pid=$!
    at_exit kill "$pid"
    wait_until has_address_or_ended "$pid"
    expect 0 curl -fsSL -b '' "$(<"$scratch/address")"
    assert_contains "$out" '<html'
    kill "$pid"
}

test_the_examples_run() {
    need gcc g++ javac gdb curl openssl python3
    local line lines
    mapfile -t lines < <(examples)
    ((${#lines[@]} >= 3)) || fail "README.md has only ${#lines[@]} examples"
    start_mirror
    serve_recipes
    make_project
    for line in "${lines[@]}"; do
        case $line in
        'tunan ui'*) serves_the_page "$line" ;;
        'tunan debug'*)
            expect 0 bash -c "$line" <<<run
            assert_contains "$out" exited
            ;;
        *) expect 0 bash -c "$line" ;;
        esac
        assert_lacks "$err" "won't be in the history"
    done
    expect 0 tunan history --json
    assert_json 'length > 0 and all(.status == "done")'
}

# Indented and fenced lines, less their comments.
commands_of() {
    # shellcheck disable=SC2016 # the marks are Markdown's
    sed -nE '/^    /{s/ +# .*//; p}; /^```/,/^```$/p' "$TUNAN_SOURCE/$1"
}

test_the_chinese_readme_has_the_same_commands_and_figures() {
    assert_contains "$(commands_of README.md)" scripts/check
    diff -u <(commands_of README.md) <(commands_of README.zh-CN.md)
    figures() { grep -oE '[0-9.]+(×|%)' "$TUNAN_SOURCE/$1" | sort; }
    diff -u <(figures README.md) <(figures README.zh-CN.md)
}

run_tests "$@"

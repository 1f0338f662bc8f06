#!/usr/bin/env bash
# Every secret here begins with MARK, and nothing that tunan writes or shows may hold one.
# shellcheck source=../installer/lib.sh
. "$(dirname "$0")/../installer/lib.sh"
# shellcheck source=lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=../sshd.sh
. "$TUNAN_SOURCE/tests/sshd.sh"

set_up() {
    start_mirror
    make_archive "$www"
}

# shown STATUS ARGUMENT...: runs tunan, and keeps what it showed.
shown() {
    expect "$1" tunan "${@:2}"
    printf '%s\n%s\n' "$out" "$err" >>"$scratch/shown"
    echo "$2 ${3:-}" >>"$scratch/commands"
}

# tunan.ini is the user's own to write. A host gets the shim's sources, which have two such names.
assert_nothing_leaked() {
    rm -f "$scratch"/{out,err,commands}
    assert_equal "$(LC_ALL=C grep -raoP '(?<!LINK_|COMPILE_)MARK.{0,12}' "$scratch" --exclude=tunan.ini | sort -u)" ''
}

assert_private() {
    assert_equal "$(find "$TUNAN_HOME"/{tunan.db*,projects} "$TUNAN_HOME"/projects/* "$@" -maxdepth 0 -perm /077)" ''
}

# A compiler and a program that repeat what they are told, as a verbose or failing one does.
new_talkative_project() {
    new_project
    cat >>Makefile <<'END'
app: | told
.PHONY: told
told:
	@echo "told $(REPO_TOKEN) $$SERVICE_SECRET $(password)"
END
    cat >repeat <<'END'
#!/bin/sh
echo "given $* $DB_PASSWORD $SERVICE_SECRET" >&2
exec ./app 250000
END
    chmod +x repeat
    export SERVICE_SECRET='MARK <environment> & "more"'
}

use_the_installer() {
    local secret=${http/\/\//\/\/user:MARK-url@}
    printf '[recipe]\nmirror = %s\n[version 1]\n%s = small.tar.gz\n%s-sha256 = %s\n' "$http" "$arch" "$arch" "$digest" |
        write_recipe small
    shown 1 install lost@1 --from "$secret/lost.tar.gz?api_key=MARK-lost" --sha256 "${digest//a/b}" --events
    shown 0 install one@1 --from "$secret/small.tar.gz?a=1&token=MARK-query" --sha256 "$digest" --json
    shown 0 install small --mirror "$secret" --download carried
    TUNAN_MIRROR=${secret/url/variable} shown 0 list --available
    printf '[install]\ntoolchains = small\nmirror = %s\n' "${secret/url/file}" >tunan.ini
    shown 0 install --host far
    shown 0 install
    shown 0 verify --repair
    shown 0 use one
    shown 0 env
    shown 0 exec one -- env API_TOKEN=MARK-exec true
    shown 0 remove one
}

use_the_builder() {
    rm tunan.ini
    shown 0 init
    printf '[preset own]\ndefines = PRESET_KEY=MARK_preset\n[build]\nvariables = password=MARK-file\n' >tunan.ini
    shown 0 build --preset own REPO_TOKEN=MARK-variable 'CPPFLAGS=-DAPI_KEY=MARK_define -DPLAIN=1'
    assert_contains "$(tunan history --json)" "CPPFLAGS=-DAPI_KEY=*** -DPLAIN=1"
    shown 0 history "$(tunan history --json | jq '.[-1].run')" --timeline timeline.json
    shown 0 build --host far --preset own REPO_TOKEN=MARK-remote --events
    shown 1 build -- sh -c "echo \"refused: \$2\"; false" sh --password 'MARK "option"'
    shown 0 run -- sh -c : --api-token=MARK-run
    mkdir declared
    cp ./*.c declared
    printf '[program app]\nsources = *.c\ndefines = TARGET_KEY=MARK_target\n' >declared/tunan.ini
    shown 0 build -C declared -v
}

use_the_optimiser() {
    rm tunan.ini
    shown 0 fdo -v --build 'make REPO_TOKEN=MARK-build' --try autofdo,pgo --metric 'cost (\d+)' \
        --train 'DB_PASSWORD=MARK-train ./repeat --token MARK-argument' --check 'AUTH=MARK-check true' \
        --prepare ': http://me:MARK-prepare@host' --report report.html \
        --bench "KEY='MARK<bench>'; $(if_built_with -fprofile-use 'echo cost 1' 'echo cost 2')"
    assert_contains "$out" "Kept pgo"
    shown 0 fdo --status
    shown 0 fdo --export
    shown 0 compare --budget 1 --build 'make REPO_TOKEN=MARK-build' --markdown speed.md --plot speed.svg --report speed.html \
        -- 'API_TOKEN=MARK-first ./app 9' 'API_TOKEN=MARK-second ./app 9'
    shown 0 profile record -o a.rec -- ./app 250000 --secret=MARK-record
    shown 0 profile merge a.rec a.rec -o b.rec
    shown 0 profile info b.rec --json
    assert_contains "$out" './app 250000 --secret=***'
    shown 0 profile show b.rec
    shown 0 profile record --wall -o c.rec -- ./app 250000 --secret=MARK-stacks
    shown 0 profile record --mpi 'API_TOKEN=MARK-launcher PMI_RANK=0 PMI_SIZE=1' -o d.rec -- ./app 250000 --key=MARK-rank
    shown 0 profile show c.rec d.rec --html profile.html --pprof profile.pb
    shown 0 profile diff a.rec b.rec
    shown 0 profile convert b.rec --binary app --toolchain gcc -o app.afdo
}

use_the_rest() {
    shown 0 debug --batch --break main --html debug.html -- ./app 10 --credential MARK-debug
    shown 0 dap </dev/null
    shown 2 ui --port 1 --socket http://me:MARK-ui@host
    shown 2 host add other other -o SetEnv=API_TOKEN=MARK-host
    shown 0 host test far
    shown 0 host list
    shown 0 host remove far
    shown 2 API_TOKEN=MARK-command
    shown 0 doctor
    shown 0 history --json
    shown 0 gc --dry-run
}

test_no_command_stores_or_shows_a_secret() {
    need gcc gdb rsync
    umask 022
    new_talkative_project
    sshd_add_host far
    use_the_installer
    use_the_builder
    use_the_optimiser
    use_the_rest

    local command
    while read -r command; do
        grep -q "^$command\b" "$scratch/commands" || fail "$command was not tried"
    done < <(tunan --help | sed -n 's/^  \(.\{16\}\) .*/\1/p' | sed 's/ *$//')
    assert_contains "$(<"$scratch/shown")" 'told *** *** ***'
    assert_nothing_leaked
    assert_private report.html debug.html timeline.json
    assert_equal "$(stat -c %a tunan-fdo/variant.ini "$(root_of small/1)")" $'644\n755'
}

test_a_recipe_takes_its_secret_from_the_environment() {
    need gcc
    new_project
    # shellcheck disable=SC2016 # for make
    printf 'app: | allowed\nallowed:\n\t@test "$(REPO_TOKEN)" = "$$(cat ../token)"\n' >>Makefile
    echo 'MARK one' >../token
    expect 0 fdo_favouring -fprofile-use --try pgo --build "make REPO_TOKEN='MARK one'"
    assert_json '.kept == "pgo"'
    assert_lacks "$(<tunan-fdo/variant.ini)" MARK

    rm app
    expect 1 tunan build
    assert_contains "$err" "the variable REPO_TOKEN, which is not set"
    echo 'MARK two' >../token
    REPO_TOKEN='MARK two' expect 0 tunan build
    assert_lacks "$err" rotate
    assert_built_with -fprofile-use
}

test_what_an_earlier_release_stored_is_scrubbed_and_made_private() {
    need gcc sqlite3
    tar -C "$scratch" --no-same-owner -xzpf "$TUNAN_SOURCE/tests/state/fixtures/secrets.tgz"
    local count='SELECT count(*) FROM runs, log, steps WHERE log.run = runs.id AND steps.run = runs.id'
    local rows
    rows=$(sqlite3 "$TUNAN_HOME/tunan.db" "$count")
    assert_contains "$(grep -rl MARK "$TUNAN_HOME")" receipt.ini

    expect 0 tunan history
    assert_contains "$out" "tunan build --preset debug 'CPPFLAGS=-DAPI_KEY=***'"
    assert_equal "$(sqlite3 "$TUNAN_HOME/tunan.db" "$count")" "$rows"
    expect 0 tunan history 3
    assert_contains "$out" 'refused: ***'
    assert_equal "$(grep -rl MARK "$TUNAN_HOME")" ''
    assert_private "$TUNAN_HOME"/projects/*/fdo/report.html

    expect 0 tunan build
    assert_contains "$err" "tunan-fdo/variant.ini holds a secret, and may be in version control: rotate it"
    assert_lacks "$out$err" MARK
    assert_built_with -fprofile-use
    sed -i "s|^build-command.*|$(grep -o 'build-command.*' <<<"$err")|" tunan-fdo/variant.ini
    REPO_TOKEN=MARK-new expect 0 tunan build
    assert_lacks "$err" rotate
    assert_nothing_leaked
}

run_tests "$@"

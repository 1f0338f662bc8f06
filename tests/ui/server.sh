#!/usr/bin/env bash
# The server's guards and limits, through curl.
# shellcheck source=../testlib.sh
source "$(dirname "$0")/../testlib.sh"
# shellcheck source=../sshd.sh
source "$(dirname "$0")/../sshd.sh"
# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"

# ask STATUS ADDRESS [CURL_OPTION...]: demands that HTTP status, and leaves the body in $out.
ask() {
    need curl
    expect 0 curl -sS --noproxy '*' --max-time 120 --path-as-is -o "$scratch/body" \
        -D "$scratch/headers" -w '%{http_code}' "${@:3}" "$2"
    assert_equal "$out" "$1"
    out=$(<"$scratch/body")
}

# post STATUS ROUTE JSON [CURL_OPTION...]
post() {
    ask "$1" "${url}api/$2" -H 'Content-Type: application/json' --data-binary "$3" "${@:4}"
}

# source_of STATUS PATH
source_of() {
    ask "$1" "${url}api/source" --get --data-urlencode "path=$2"
}

# jobs_are FILTER: the jq filter holds of the list of jobs.
jobs_are() {
    ask 200 "${url}api/jobs" && [[ $(jq ".jobs | $1" <<<"$out") == true ]]
}

token_of() {
    basename "$1"
}

port_of() {
    sed -E 's|.*:([0-9]+)/.*|\1|' <<<"$1"
}

test_it_listens_on_loopback_alone() {
    start_ui
    [[ $url =~ ^http://127\.0\.0\.1:[0-9]+/[0-9a-f]{32}/$ ]] || fail "the address is $url"
    assert_contains "$(<"$scratch/ui.err")" "ssh -N -L $(port_of "$url"):127.0.0.1:$(port_of "$url")"
    ask 200 "$url"
    need ss
    assert_equal "$(ss -Hltunp | awk "/pid=$ui,/ { print \$5 }")" "127.0.0.1:$(port_of "$url")"
    expect 1 tunan ui --port "$(port_of "$url")"
    assert_contains "$err" 'Choose another --port'
    expect 2 tunan ui --port 65536
}

test_a_unix_socket_is_its_owners_alone_and_replaces_only_an_abandoned_one() {
    umask 0
    start_ui --socket page.sock
    assert_equal "$(stat -c %a page.sock)" 600
    ask 200 "$url" --unix-socket page.sock
    ask 403 http://localhost/ --unix-socket page.sock
    expect 1 tunan ui --socket page.sock
    kill -KILL "$ui"
    wait "$ui" || true
    start_ui --socket page.sock
    ask 200 "$url" --unix-socket page.sock
    stop_ui "$ui"
    [[ ! -e page.sock ]] || fail 'the socket is left'

    echo mine >page.sock
    expect 1 tunan ui --socket page.sock
    assert_equal "$(<page.sock)" mine
}

test_it_is_reached_through_ssh() {
    local forward
    sshd_create node1
    for option in --port=0 --socket=page.sock; do
        start_ui "$option"
        forward=$(grep -oP 'ssh -N -L \d+:\K\S+' "$scratch/ui.err")
        ssh -F "$(sshd_config)" -N -L "$PWD/$ui.sock:$forward" node1 &
        at_exit kill $!
        wait_until test -S "$ui.sock"
        ask 200 "http://localhost:9000/$(token_of "$url")/api/project" --unix-socket "$ui.sock"
        assert_json ".folder == \"$PWD\""
    done
}

test_every_request_needs_the_token_which_is_new_at_each_start() {
    local old root path
    start_ui
    old=$(token_of "$url")
    start_ui
    root=${url%/*/}
    for path in '' main.js api/project api/jobs api/files; do
        ask 200 "$url$path"
        ask 403 "$root/$path"
        ask 403 "$root/$old/$path"
        ask 403 "${url%?/}/$path"
    done
    assert_contains "$out" 'open the whole address'
    url=$root/$old/ post 403 jobs '{"arguments": ["init"]}'
    jobs_are 'length == 0'
}

test_the_token_is_in_no_process_list_and_no_log() {
    # shellcheck disable=SC2016 # for make
    printf 'all:\n\tenv; ls -l /proc/self/fd/; cat /proc/$$PPID/cmdline\n' >Makefile
    start_ui
    post 200 jobs '{"arguments": ["build"]}'
    wait_until jobs_are '.[0].status == "done"'
    ask 200 "${url}api/records?job=1"
    assert_contains "$out" TUNAN_HOME=
    assert_lacks "$out" socket:
    assert_lacks "$out" "$(token_of "$url")"
    assert_contains "$(tr '\0' ' ' <"/proc/$ui/cmdline")" tunan-ui
    expect 1 grep -rlaF "$(token_of "$url")" "/proc/$ui/"{cmdline,environ} "$scratch/ui.err" \
        "$TUNAN_HOME" "$HOME" "$TMPDIR" .
}

test_host_and_origin_must_be_its_own() {
    local name
    start_ui
    # The far end of ssh -L has a port of its own.
    for name in localhost:9000 127.0.0.1:9000 '[::1]:9000' LOCALHOST; do
        ask 200 "$url" -H "Host: $name" -H "Origin: http://$name"
    done
    for name in site.invalid localhost.site.invalid 127.0.0.1.invalid:80; do
        ask 403 "$url" -H "Host: $name"
        assert_contains "$out" Host
    done
    for name in http://site.invalid http://127.0.0.1:1 null; do
        post 403 jobs '{"arguments": ["init"]}' -H "Origin: $name"
        assert_contains "$out" Origin
    done
    ask 415 "${url}api/jobs" -H 'Content-Type: text/plain' -d '{"arguments": ["init"]}'
    jobs_are 'length == 0'
}

test_every_answer_has_a_strict_content_security_policy() {
    local answer headers nonce
    start_ui
    for answer in "403 ${url%/*/}/" "404 ${url}nothing" "200 ${url}api/project" "200 $url"; do
        ask "${answer% *}" "${answer#* }"
        headers=$(<"$scratch/headers")
        assert_contains "$headers" "Content-Security-Policy: default-src 'none'; script-src 'self';"
        assert_contains "$headers" "frame-ancestors 'none'"
        assert_contains "$headers" 'Referrer-Policy: no-referrer'
        assert_contains "$headers" 'X-Content-Type-Options: nosniff'
        assert_lacks "$headers" unsafe-
        assert_lacks "$headers" Access-Control
    done
    nonce=$(grep -oP 'nonce="\K\w+' <<<"$out")
    assert_contains "$headers" "'nonce-$nonce'"
    ask 200 "$url"
    assert_lacks "$out" "$nonce"
}

test_requests_past_a_limit_or_of_the_wrong_shape_are_refused() {
    local body
    start_ui
    { printf '{"arguments": ["list"]}' && head -c $((4 * 1024 * 1024 - 23)) /dev/zero | tr '\0' ' '; } >body
    post 200 query @body
    echo >>body
    post 413 query @body
    post 411 query '{}' -H 'Transfer-Encoding: chunked'
    ask 431 "$url" -H "X-Long: $(printf '%40000s' x | tr ' ' x)"
    post 400 jobs "$(jq -n '{arguments: (["build"] + [range(1000) | "x"])}')"
    assert_contains "$out" 'at most 1000 words'
    for body in '' '[' '[]' '{}' '{"arguments": "build"}' '{"arguments": ["build", 1]}' \
        '{"arguments": ["exec", "gcc"]}' '{"arguments": ["host"]}' '{"arguments": ["a\u0000"]}'; do
        post 400 jobs "$body"
    done
    post 400 query '{"arguments": ["build"]}'
    post 400 source '{"path": 1}'
    post 404 'cancel?job=7' '{}'
    post 404 'dap?job=-1' '{}'
    post 400 query '{"arguments": ["fdo", "--reset"]}'
    ask 404 "${url}api/jobs" -X DELETE
    jobs_are 'length == 0'
}

test_a_malformed_id_names_no_job() {
    local id
    start_ui
    post 200 jobs '{"arguments": ["dap"]}'
    for id in '' NaN 1x 1.5 4294967297; do
        ask 404 "${url}api/records?job=$id"
        post 404 "cancel?job=$id" '{}'
    done
    jobs_are '.[0].status == "running"'
}

test_at_most_16_jobs_run_and_they_end_with_the_server() {
    local children child
    start_ui
    for _ in {1..16}; do post 200 jobs '{"arguments": ["dap"]}'; done
    post 400 jobs '{"arguments": ["dap"]}'
    assert_contains "$out" '16 jobs are running'
    post 200 'dap?job=1' '{"command": "disconnect"}'
    wait_until jobs_are '.[0].status == "done"'
    post 400 'dap?job=1' '{"command": "threads"}'
    post 200 jobs '{"arguments": ["dap"]}'

    read -ra children < <(pgrep -d ' ' -P "$ui")
    assert_equal "${#children[@]}" 16
    stop_ui "$ui"
    for child in "${children[@]}"; do expect 1 kill -0 "$child"; done
}

test_only_the_projects_own_sources_are_served() {
    local path
    mkdir src .hidden ../work-too
    echo 'int a;' >'src/a b.c'
    echo private | tee ../outside.c ../work-too/b.c .hidden/c.c src/.env >/dev/null
    ln -s ../outside.c link.c
    ln -s .. up
    mkfifo pipe.c
    printf 'a\0b' >binary
    truncate -s 33M huge
    printf '\xEF\xBB\xBF-----BEGIN %s KEY-----\r\n' PRIVATE >key.pem
    start_ui
    source_of 200 'src/a b.c'
    assert_json '.text == "int a;\n"'
    source_of 200 "$PWD/src/../src/a b.c"
    for path in ../outside.c "$scratch/outside.c" ../work-too/b.c link.c up/outside.c .hidden/c.c \
        src/.env pipe.c src missing.c ''; do
        source_of 404 "$path"
        post 404 source "$(jq -n --arg path "$path" '{$path, text: "changed"}')"
    done
    for path in binary huge key.pem; do source_of 400 "$path"; done
    ask 404 "${url}../../outside.c"
    ask 404 "${url}%2e%2e/recipes/gcc.ini"
    assert_equal "$(<../outside.c)" private
    ask 200 "${url}api/files"
    assert_json 'index("src/a b.c") and all(test("hidden|outside") | not)'
}

test_a_source_outside_is_served_once_debug_information_names_it() {
    need gdb
    printf 'int main(void)\n{\n    return 0;\n}\n' >../library.c
    echo private >../other.c
    gcc -g "$scratch/library.c" -o app
    start_ui
    source_of 404 ../library.c
    post 200 jobs '{"arguments": ["dap"]}'
    post 200 'dap?job=1' '{"command": "launch", "arguments": {"program": "./app"}}'
    for file in library other; do
        post 200 'dap?job=1' "$(jq -n --arg path "$scratch/$file.c" \
            '{command: "setBreakpoints", arguments: {source: {$path}, breakpoints: [{line: 3}]}}')"
    done
    post 200 'dap?job=1' '{"command": "configurationDone"}'
    wait_until has_stopped
    post 200 'dap?job=1' "$(jq '.[] | select(.event == "stopped") | {command: "stackTrace", arguments: {threadId: .body.threadId}}' <<<"$out")"
    source_of 404 ../other.c
    source_of 200 ../library.c
    assert_json '.writable == false'
    post 400 source "$(jq '.text = ""' <<<"$out")"
}

has_stopped() {
    ask 200 "${url}api/records?job=1" && [[ $out == *'"stopped"'* ]]
}

test_saving_a_source_keeps_its_mode_and_never_loses_a_newer_text() {
    local opened
    echo one >a.c
    printf 'caf\xe9\n' >latin.c
    chmod 750 a.c
    start_ui
    source_of 200 a.c
    opened=$out
    post 200 source "$(jq '.text = "two\r\n"' <<<"$opened")"
    assert_equal "$(stat -c %a a.c) $(<a.c)" $'750 two\r'
    post 400 source "$(jq '.text = "three"' <<<"$opened")"
    assert_contains "$out" 'has changed on disk'
    assert_equal "$(<a.c)" $'two\r'
    source_of 200 latin.c
    assert_json '.encoding == null'
    post 400 source "$out"
}

test_settings_that_would_be_refused_are_not_saved() {
    local changes
    echo '# mine' >tunan.ini
    start_ui
    for changes in '{"jobs": "many"}' '{"jbos": "2"}' '{"jobs": 2}' '{"jobs": "2\ncommand = x"}'; do
        post 400 settings "{\"build\": $changes}"
    done
    assert_equal "$(<tunan.ini)" '# mine'
}

test_without_its_page_it_says_how_to_get_it() {
    mkdir bin
    cp "$TUNAN_BUILD/bin/tunan" bin
    expect 1 bin/tunan ui
    assert_contains "$err" 'make page'
}

test_the_page_is_under_1_mb() {
    need_page
    (($(cat "$page_folder"/dist/* | wc -c) < 1000000)) || fail "$(wc -c "$page_folder"/dist/*)"
}

run_tests "$@"

#!/usr/bin/env bash
# Where digests come from, and networks that misbehave.
# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"

set_up() {
    start_mirror
    serve_small
    publish_digests "$small"
    file='small-1.0.tar.gz'
}

partial_file() {
    mkdir -p "$TUNAN_HOME/cache/downloads"
    echo "$TUNAN_HOME/cache/downloads/small@1.0@$arch@$small_digest~partial"
}

has_partial_of() {
    [[ $(stat -c %s "$(partial_file)" 2>/dev/null) == "$1" ]]
}

test_no_test_can_reach_a_vendor() {
    expect 1 tunan install x --from https://vendor.invalid/x.tar --sha256 "$small_digest"
    assert_contains "$err" 'Unsupported proxy'
}

test_the_servers_digest_counts_over_https_alone() {
    forget_requests
    expect 1 tunan install small@1.0 --from "$http/$file"
    assert_contains "$err" 'pass it with --sha256'
    expect 1 tunan install small@1.0 --from "$small"
    assert_equal "$(requests)" ''
    SSL_CERT_FILE=$authority expect 0 tunan install small@1.0 --from "$https/$file"
    assert_contains "$out" "$small_digest, from the server's .sha256 file"
}

test_a_digest_file_that_is_missing_a_page_or_wrong_is_refused() {
    export SSL_CERT_FILE=$authority
    cp "$small" "$www/other.tar.gz"
    expect 1 tunan install it@1 --from "$https/other.tar.gz"
    assert_contains "$err" 'the server has no'
    assert_contains "$err" --sha256
    expect 1 tunan install it@1 --from "$https/fault=html/other.tar.gz"
    assert_contains "$err" 'an HTML page, not a digest'
    digest_of /dev/null >"$www/other.tar.gz.sha256"
    expect 1 tunan install it@1 --from "$https/other.tar.gz"
    assert_contains "$err" 'does not match'
    assert_nothing_left
    printf '\xEF\xBB\xBF%s *other.tar.gz\r\n' "${small_digest^^}" >"$www/other.tar.gz.sha256"
    expect 0 tunan install it@1 --from "$https/other.tar.gz"
}

test_a_private_authority_is_trusted_only_when_named() {
    install_small 1 "$https/$file"
    assert_contains "$err" SSL_CERT_FILE
    CURL_CA_BUNDLE=absent.pem install_small 1 "$https/$file"
    assert_contains "$err" CURL_CA_BUNDLE
    CURL_CA_BUNDLE=$authority install_small 0 "$https/$file" --download a
    expect 0 tunan gc
    CURL_CA_BUNDLE=/dev/null SSL_CERT_FILE=$authority install_small 0 "$https/$file" --download b
}

test_no_redirect_goes_from_https_to_http_or_to_a_file() {
    local url
    export SSL_CERT_FILE=$authority
    for url in "$https/fault=to-http" "$http/fault=via-https" "$http/fault=to-file"; do
        forget_requests
        install_small 1 "$url/$file"
        assert_contains "$err" 'refusing a redirect'
        assert_lacks "$(requests)" "GET /$file"
    done
    expect 1 tunan install small@1.0 --from "$https/fault=to-http/$file"
    assert_contains "$err" 'refusing a redirect'
    install_small 1 "$http/fault=loop/$file"
    assert_contains "$err" 'in a loop'
    install_small 0 "$http/fault=to-https/$file"
}

test_proxies_carry_http_and_https() {
    forget_requests
    http_proxy=$http install_small 0 "http://mirror.invalid/$file" --download a
    assert_contains "$(requests)" "GET http://mirror.invalid/$file"
    expect 0 tunan gc
    https_proxy=$http SSL_CERT_FILE=$authority expect 0 tunan install small --from "https://mirror.invalid/$file"
    assert_contains "$(requests)" 'CONNECT mirror.invalid:443'
}

test_a_password_in_a_url_is_neither_shown_nor_kept_in_the_store() {
    install_small 1 "${http/\/\////alice:secret@}/absent.tar"
    assert_lacks "$out$err" secret
    install_small 0 "${http/\/\////alice:secret@}/$file"
    expect 1 grep -r secret "$TUNAN_HOME/toolchains"
}

two_wait() {
    [[ $(cat ./*.log | grep -c 'waiting for another') == 2 ]]
}

test_three_installs_at_once_download_once() {
    local i pids=()
    forget_requests
    for i in 1 2 3; do
        tunan install small@1.0 --from "$http/fault=hold,500000/$file" --sha256 "$small_digest" \
            --json >"$i.json" 2>"$i.log" &
        pids+=($!)
    done
    at_exit release_transfers
    wait_until two_wait
    release_transfers
    for i in "${pids[@]}"; do wait "$i"; done
    assert_json '[.[].toolchains[0].status] | sort == ["installed", "present", "present"]' "$(jq -s . ./*.json)"
    assert_equal "$(requests | wc -l)" 1
    assert_installed small
}

test_ctrl_c_leaves_no_half_toolchain_and_the_next_run_resumes() {
    local pid status=0
    forget_requests
    # With job control it has a process group, as on a terminal, and SIGINT is not ignored.
    set -m
    env --default-signal=INT tunan install small@1.0 --from "$http/fault=hold,900000/$file" --sha256 "$small_digest" &
    pid=$!
    set +m
    at_exit release_transfers
    wait_until has_partial_of 900000
    assert_json 'all(.name != "small")' "$(tunan list --json)"
    expect 0 tunan gc
    kill -INT -- -"$pid"
    wait "$pid" || status=$?
    assert_equal "$status" 130
    assert_store_empty

    install_small 0 "$http/$file"
    assert_equal "$(requests | tail -n 1)" "http GET /$file bytes=900000-"
    assert_installed small
}

test_a_server_may_ignore_the_range_or_begin_before_it() {
    local fault
    for fault in no-range early-range; do
        head -c 700001 "$small" >"$(partial_file)"
        forget_requests
        install_small 0 "$http/fault=$fault/$file"
        assert_equal "$(requests)" "http GET /fault=$fault/$file bytes=700001-"
        assert_installed small
        tunan remove small && tunan gc
    done
}

test_a_partial_file_that_is_whole_survives_a_416() {
    cp "$small" "$(partial_file)"
    forget_requests
    install_small 0 "$http/$file"
    assert_equal "$(requests)" "http GET /$file bytes=$(stat -c %s "$small")-"
    assert_installed small
}

test_a_damaged_partial_or_cached_file_is_downloaded_afresh() {
    local partial
    partial=$(partial_file)
    head -c 5000 /dev/zero >"$partial"
    install_small 0 "$http/$file"
    tunan remove small
    truncate -s 800000 "${partial%~*}"
    install_small 0 "$http/$file"
    assert_contains "$err" 'starting afresh'
    assert_installed small
}

test_a_connection_that_breaks_mid_stream_is_resumed() {
    local url
    export SSL_CERT_FILE=$authority
    for url in "$http/fault=reset,400000" "$http/fault=close,400000" "$https/fault=reset,400000"; do
        forget_requests
        install_small 0 "$url/$file"
        assert_contains "$(requests | tail -n 1)" bytes=
        assert_installed small
        tunan remove small && tunan gc
    done
}

test_a_busy_server_is_asked_again_but_not_for_ever() {
    forget_requests
    install_small 1 "$http/fault=busy,99/$file"
    assert_contains "$err" 503
    install_small 0 "$http/fault=busy,2/$file"
}

test_an_html_page_is_not_taken_for_the_archive() {
    install_small 1 "$http/fault=html/$file"
    assert_contains "$err" 'the server sent an HTML page, not an archive'
    assert_contains "$err" "from $http/fault=html/$file"
    assert_nothing_left
    install_small 1 "$http/absent.tar.gz"
    assert_contains "$err" 404
    assert_nothing_left
}

test_installing_what_is_installed_touches_no_network() {
    export SSL_CERT_FILE=$authority
    expect 0 tunan install small@1.0 --from "$https/$file"
    expect 0 tunan gc
    forget_requests
    expect 0 tunan install small@1.0 --from "$https/$file"
    assert_contains "$out" 'already installed'
    expect 0 tunan install small
    assert_equal "$(requests)" ''
    expect 1 tunan install small@1.0 --from "$small" --sha256 "$(digest_of /dev/null)"
    assert_contains "$err" 'tunan remove small@1.0'
}

test_reinstalling_mends_a_damaged_toolchain() {
    local root damage
    root=$(root_of small/1.0)
    install_small 0 "$http/$file"
    for damage in 'rm bin/gcc' 'printf X | dd of=share/noise conv=notrunc; printf Y | dd of=share/README conv=notrunc' \
        'rm -r share; touch share' 'echo junk >.tunan/receipt.ini' 'rm -r .tunan'; do
        (cd "$root" && eval "$damage")
        install_small 0 "$http/$file"
        assert_installed small
        diff -r --no-dereference -x .tunan "$shared/small-top" "$root"
    done
}

test_offline_installs_from_the_cache_alone() {
    export SSL_CERT_FILE=$authority
    forget_requests
    expect 1 tunan install small@1.0 --from "$https/$file" --offline
    assert_contains "$err" 'not in the cache'
    install_small 1 "$https/$file" --offline
    assert_equal "$(requests)" ''
    expect 0 tunan install small@1.0 --from "$https/$file"
    tunan remove small
    forget_requests
    expect 0 tunan install small@1.0 --from "$https/$file" --offline
    assert_contains "$out" 'from an earlier download'
    assert_equal "$(requests)" ''
}

test_the_temporary_folder_and_the_cache_may_be_on_another_file_system() {
    local other
    other=$(mktemp -d /dev/shm/tunan-test.XXXXXX)
    at_exit rm -rf "$other"
    [[ $(stat -c %d "$other") != "$(stat -c %d .)" ]] || skip 'there is no second file system'
    TUNAN_HOME='' TMPDIR=$other XDG_CACHE_HOME=$other install_small 0 "$http/$file"
    [[ -d $other/tunan/downloads ]]
    TUNAN_HOME=$HOME/.local/share/tunan assert_installed small
}

test_a_recipe_may_demand_a_signature() {
    local kind
    write_recipe signed <<EOF
[recipe]
signature-key = site.pem
[version 1]
$arch = $http/signed.tar.gz
$arch-sha256 = $small_digest
EOF
    cp "$small" "$www/signed.tar.gz"
    for kind in 'RSA' 'EC -pkeyopt ec_paramgen_curve:P-256'; do
        # shellcheck disable=SC2086 # the kind is several words
        openssl genpkey -algorithm $kind -out private.pem 2>/dev/null
        openssl pkey -in private.pem -pubout -out "$TUNAN_HOME/config/recipes/site.pem"
        rm -f "$www/signed.tar.gz.sig"
        expect 1 tunan install signed
        assert_contains "$err" 'cannot get the signature'
        openssl dgst -sha256 -sign "$mirror_state/key.pem" -out "$www/signed.tar.gz.sig" "$small"
        expect 1 tunan install signed
        assert_contains "$err" 'the signature is not that of'
        expect 1 tunan install signed --from "$small" --sha256 "$small_digest"
        assert_nothing_left

        openssl dgst -sha256 -sign private.pem -out "$www/signed.tar.gz.sig" "$small"
        expect 0 tunan install signed --download carried
        expect 0 tunan install signed --offline
        tunan remove signed && tunan gc
        expect 0 tunan install signed --from carried
        tunan remove signed && tunan gc
    done
}

test_a_server_that_asks_for_a_wait_gets_it() {
    local form
    for form in retry-after retry-at; do
        forget_requests
        TUNAN_HOME=$scratch/$form install_small 0 "$http/fault=$form,2/small-1.0.tar.gz"
        assert_contains "$err" "The server is busy; waiting"
        assert_equal "$(requests | wc -l)" 2
    done
    install_small 1 "$http/fault=retry-after,7200/small-1.0.tar.gz"
    assert_contains "$err" "asks for a wait of 2 h 0 min"
}

test_a_server_that_sends_less_than_the_range_is_asked_for_the_rest() {
    local form
    for form in parts parts-of-unknown; do
        forget_requests
        TUNAN_HOME=$scratch/$form install_small 0 "$http/fault=$form,100000/small-1.0.tar.gz"
        (($(requests | wc -l) > 15))
    done
}

test_a_server_with_no_digest_is_found_out_before_the_download() {
    cp "$small" "$www/unchecked.tar.gz"
    forget_requests
    SSL_CERT_FILE=$authority expect 1 tunan install small@1 --from "$https/unchecked.tar.gz"
    assert_contains "$err" "the server has no $https/unchecked.tar.gz.sha256"
    assert_contains "$err" "pass it with --sha256"
    assert_equal "$(requests)" "https GET /unchecked.tar.gz.sha256 -"
}

run_tests "$@"

#!/usr/bin/env bash
# The recipes that ship, a site's own, and a project's pins.
# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"

set_up() {
    start_mirror
    serve_small
    export SSL_CERT_FILE=$authority
    cp -a "$shared/small-top" llvm
    ln -s gcc llvm/bin/clang && ln -s g++ llvm/bin/clang++
    mkdir "$www/bisheng_compiler"
    tar -czf "$www/bisheng_compiler/BiShengCompiler-4.0.0-x86-linux.tar.gz" llvm
    cp "$www"/bisheng_compiler/*.gz "$www/bisheng_compiler/BiShengCompiler-5.0.0-aarch64-linux.tar.gz"
    publish_digests "$www"/bisheng_compiler/*.gz
}

# site_recipe VERSION...: the recipe "site", with no digests, and its archives.
site_recipe() {
    local version
    {
        printf '[recipe]\nmirror = %s\n' "$https"
        for version; do
            printf '[version %s]\n%s = site-%s.tar.gz\n' "$version" "$arch" "$version"
            printf '%s = site-%s.tar.gz\n' "$other_arch" "$version"
            cp "$small" "$www/site-$version.tar.gz"
            publish_digests "$www/site-$version.tar.gz"
        done
    } | write_recipe site
}

test_the_recipes_have_every_known_version() {
    expect 0 tunan list --available --json
    assert_equal "$err" ''
    assert_json 'map(select(.source == "archive")) | group_by([.name, .architecture])
        | map("\(.[0].name) \(.[0].architecture) \(map(.version) | join(" "))") == [
        "bisheng-compiler aarch64 5.2.0 5.0.0 4.2.0 4.1.0 3.2.0",
        "bisheng-compiler x86_64 4.0.0",
        "bisheng-jdk aarch64 21.0.9-b11 21.0.5 17.0.18-b13 17.0.10 11.0.25 11.0.17 8u472-b11 8u432",
        "bisheng-jdk x86_64 21.0.9-b11 21.0.5 17.0.10 11.0.17 8u472-b11 8u432",
        "gcc-openeuler aarch64 12.3.1-2025.06 12.3.1-2024.12 12.3.1-2024.09 10.3.1-2023.12"]'
    assert_json '.[] | select(.version == "5.2.0") | .url | contains("/BiSheng%20Enterprise/")'
}

test_a_bundle_asks_for_the_newest_of_each_in_the_vendors_layout() {
    forget_requests
    expect 1 tunan install kunpeng --mirror "$https/" --download carried --arch arm64
    assert_equal "$(requests | cut -d' ' -f3 | sort)" "/bisheng_compiler/BiShengCompiler-5.2.0-aarch64-linux.tar.gz
/bisheng_jdk/bisheng-jdk-21.0.9-b11-linux-aarch64.tar.gz
/kunpeng_gcc/gcc-12.3.1-2025.06-aarch64-linux.tar.gz.sha256"
}

test_a_missing_build_is_named_with_what_exists_and_a_bundle_gets_the_rest() {
    export TUNAN_MIRROR=$https
    expect 1 tunan install gcc-openeuler --download carried --arch x86_64
    assert_contains "$err" 'gcc-openeuler has no build for x86_64'
    assert_contains "$err" 'aarch64: 12.3.1-2025.06, '
    expect 1 tunan install bisheng-jdk@1
    assert_contains "$err" 'has no version 1'

    expect 1 tunan install kunpeng --download carried --arch x86_64 --json
    assert_contains "$err" 'left out: gcc-openeuler has no build for x86_64'
    assert_json '[.toolchains[] | [.name, .version, .status]]
        == [["bisheng-compiler", "4.0.0", "downloaded"], ["bisheng-jdk", "21.0.9-b11", "failed"]]'

    site_recipe 1 && sed -i "/^$arch/d" "$TUNAN_HOME/config/recipes/site.ini"
    local version=5.0
    [[ $arch == x86_64 ]] && version=4
    write_recipe both <<<$'[recipe]\n'"bundle = site bisheng-compiler@$version"
    expect 0 tunan install both
    assert_installed bisheng-compiler
}

test_a_prefix_means_the_newest_match() {
    site_recipe 1.9 1.10 10.0 2
    expect 0 tunan install site@1 site@2 site --json
    assert_json '[.toolchains[].version] == ["1.10", "2", "10.0"]'
}

test_a_file_under_the_vendors_name_is_held_to_the_recipes_digest() {
    cp "$small" bisheng-jdk-8u432-linux-aarch64.tar.gz
    expect 1 tunan install --from bisheng-jdk-8u432-linux-aarch64.tar.gz
    assert_contains "$err" 'bisheng-jdk 8u432: '
    assert_contains "$err" 'expected a3632d5ca82826ac4e8cb97afa515fb0a37de407eac4c15c5ddd2011f68d6b46, from the recipe'
}

test_a_download_is_carried_across_with_the_command_that_it_prints() {
    site_recipe 3
    expect 0 tunan install site --download carried --arch "$other_arch"
    assert_store_empty
    cd carried
    forget_requests
    eval "${out##*machine: }"
    assert_installed site@3
    assert_equal "$(requests)" ''
}

test_an_escape_in_a_url_is_not_escaped_again() {
    mkdir -p "$www/Big Shop" && cp "$small" "$www/Big Shop/a b.tgz"
    write_recipe shop <<<$'[recipe]\n[version 1]\n'"$arch = $http/Big%20Shop/a b.tgz"
    forget_requests
    expect 0 tunan install shop --sha256 "$small_digest"
    assert_equal "$(requests)" 'http GET /Big%20Shop/a%20b.tgz -'
}

test_a_recipe_saved_on_windows_reads_the_same_and_a_wrong_one_names_its_line() {
    mkdir site
    printf '\xEF\xBB\xBF[Recipe]\r\nsmoke = cc --version\r\n[Version 1] \r\n%s=%s\r\n%s_SHA256 = %s\r\n' \
        "$arch" "$small" "$arch" "${small_digest^^}" >site/dos.ini
    export TUNAN_RECIPES=:site
    expect 0 tunan install dos

    local text
    for text in 'signatur-key = x' 'environment = 1' 'format = 2' '[version ../x]' 'path = "'; do
        printf '[recipe]\n%s\n[version 1]\n%s = x\n' "$text" "$arch" >site/wrong.ini
        expect 1 tunan install wrong
        assert_contains "$err" wrong.ini:2:
    done
    expect 0 tunan list --available
    assert_contains "$err" wrong.ini:2:

    printf '[recipe]\nformat = 1 ; the first\n' >site/wrong.ini
    expect 1 tunan install wrong
    assert_contains "$err" 'format must be a whole number, not "1 ; the first"'
}

test_the_lock_file_reproduces_versions_and_digests() {
    site_recipe 1.1
    printf '[install]\ntoolchains = site@1\n' >tunan.ini
    expect 1 tunan exec -- true
    assert_contains "$err" 'pinned in tunan.ini'
    expect 0 tunan install
    assert_contains "$(<tunan.lock)" $'version = 1.1\nsha256 = '"$small_digest"

    export TUNAN_HOME=$scratch/colleague
    site_recipe 1.1 1.2
    forget_requests
    sed -i 's/$/\r/' tunan.lock
    cp tunan.lock first.lock
    expect 0 tunan install --mirror "$http"
    assert_contains "$out" 'site 1.1: installed'
    assert_contains "$out" 'from the lock file'
    assert_equal "$(requests)" 'http GET /site-1.1.tar.gz -'
    cmp tunan.lock first.lock

    expect 0 tunan install site@1.2
    expect 0 tunan use site@1.2
    assert_equal "$(tunan exec -- printenv CC)" "$(root_of site/1.1)/bin/gcc"
    expect 0 tunan install --update
    assert_contains "$(<tunan.lock)" 'version = 1.2'
    assert_equal "$(tunan exec -- printenv CC)" "$(root_of site/1.2)/bin/gcc"
}

test_a_changed_lock_file_keeps_its_comments_line_ends_mode_and_link() {
    site_recipe 1.1 2.1 3.1
    printf '[install]\ntoolchains = site@1 site@2\n' >tunan.ini
    expect 0 tunan install --download carried
    sed 's/^version = 1.1/# Held back.\n&/; s/^\[pin site@2/; The next.\n&/' tunan.lock |
        sed 's/$/\r/' | head -c -2 >real.lock
    chmod 640 real.lock
    ln -sf real.lock tunan.lock

    site_recipe 1.1 2.1 2.2 3.1
    printf '[install]\ntoolchains = site@2 site@3\n' >tunan.ini
    expect 0 tunan install --download carried --update
    assert_equal "$(grep -v '^sha256' real.lock | tail -n +4)" "$(printf '%s\r\n' 'format = 1' \
        '# Held back.' '' '; The next.' "[pin site@2 site for $arch]" 'version = 2.2' '' \
        "[pin site@3 site for $arch]" 'version = 3.1')"
    assert_equal "$(stat -c %a real.lock) $(readlink tunan.lock)" '640 real.lock'
}

test_a_comment_after_some_pins_does_not_hide_the_rest() {
    site_recipe 1.1 2.1
    printf '[install]\ntoolchains = site@1 # the old one\ntoolchains.2 = site@2\n' >tunan.ini
    expect 0 tunan install --download carried
    assert_equal "$(grep -c '^version' tunan.lock)" 2
}

test_the_lock_file_refuses_an_archive_that_has_changed() {
    site_recipe 5
    printf '[install]\ntoolchains = site\n' >tunan.ini
    expect 0 tunan install --download carried
    tunan gc
    tar -C "$shared" -cf "$www/site-5.tar.gz" small-top
    publish_digests "$www/site-5.tar.gz"
    expect 1 tunan install
    assert_contains "$err" "expected $small_digest, from the lock file"
    expect 1 tunan install --sha256 "$(digest_of "$www/site-5.tar.gz")"
    assert_store_empty
    expect 0 tunan install --from carried

    sed -i '/^sha256/d' tunan.lock
    expect 1 tunan install
    assert_contains "$err" 'tunan.lock:6: '
    sed -i 's/^format = 1/format = "1"/' tunan.lock
    expect 1 tunan install
    assert_contains "$err" 'tunan.lock:4: format must be a whole number'
}

test_a_build_uses_the_pinned_toolchain_through_its_wrappers() {
    cp -a "$shared/small-top" top && mkdir top/lib
    sed -i 's/"\$@"/-DVENDOR=7 &/' top/bin/gcc
    tar -cf vendor.tar top
    write_recipe vendor <<EOF
[recipe]
cc = bin/gcc
libraries = lib
[version 1]
$arch = $PWD/vendor.tar
$arch-sha256 = $(digest_of vendor.tar)
EOF
    printf '[install]\ntoolchains = vendor\n' >tunan.ini
    echo 'int main(void) { return VENDOR; }' >app.c
    printf 'app: app.c\n\tgcc app.c -o app\n' >Makefile
    expect 0 tunan install
    expect 0 tunan build --json
    assert_json '.compiled == 1'
    expect 7 ./app
}

run_tests "$@"

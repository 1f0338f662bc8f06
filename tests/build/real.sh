#!/usr/bin/env bash
# `tunan build` on third-party projects from Debian's source packages, on Maven and on CUDA.
# shellcheck disable=SC2016 # makefiles hold dollar signs
# shellcheck source=tests/testlib.sh
. "$(dirname "$0")/../testlib.sh"
# shellcheck source=tests/build/projects.sh
. "$TUNAN_SOURCE/tests/build/projects.sh"

# unpack PACKAGE: its upstream sources, in the current folder.
unpack() {
    need apt-get python3
    local source
    source=$(PYTHONDONTWRITEBYTECODE=1 PYTHONPATH=$TUNAN_SOURCE/bench TUNAN_BENCH_CACHE=${TUNAN_BENCH_CACHE:-$shared/sources} \
        python3 -c 'import benchlib, sys; print(benchlib.upstream_source(sys.argv[1]))' "$1")
    cp -a "$source/." .
}

# switches FILE [ARGUMENT...]: the project builds, a preset reaches every unit of FILE, and both
# building again and coming back from the project's own flags compile nothing.
switches() {
    local file=$1 compiled
    shift
    printf '[preset marked]\noptimize = 0\ndebug = yes\nflags = -fno-ident\n' >>tunan.ini
    expect 0 tunan build --json -j2 --preset marked "$@"
    compiled=$(jq .compiled <<<"$out")
    ((compiled > 2))
    builds 0 0 --preset marked "$@"
    expect 0 tunan build --json -j2 --preset debug "$@"
    assert_json ".compiled == $compiled"
    assert_lacks "$(producers "$file")" -fno-ident
    expect 0 tunan build --json -j2 --preset marked "$@"
    assert_json '.compiled == 0'
    assert_contains "$(producers "$file")" -fno-ident
    assert_equal "$(producers "$file" | grep -v -- -fno-ident || true)" ""
}

producers() {
    readelf --debug-dump=info --dwarf-depth=1 "$1" | grep DW_AT_producer
}

test_bzip2_with_make() {
    unpack bzip2
    switches bzip2 bzip2
    make test
}

test_libyaml_with_autotools_and_libtool() {
    need autoreconf libtoolize
    unpack libyaml
    printf '[build]\nsystem = autotools\n' >tunan.ini
    switches src/.libs/libyaml.so
    make check
}

test_jansson_with_cmake() {
    need cmake
    unpack jansson
    printf '[build]\nconfigure = -DJANSSON_BUILD_DOCS=OFF -DJANSSON_WITHOUT_TESTS=ON\n' >tunan.ini
    switches build/bin/simple_parse
    assert_contains "$(build/bin/simple_parse <<<'[42]')" 42
}

test_fribidi_with_meson() {
    need meson ninja
    unpack fribidi
    printf '[build]\nconfigure = -Ddocs=false\n' >tunan.ini
    # Unless it is told the compiler, Meson adds ccache, behind which tunan stores nothing.
    CC=gcc switches build/lib/libfribidi.so
    assert_contains "$(build/bin/fribidi <<<hello)" hello
}

test_ninja_with_ninja() {
    need ninja g++
    unpack ninja-build
    python3 configure.py
    switches ninja ninja
    ./ninja --version
}

test_maven_offline() {
    need mvn
    local plugins=/usr/share/maven-repo/org/apache/maven/plugins name versions
    mkdir -p src/main/java .mvn
    cp -Rs /usr/share/maven-repo "$scratch/repository"
    printf '%s\n' --offline "-Dmaven.repo.local=$scratch/repository" >.mvn/maven.config
    echo 'public class Main { public static void main(String[] a) { System.out.println("maven"); } }' >src/main/java/Main.java
    {
        echo '<project><modelVersion>4.0.0</modelVersion><groupId>demo</groupId><artifactId>app</artifactId>'
        echo '<version>1</version><build><plugins>'
        for name in compiler resources jar surefire; do
            versions=$(find "$plugins/maven-$name-plugin" -name '*.jar' -printf '%h\n' | sort -V | tail -n 1)
            echo "<plugin><artifactId>maven-$name-plugin</artifactId><version>${versions##*/}</version></plugin>"
        done
        echo '</plugins></build></project>'
    } >pom.xml
    expect 0 tunan build --json maven.compiler.source=8 maven.compiler.target=8
    assert_json '.system == "maven"'
    assert_equal "$(java -cp target/app-1.jar Main)" maven
    printf '%s\n' -Dmaven.compiler.source=8 -Dmaven.compiler.target=8 >>.mvn/maven.config
    # shellcheck disable=SC2016 # for the benchmark's own shell
    expect 0 tunan fdo --json --train 'java -cp target/app-1.jar Main' --metric 'cost (\d+)' \
        --bench 'echo cost $((2 - $(java -Xlog:class+load -cp target/app-1.jar Main | grep -c "Main source: shared")))'
    assert_json '.speedup == 2'
    assert_contains "$(java @tunan-fdo/jvm.options -Xlog:class+load -cp target/app-1.jar Main)" 'Main source: shared'
    mkdir -p "$scratch/jdk/bin"
    local tool
    for tool in java javac; do
        printf '#!/bin/sh\nexec %q "$@"\n' "$(command -v $tool)" >"$scratch/jdk/bin/$tool"
        chmod +x "$scratch/jdk/bin/$tool"
    done
    expect 0 tunan build maven.compiler.source=8 maven.compiler.target=8
    assert_lacks "$out" Compiling
    JAVA_HOME=$scratch/jdk expect 0 tunan build maven.compiler.source=8 maven.compiler.target=8
    assert_contains "$out" 'Compiling 1 source file'
    echo 'class Bad { int x = y; }' >src/main/java/Bad.java
    expect 1 tunan build --events maven.compiler.source=8 maven.compiler.target=8
    assert_json 'any(.event == "diagnostic" and .line == 1 and .column == 21)' "$(jq -s . <<<"$out")"
}

# The toolkit comes with the hardware, though compiling and this program need no device.
test_cuda() {
    command -v nvcc >/dev/null || skip "this machine has no CUDA toolkit"
    write_declared_project
    mv fixed.c fixed.cu
    sed -i 's/fixed\.c/fixed.cu/' tunan.ini
    sed -i 's/^const/__global__ void kernel(int *x) { *x = 1; }\nextern "C" const/' fixed.cu
    sed -i '/preset one/a flags = -O1 -Wp,-DA,-DB' tunan.ini
    builds 3 2 --preset one
    (cd / && says "$OLDPWD/app" gcc1)
    builds 0 0 --preset one
    builds 0 2 --preset relink
    builds 3 2 --preset two
    says ./app gcc2
}

run_tests "$@"

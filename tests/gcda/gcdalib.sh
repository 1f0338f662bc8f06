# shellcheck shell=bash
# What the tests of the .gcda route share.
# shellcheck source=../profile/profilelib.sh
source "$(dirname "${BASH_SOURCE[0]}")/../profile/profilelib.sh"

tool=$TUNAN_BUILD/tests/gcda-tool
program=$TUNAN_SOURCE/tests/gcda/program.c

# line_counts GCOV COUNTS_FOLDER: "FILE:LINE COUNT" for unit.o, as gcov reads the counts.
line_counts() {
    mkdir judged
    cp unit.notes judged/unit.gcno
    cp "$(find "$2" -name '*unit.gcda')" judged/unit.gcda
    (cd judged && "$1" unit.gcda >&2)
    awk -F: '$1 + 0 > 0 && !seen[FILENAME $2]++ { print FILENAME ":" $2 + 0, $1 + 0 }' judged/*.gcov
    rm -r judged
}

# fit GCC SOURCE: leaves the counts of a real run in real/, and those fitted to sampled.rec, a
# recording of ./sampled, in counts/.
fit() {
    "$1" -O2 -g -fprofile-generate="$PWD/counts" -fno-profile-values -ftest-coverage -c "$2" -o unit.o
    "$1" -fprofile-generate unit.o -o instrumented
    ./instrumented
    mv counts real
    cp unit.gcno unit.notes
    "$tool" fit "$PWD/counts" sampled.rec sampled "$PWD/unit.o"
}

# overlap GCOV: how much of the real line counts the fitted ones share, from 0 to 1.
overlap() {
    line_counts "$1" real >real.lines
    line_counts "$1" counts >fitted.lines
    awk 'NR == FNR { real[$1] = $2; reals += $2; next } { fitted[$1] = $2; fits += $2 }
        END {
            for (line in real)
                sum += real[line] / reals < fitted[line] / fits ? real[line] / reals : fitted[line] / fits
            print sum
        }' real.lines fitted.lines
}

# assert_fits GCC GCOV LEAST_OVERLAP
assert_fits() {
    "$1" -O2 -g "$program" -o sampled
    count sampled.rec ./sampled
    fit "$1" "$program"
    assert_between "$(overlap "$2")" "$3" 1.001
}

# A project whose objects are spelled in every way that changes the name of a counts file.
make_project() {
    mkdir -p sub/obj
    cp "$program" program.c
    for name in dotted absolute nested; do
        echo "int $name(int value) { return value > 1 ? value : 0; }" >"sub/$name.c"
    done
    echo 'int table[] = {1};' >table.c
    cat >Makefile <<EOF
CFLAGS = -O2 -g -Werror -freorder-blocks-and-partition
objects = program.o table.o ./sub/obj/../dotted.o $PWD/sub/absolute.o sub/obj/nested.o
app: \$(objects)
	$1 \$(objects) -o app
%.o: %.c
	$1 \$(CFLAGS) -c \$< -o \$@
sub/obj/nested.o: sub/nested.c
	cd sub && $1 \$(CFLAGS) -c nested.c -o obj/nested.o
EOF
    make
}

# assert_gcc_uses_counts GCC
assert_gcc_uses_counts() {
    make_project "$1"
    assert_lacks "$(objdump -dr -j .text.unlikely program.o || true)" puts
    cp app sampled
    count sampled.rec ./sampled
    expect 0 "$tool" build "$scratch/counts" sampled.rec sampled "$1"
    assert_lacks "$err" "warning"
    assert_equal "$(./app)" "$(./sampled)"
    assert_equal "$(find . -name '*.gcda')" ""
    assert_equal "$(find "$scratch/counts" -name '*.gcda' | wc -l)" 4
    assert_equal "$(grep -rl 'file .* not found' --include='*.profile' --exclude='table*' . || true)" ""
    # Only a profile tells GCC that this block is dead. From version 8 on, it moves it away.
    if [[ $("$1" -dumpversion) == 7* ]]; then
        grep -B1 'puts ("never")' program.*.profile | grep -F '[0.00%]'
    else
        objdump -dr -j .text.unlikely program.o | grep -w puts
    fi
}

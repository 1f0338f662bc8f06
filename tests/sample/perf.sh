#!/bin/bash
# Our reader of perf.data, judged by perf itself.
# shellcheck source=tests/testlib.sh
source "$(dirname "$0")/../testlib.sh"

tool=$TUNAN_BUILD/tests/sample/tool

set_up() {
    # Linked so, an address that nm gives is also the offset in the file.
    gcc -O1 -g -fno-omit-frame-pointer -fPIE -pie -fuse-ld=bfd -o "$shared/app" \
        "$TUNAN_SOURCE/tests/sample/workload.c"
}

need_perf_events() {
    need perf
    perf record -e cpu-clock:u -o probe.data true >&2 || skip "this kernel refuses perf events"
}

need_corpus() {
    corpus=${TUNAN_TEST_CORPUS:-}/perf-data
    [[ -e $corpus/samples.tsv ]] || skip "TUNAN_TEST_CORPUS has no perf-data"
}

# Turns lines into `LINE COUNT`, as the tool prints them.
count_lines() {
    sort | uniq -c | sed -E 's/^ *([0-9]+) (.*)/\2 \1/' | sort
}

# our KIND FILE: the counts of one kind.
our() {
    "$tool" counts "$2" | sed -n "/^$1 /p" | sort
}

# perfs_ips FILE [EVENT]: the samples in the workload's functions, by file offset.
perfs_ips() {
    local -A address
    local value name event place
    while read -r value _ name; do
        address[$name]=0x$value
    done < <(nm --defined-only "$shared/app")
    perf script -G -F event,ip,sym,symoff,dso -i "$1" | grep -F "($shared/app)" |
        while read -r event _ place _; do
            [[ $event == "${2:-cpu-clock}"* && -n ${address[${place%+*}]:-} ]] || continue
            printf 'ip %s %x\n' "$shared/app" $((${address[${place%+*}]} + ${place#*+}))
        done | count_lines
}

# perfs_branches FILE: the branches that stay within one file.
perfs_branches() {
    perf script -F ip,dso,brstackoff -i "$1" | tr -s ' ' '\n' |
        sed -nE 's|^0x([0-9a-f]+)\((/[^/][^)]*)\)/0x([0-9a-f]+)\(\2\).*|branch \2 \1 \3|p' |
        sed '/\.ko /d' | count_lines
}

agrees_with_perf() {
    local expected total
    expected=$(perfs_ips "$@")
    total=$(perf script -G -F ip -i "$1" | wc -l)
    (($(wc -l <<<"$expected") > 3)) || fail "perf found too little: $expected"
    assert_equal "$(comm -23 <(echo "$expected") <(our ip "$1"))" ""
    expect 0 tunan profile info --json "$1"
    assert_json ".samples == $total and (.truncated | not)"
    assert_json ".binaries[0].samples == $(perf script -G -F event,ip,dso -i "$1" |
        grep -F "${2:-cpu-clock}" | grep -cF "($shared/app)")"
}

record() {
    perf record -e cpu-clock:u -F 2000 "$@" -- "$shared/app" 20 20 3
}

test_several_processes_each_at_its_own_address() {
    need_perf_events
    record -o perf.data
    agrees_with_perf perf.data
    assert_json ".binaries[0].build_id == \"$(readelf -n "$shared/app" | sed -n 's/.*Build ID: //p')\""
    assert_json ".sampler == \"ip\" and .binaries[0].architecture == \"$(uname -m)\""
}

test_pipe_mode_from_a_file_and_from_a_pipe() {
    need_perf_events
    record -o - | tee perf.data | tunan profile info --json - >piped.json
    agrees_with_perf perf.data
    assert_equal "$out" "$(<piped.json)"
}

test_compressed_with_stack_dumps() {
    need_perf_events
    record -z --call-graph dwarf,1024 -o perf.data
    agrees_with_perf perf.data
}

test_several_events_of_which_one_is_counted() {
    need_perf_events
    record -e page-faults/period=1/u -e task-clock:u -d --sample-cpu --switch-events -o perf.data
    agrees_with_perf perf.data
    assert_contains "$err" "leaving out those of page-faults"
}

test_build_ids_in_the_mappings() {
    need_perf_events
    record --buildid-mmap -o perf.data
    agrees_with_perf perf.data
    assert_json '.binaries[0].build_id | length == 40'
}

test_a_folder_from_perf_record_with_threads() {
    need_perf_events
    record --threads -o perf.data
    agrees_with_perf perf.data
    expect 1 tunan profile info perf.data/data
    assert_contains "$err" "Name the folder"
}

test_call_chains() {
    need_perf_events
    record -g -o perf.data
    agrees_with_perf perf.data
    # With no symbols asked for, perf prints the frames of a chain as file offsets.
    assert_equal "$("$tool" stacks perf.data | awk -v app="$shared/app+" '
        $1 == "stack" && index($2, app) == 1 && index($3, app) == 1 {
            for (i = 0; i < $NF; i++) print substr($2, length(app) + 1), substr($3, length(app) + 1)
        }' | count_lines)" "$(perf script -F ip,dso --no-inline -i perf.data |
        awk -v RS= -v app="($shared/app)" '$2 == app && $4 == app { print $1, $3 }' | count_lines)"
    "$tool" stacks perf.data | grep -c "^stack $shared/app+[^ ]* $shared/app+"
}

test_a_truncated_file_gives_what_it_holds() {
    need_perf_events
    record -o perf.data
    expect 0 tunan profile info --json perf.data
    whole=$(jq .samples <<<"$out")
    read -r offset size < <(od -An -tu8 -j40 -N16 perf.data)
    head -c $((offset + size * 3 / 4)) perf.data >cut.data
    expect 0 tunan profile info --json cut.data
    assert_json ".truncated and .samples > 0 and .samples < $whole"
    assert_contains "$err" "cut.data: the file is truncated"

    # As a perf that was killed leaves it: no size in the header, and no features.
    head -c $((offset + size)) perf.data >killed.data
    dd if=/dev/zero of=killed.data bs=1 seek=48 count=8 conv=notrunc
    expect 0 tunan profile info --json killed.data
    assert_json ".truncated and .samples == $whole"
}

test_a_damaged_file_is_refused_with_the_place() {
    "$tool" big-endian >perf.data
    dd if=/dev/zero of=perf.data bs=1 seek=2000 count=500 conv=notrunc
    expect 1 tunan profile info perf.data
    assert_contains "$err" "perf.data: the file is damaged at byte 2"
}

test_the_other_byte_order() {
    need perf
    "$tool" big-endian >perf.data
    assert_equal "$(our branch perf.data)" "$(perfs_branches perf.data)"
    expect 0 tunan profile info --json perf.data
    assert_json '.samples == 150 and .binaries[0].architecture == "ppc64"'
    assert_json '[.binaries[].branches] | add == 1200'
}

test_arm_spe_by_context_by_switch_and_by_task() {
    need perf
    local mode address path
    for mode in context switches task; do
        "$tool" spe "$mode" >perf.data
        assert_equal "$(our ip perf.data)" "$(perf script --itrace=i1i -F ip,dso -i perf.data |
            while read -r address path; do
                [[ $path != \(/srv/* ]] ||
                    printf 'ip %s %x\n' "${path:1:-1}" $((0x$address % 0x100000 + 0x1000))
            done | count_lines)"
        expect 0 tunan profile info --json perf.data
        assert_json '.samples == 600 and .unmapped == 12 and .sampler == "spe"'
        assert_json "[.binaries[].branches] | add == $(perf report -D -i perf.data | grep -c ' TGT ')"
    done
}

test_memory_stays_flat_with_ten_times_the_samples() {
    export ASAN_OPTIONS=quarantine_size_mb=0 # which would hold on to what is freed
    read -r small few < <("$tool" service 50 | "$tool" peak -)
    read -r large many < <("$tool" service 500 | "$tool" peak -)
    assert_equal "$few $many" "50000 500000"
    ((large < small + 2048)) || fail "$small KiB grew to $large KiB"
}

test_every_public_file_gives_its_count() {
    need_corpus
    while read -r name samples; do
        expect 0 tunan profile info --json "$corpus/$name"
        assert_json ".samples == $samples and (.truncated | not)"
    done <"$corpus/samples.tsv"
}

test_public_files_agree_with_perf_on_binaries_and_branches() {
    need perf
    need_corpus
    local name event
    while read -r name _; do
        install -m 600 "$corpus/$name" perf.data
        expect 0 tunan profile info --json perf.data
        event=$(jq -r .event <<<"$out")
        assert_equal "$(jq -r '.binaries[] | select(.samples > 0) | "\(.path) \(.samples)"' <<<"$out" |
            sort)" "$(perf script -G -F event,ip,dso -i perf.data | grep -F "$event:" |
            sed -nE 's|.*\((/[^/].*)\)$|\1|p' | sed '/\.ko$/d; \|^/tmp/perf-|d' | count_lines)"
        [[ $(jq -r .sampler <<<"$out") == hardware ]] || continue
        our branch perf.data | grep -v ' - ' >ours
        perfs_branches perf.data >perfs
        if [[ $name == *-3.4 ]]; then
            # Its kernel claims every address, so perf misses the user's branches in kernel samples.
            assert_equal "$(comm -13 <(cut -d' ' -f2-4 ours | sort) <(cut -d' ' -f2-4 perfs | sort))" ""
        else
            cmp ours perfs
        fi
    done <"$corpus/samples.tsv"
}

run_tests "$@"

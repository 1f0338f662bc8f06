# Builds each target in the current folder, from the files that it needs alone, with its seeds in
# TARGET.seeds/ and the strings of those files in TARGET.dict. scripts/fuzz runs this.
top := $(abspath $(dir $(lastword $(MAKEFILE_LIST)))../..)
vpath %.c $(top)

packages = glib-2.0 jansson libzstd libelf libdw
CPPFLAGS := -I$(top) -D_GNU_SOURCE $(shell pkg-config --cflags $(packages))
CFLAGS = -std=gnu11 -O1 -g -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all
LDLIBS := $(shell pkg-config --libs $(packages)) -lm

base = tests/fuzz/interned $(addprefix base/,error events file interrupt process quantity \
	secret/forms secret/secrets words)
samples = $(addprefix fdo/sample/,address_space counts input load perf_choice perf_data perf_header \
	perf_queue perf_record perf_stream perf_tally recording_read recording_write samples spe \
	stack_sections stack_set)
shim = tests/fuzz/arena $(addprefix agent/shim/,files text tools)
in_folder = $(patsubst $(top)/%.c,%,$(wildcard $(top)/$1/*.c))

perf_data_files = $(samples)
profiles_files = $(samples) tests/sample/fixture fdo/profile/network \
	$(addprefix fdo/gcda/,counters fit lines notes constraints) \
	$(addprefix binary/,address debug_link elf symbols)
mi_files = debug/gdb/mi
dap_files = tests/fuzz/debugger $(call in_folder,debug/dap) \
	$(foreach folder,array console values,$(call in_folder,debug/$(folder))) \
	$(addprefix debug/,buffer channel control device examine findings fold frame inquiry model model_json \
	effects python raw_memory report/stops session stack_tree stacks stale survey memcheck/runtime \
	memcheck/frames memcheck/stops) $(addprefix debug/mpi/,analysis call_site call_text collectives frames hang notes \
	wait_graph wait_list waits) $(addprefix agent/stacks/,python_lines python_state) \
	$(addprefix binary/,address debug_link elf symbols) $(addprefix base/,columns home language ranks)
depfiles_files = $(shim)
commands_files = $(shim) agent/shim/command agent/shim/flags
diagnostics_files = build/output
ini_files = $(addprefix base/,home ini project project_keys) \
	$(addprefix installer/,pins recipe release store version)

targets = perf_data profiles mi dap depfiles commands diagnostics ini
objects = $(patsubst %,objects/%.o,$(base) $1)

.SECONDEXPANSION:
.DELETE_ON_ERROR:

$(targets): $$(call objects,tests/fuzz/target tests/fuzz/$$@ $$($$@_files)) | $$@.seeds $$@.dict
	$(CC) $(CFLAGS) -fsanitize=fuzzer $^ $(LDLIBS) -o $@

objects/agent/%.o: CPPFLAGS += -w -include tests/fuzz/weak.h
objects/%.o: %.c
	mkdir -p $(@D)
	$(CC) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@
-include $(shell find . -name '*.d' -path './objects/*')

$(targets:=.dict): %.dict: $$(addsuffix .c,$$($$*_files))
	grep -hv '^#include' $^ | grep -oE '"([^"\\]|\\.)*"' | \
		grep -xE '"[^\\%]{1,30}"' | LC_ALL=C grep -v '[^ -~]' | sort -u >$@

# A text target's seeds are the paragraphs of its file in seeds/, and what is added below.
split = awk -v RS= -v name=$@/ '{ print >(name NR); close(name NR) }'
start = rm -rf $@ && mkdir $@

dap.seeds commands.seeds diagnostics.seeds: %.seeds: $(top)/tests/fuzz/seeds/%.txt
	$(start) && $(split) $<

ini.seeds: $(top)/tests/fuzz/seeds/ini.txt $(wildcard $(top)/recipes/*.ini)
	$(start) && $(split) $< && cp $(filter %.ini,$^) $@

depfiles.seeds: $(top)/tests/fuzz/seeds/depfiles.txt
	$(start) && $(split) $< && echo '#include <stddef.h>' | $(CC) -M -MP -xc - >$@/clang

mi.seeds: $(top)/tests/cuda/transcripts/kernel.txt
	$(start) && sed -n 's/^< #/< 7/; s/^< //p' $< | sort -u | sed G | $(split) && truncate -s -1 $@/*

write_seeds: $(call objects,tests/fuzz/write_seeds tests/sample/fixture $(samples))
	$(CC) $(CFLAGS) $^ $(LDLIBS) -o $@

perf_data.seeds: write_seeds
	$(start) && mkdir -p recordings && ./write_seeds $@ recordings

# Clang writes the notes of any version of GCC.
profiles.seeds: perf_data.seeds $(top)/tests/fuzz/seeds/notes.c
	$(start) && cp recordings/* $@
	gcc -ftest-coverage -frandom-seed=1 -c $(word 2,$^) && mv notes.gcno $@/gcc
	for version in A70 A80 A90; do \
		$(CC) -ftest-coverage -Xclang -coverage-version=$$version'*' -c $(word 2,$^) && \
			mv notes.gcno $@/$$version || exit; \
	done

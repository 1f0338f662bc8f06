# Each folder's local.am adds to these. The build tree has the shape of an installed
# one (bin/, libexec/tunan/, share/tunan/), since tunan finds its parts relative to itself.
bin_PROGRAMS = bin/tunan
helperdir = $(bindir)/../libexec/tunan
helper_PROGRAMS =
sharedir = $(bindir)/../share/tunan
check_PROGRAMS =
EXTRA_PROGRAMS =
BUILT_SOURCES =
CLEANFILES =
EXTRA_DIST = CHANGELOG.md LICENSE autogen.sh .clang-format .clang-tidy

# Every engine is in one archive; a program takes from it, and from the libraries, what it uses.
noinst_LIBRARIES = libtunan.a
ARFLAGS = cr
libtunan_a_SOURCES =
bin_tunan_SOURCES =
LDADD = libtunan.a $(GLIB_LIBS) $(SQLITE_LIBS) $(ELF_LIBS) $(CAPSTONE_LIBS) $(ZSTD_LIBS) \
	$(LIBEDIT_LIBS) -ldl -lm
AM_LDFLAGS = -pthread -Wl,--as-needed

AM_CPPFLAGS = -I$(top_srcdir) -D_GNU_SOURCE \
	-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_62 -DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_62 \
	$(patsubst -I%,-isystem %,$(filter-out -I/usr/include,$(GLIB_CFLAGS) $(SQLITE_CFLAGS) \
	$(ELF_CFLAGS) $(CAPSTONE_CFLAGS) $(ZSTD_CFLAGS) $(LIBEDIT_CFLAGS) $(FETCH_CFLAGS) \
	$(HTTP_CFLAGS)))
AM_CFLAGS = -std=gnu11 -pthread -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes \
	-Wformat=2 -Wno-format-nonliteral -Wno-unused-parameter -Wno-missing-field-initializers \
	$(FALSE_WARNINGS) $(WERROR)

TESTS =
FULL_TESTS =

include base/local.am
include agent/shim/local.am
include agent/sampler/local.am
include agent/stacks/local.am
include agent/rank/local.am
include agent/run/local.am
include agent/link/local.am
include agent/recipe/local.am
include agent/ssh/local.am
include binary/local.am
include db/local.am
include installer/local.am
include recipes/local.am
include build/local.am
include fdo/local.am
include fdo/sample/local.am
include fdo/profile/local.am
include fdo/stacks/local.am
include fdo/gcda/local.am
include debug/local.am
include debug/array/local.am
include debug/cuda/local.am
include debug/dap/local.am
include debug/gdb/local.am
include debug/memcheck/local.am
include debug/mpi/local.am
include debug/node/local.am
include debug/values/local.am
include debug/opencl/local.am
include debug/dpu/local.am
include tee/local.am
include ui/local.am
include cli/local.am
include man/local.am
include po/local.am
include packaging/local.am
include packaging/portable/local.am
include tests/local.am

# `make` builds nothing in these folders, but their users do: a checkout gives only what it tracks.
whole_folders = bench docs examples scripts
EXTRA_DIST += $(shell cd '$(top_srcdir)' && { test -e .git && git ls-files $(whole_folders) || \
	find $(whole_folders) -type f; } 2>/dev/null)
EXTRA_DIST += $(wildcard $(addprefix $(top_srcdir)/tests/,packages */packages */packages-full))

# What tests and scripts download or build in these folders is kept until distclean.
distclean-local:
	rm -rf fuzz mypy portable test-cache test-compilers weblog

# Runs those of FILES that are tests or their sources, and the usual tests in those that are folders.
check-files:
	$(MAKE) check TESTS='$(sort $(filter $(FILES:.c=),$(TESTS) $(FULL_TESTS)) \
		$(filter $(addsuffix %,$(filter %/,$(FILES))),$(TESTS)))'

print-lint-flags:
	@echo -I$(abs_top_builddir) $(patsubst -I$(top_srcdir),-I$(abs_top_srcdir),$(AM_CPPFLAGS)) -std=gnu11

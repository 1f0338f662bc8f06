#pragma once

/* What tunan, the exec hook and the shim say to each other.
 *
 * tunan makes a session folder for each run of a build system, names it in TUNAN_SHIM_SESSION and
 * preloads the hook. The hook sends every exec of a compiler to SESSION/shim, which reads
 * SESSION/plan, runs the real compiler and appends to SESSION/journal.
 *
 * Both files hold records. A record is a run of fields `key=value\0`, closed by one more `\0`; a
 * key may repeat, to make a list. Unknown keys are ignored.
 *
 * The plan is one record:
 *   preload               the hook's path
 *   c, c++, fortran       the compiler that takes the place of the project's, if any
 *   archiver, strip       likewise
 *   variant, toolchain    names for the journal; the latter only of one that changes PATH
 *   launcher              list: what to put in front of a compile, such as ccache
 *   project               the project's folder
 *   seen-as               the path that debug information gives in its place, if another
 *   goals                 a digest of what the build was asked for, for the journal
 *   SCOPE.default, SCOPE.compile, SCOPE.intermediate  lists of flags; SCOPE is a FAMILY or a UNIT
 *   FAMILY.link           likewise; FAMILY is gcc or clang
 *   FAMILY.fallback.N     list: the flags for the Nth retry after a crash, from 0
 *   UNIT.source, UNIT.family   the compile whose flags are the unit's; UNIT is unit.N, from 0
 *   SCOPE.compile.identity, FAMILY.link.identity      digests of all that the variant adds
 *   SCOPE.ordinary.identity                           the same without the intermediate flags
 *   SCOPE.compile.reads, FAMILY.link.reads            present if the step reads a profile
 *   intermediates         the folder of intermediate code (lto.h)
 *   identity              a digest of the whole variant and toolchain
 *   post-link             a shell command line
 *   fit                   the text of agent/recipe/fit, to run compiles that read a profile through
 *   keep-symbols, colour, changes, in-workspace, marks    present or absent
 *   store                 the folder of stored outputs; absent to store none
 *   link-store            a digest of what links depend on, which names their part of the store
 *   reuse                 present if stored outputs may be put back
 *
 * The journal has two records for each output of a command:
 *   event=start, output, stamp
 *   event=made|reused|failed, output, stamp, kind, step, directory, started, duration, goals,
 *     make-level; for a compiler language, family, requested, compiler, compiler-stamp, identity,
 *     variant and toolchain; and the lists source, input, argument, fallback and intermediate
 * The identity is the family and the identities of the steps taken, joined by `-`.
 * Each shim holds a shared lock on the journal for as long as it may write an output. */

#define TN_SHIM_SESSION_VARIABLE "TUNAN_SHIM_SESSION"

/* Set for all that a configure script starts. */
#define TN_SHIM_PROBING_VARIABLE "TUNAN_SHIM_PROBING"

/* How the marks of marks.h begin. */
#define TN_COMPILE_MARK "<tunan compile "
#define TN_LINK_MARK "<tunan link "

/* The time stamp, in seconds, that tunan gives an output to have the build system remake it. */
#define TN_SHIM_AGED_TIME 1

/* A file's stamp: its time of change in seconds and nanoseconds, and its size. A copy that keeps
 * the time has the same stamp, so a built tree stays up to date in a workspace and on its way back.
 */
#define TN_SHIM_STAMP_FORMAT "%lld.%09ld:%lld"
#define TN_SHIM_STAMP_FIELDS(status)                                                               \
    (long long)(status).st_mtim.tv_sec, (long)(status).st_mtim.tv_nsec, (long long)(status).st_size

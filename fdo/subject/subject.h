/* What is optimised: the project as its user builds it. */
#pragma once

#include "fdo/subject/jvm.h"

typedef struct {
    TnLab *lab;
    const TnBuild *baseline;
    TnJvm *jvm;      /* NULL unless nothing is compiled; then only `flags` follows */
    GString *flags;  /* the project's own, for its compiler or its JVM, each between spaces */
    char *toolchain; /* in place of the lab's; or NULL */
    const TnCompiler *compilers[3]; /* one of each family in use, the busier first; then NULL */
    TnWords *target_flags;          /* those of the project's that choose the machine or the ABI */
    bool lacks_level;               /* much of it is compiled with no -O */
    bool has_debug_info;            /* all of it, in its programs and shared libraries */
    bool splits_debug_info, maps_paths;
    bool is_stripped;   /* some of those */
    bool has_fast_math; /* it lets the compiler change floating-point results */
    bool may_fuse;      /* its target may have a fused multiply-add */
    bool has_cxx, has_fortran, has_shared_library;
    guint units;
    double build_seconds;
} TnSubject;

/* Builds the baseline. Fails unless GCC or Clang compiles it and it links something, or else the
 * workload runs a JVM. */
TnSubject *tn_subject_new(TnWorkload *workload, TnEvents *events, GError **error);
void tn_subject_free(TnSubject *subject);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnSubject, tn_subject_free)

/* What every candidate starts from: nothing, or -O2 if the project lacks a level. */
TnVariant *tn_subject_variant(const TnSubject *subject, const char *name);

TnFamilies tn_subject_families(const TnSubject *subject);

/* Undoes what the project does to debug information: stripping, splitting and mapping paths. */
void tn_subject_keep_debug_info(const TnSubject *subject, TnVariant *variant);

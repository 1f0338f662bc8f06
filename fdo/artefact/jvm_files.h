/* What a JVM's winner is made of: a file of options, and the archives that those name. */
#pragma once

#include "fdo/artefact/artefact.h"

/* A file that the JVM writes while the training runs with the options RECORD. Where DUMP has words,
 * the launcher then runs with those to make it. In both, @FILE@ stands for its path. All the
 * arguments must outlive the set. */
typedef struct {
    const char *name;
    const char *const *record, *const *dump;
} TnJvmArchive;

TnArtefact *tn_want_jvm_archive(TnArtefacts *set, TnJvmArchive archive);

/* jvm.options, with OPTIONS. It fails to be made if they would lower one of the JVM's limits. */
TnArtefact *tn_want_jvm_options(TnArtefacts *set, const TnWords *options);

/* A .gitignore for the archives, which suit one JDK and one path. */
TnArtefact *tn_want_jvm_ignore_file(TnArtefacts *set);

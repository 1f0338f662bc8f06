/* A tuning is a group of flags or settings that is tried as one. Each is a section of a file in
 * recipes/tuning, whose README.md gives the keys. */
#pragma once

#include "base/ini.h"
#include "fdo/candidate.h"
#include "fdo/subject/subject.h"
#include "fdo/subject/time_use.h"

enum {
    TN_MOST_TUNINGS = 64,
};

/* When the search tries it. */
typedef enum {
    TN_TUNING_STEP,    /* in its turn */
    TN_TUNING_TUNE,    /* as a part of the method `tune` */
    TN_TUNING_OPENING, /* in the first candidate */
    TN_TUNING_CONTROL, /* to show whether a small gain is only luck of placement */
} TnTuningUse;

/* Its strings belong to the list; one that the file does not give is NULL, or has no words. */
typedef struct {
    const char *name, *choice, *caveat, *include, *archive;
    TnTuningUse use;
    unsigned permission;
    char **flags, **optional_flags, **link_flags, **environment, **libraries;
    char **record, **dump, **needs;
    bool retrains, is_for_all_units;
    GRegex *time_in, *unless;
    double least_share;
} TnTuning;

typedef struct {
    TnTuning items[TN_MOST_TUNINGS];
    unsigned count;
    GPtrArray *files; /* private */
} TnTunings;

/* Those for the subject's compiler, or for its JVM, the likeliest first. */
TnTunings *tn_tunings_load(const TnSubject *subject, GError **error);
void tn_tunings_free(TnTunings *tunings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnTunings, tn_tunings_free)

/* Whether it is worth trying on the subject, and its tools know it. USE may be NULL. */
bool tn_tuning_suits(const TnTuning *tuning, const TnSubject *subject, const TnTimeUse *use,
                     bool has_lto);

/* Whether the profile calls for it, and only the want of one of its libraries stands in the way. */
bool tn_tuning_lacks_library(const TnTuning *tuning, const TnSubject *subject,
                             const TnTimeUse *use);

/* Adds it to a native subject's variant. HOT_UNITS, unless that is NULL, are the sources that are
 * worth compiling again. */
void tn_tuning_add(const TnTuning *tuning, const TnSubject *subject, const TnWords *hot_units,
                   TnVariant *variant);

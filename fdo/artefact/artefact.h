/* An artefact is something that candidates are built from, such as counts or a profile. It is made
 * when it is first needed, and kept for later runs under a digest of all that made it. */
#pragma once

#include "fdo/subject/subject.h"
#include "fdo/subject/training.h"

typedef struct TnArtefact TnArtefact;

/* The artefacts of one run. */
typedef struct {
    const TnSubject *subject;
    const TnTraining *training;
    char *folder;
    GPtrArray *all;      /* in the order in which they were first wanted */
    TnArtefact *samples; /* see samples.h; NULL for a JVM */
} TnArtefacts;

typedef struct {
    const char *name;
    unsigned trainings; /* what it costs, beyond its build */
    bool is_profile;
    /* Fills FOLDER, which is empty. BUILD is of its variant, or else the baseline. */
    bool (*make)(TnArtefact *artefact, const TnBuild *build, const char *folder, GError **error);
    /* Follows that, and finding it made too; so its build is always needed. It may be NULL. */
    bool (*load)(TnArtefact *artefact, const TnBuild *build, GError **error);
    /* A new line for the report, or NULL, from what is at its `path`. It may be NULL. */
    char *(*remark)(const char *path);
} TnArtefactKind;

struct TnArtefact {
    const TnArtefactKind *kind;
    const TnArtefacts *set;
    TnVariant *variant; /* of the build that it is made from, or NULL */
    GPtrArray *needs;   /* of TnArtefact, which must exist before that */
    char *folder;
    char *path; /* in that, of what flags name */
    void *data; /* the kind's own */
    GDestroyNotify free_data;

    bool is_done, is_reused;
    GError *failure; /* its own, and not that of one which it needs */
    bool stops_run;  /* that failure */
};

/* They are kept below STATE, from which those of any other training go; with RETRAIN, all. The
 * other arguments must outlive it. */
TnArtefacts *tn_artefacts_open(const char *state, const TnSubject *subject,
                               const TnTraining *training, bool retrain, GError **error);

/* The same artefacts, for wanting those of another toolchain's SUBJECT. SET must outlive it. */
TnArtefacts *tn_artefacts_share(const TnArtefacts *set, const TnSubject *subject);

void tn_artefacts_free(TnArtefacts *set);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnArtefacts, tn_artefacts_free)

typedef struct {
    const TnArtefactKind *kind;
    const char *file;         /* the name of its `path` */
    const TnVariant *variant; /* may be NULL */
    const GPtrArray *needs;   /* likewise */
    const char *key;          /* all else that decides its content; NULL for the variant's flags */
} TnArtefactRequest;

/* Nothing is made yet. Equal requests give one artefact, which belongs to the set. */
TnArtefact *tn_artefacts_want(TnArtefacts *set, const TnArtefactRequest *request);

/* Appends to PLAN those of NEEDS that it lacks, each after what it needs itself. */
void tn_artefacts_plan(GPtrArray *plan, const GPtrArray *needs);

/* What is left to do for such a plan. */
void tn_artefacts_cost(const GPtrArray *plan, unsigned *builds, unsigned *trainings);

/* Makes each, or sets its `failure`. Their builds run side by side. Fails only if the lab breaks,
 * or a failure stops the run. */
bool tn_artefacts_make(const TnArtefacts *set, const GPtrArray *plan, GError **error);

/* The one, among NEEDS and what those need, whose failure keeps them from being made; or NULL. */
const TnArtefact *tn_artefacts_find_failed(const GPtrArray *needs);

/* Its kind's line for the report, or NULL. */
char *tn_artefact_remark(const TnArtefact *artefact);

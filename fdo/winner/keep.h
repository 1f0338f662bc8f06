/* What a run leaves in the project's folder, and what an earlier one left. */
#pragma once

#include "fdo/lab/lab.h"

#include <jansson.h>

/* Sets *KEPT to the project's kept variant, with the snapshot's copies for inputs; or to NULL. */
bool tn_kept_load(const TnLab *lab, TnVariant **kept, GError **error);

/* Whether the lab builds with the toolchain and on the host that it was made for, or it was allowed
 * another toolchain. */
bool tn_kept_suits(const TnLab *lab, const TnVariant *kept);

/* Publishes WINNER, with SURVEY (freshness.h), which may be NULL, beside its recipe. *MOVED is as
 * for tn_lab_publish(). */
bool tn_keep_winner(TnLab *lab, const TnBuild *winner, json_t *survey, char **moved,
                    GError **error);

/* Publishes the project as it is, with no recipe. */
bool tn_keep_baseline(TnLab *lab, GError **error);

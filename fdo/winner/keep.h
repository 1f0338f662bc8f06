/* What a run leaves in the project's folder, and what an earlier one left. */
#pragma once

#include "fdo/lab/lab.h"

#include <jansson.h>

/* The kept variant of the project in FOLDER. It is an error if there is none. */
TnVariant *tn_kept_require(const char *folder, GError **error);

/* Sets *KEPT to the project's kept variant, with the snapshot's copies for inputs; or to NULL. */
bool tn_kept_load(const TnLab *lab, TnVariant **kept, GError **error);

/* Whether the lab builds with the toolchain and on the host that it was made for, or it was allowed
 * another toolchain. */
bool tn_kept_suits(const TnLab *lab, const TnVariant *kept);

/* Publishes WINNER, a build of VARIANT, with its launcher, its inventory and SURVEY (sources.h),
 * which may be NULL. *MOVED is as for tn_lab_publish(). */
bool tn_keep_winner(TnLab *lab, const TnBuild *winner, const TnVariant *variant, json_t *survey,
                    char **moved, GError **error);

/* Publishes the project as it is, with no recipe. */
bool tn_keep_baseline(TnLab *lab, GError **error);

/* Removes the recipe of the project in FOLDER, if it has one. */
bool tn_kept_forget(const char *folder, GError **error);

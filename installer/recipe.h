#pragma once

/* Recipes: NAME.ini says which versions of a toolchain exist, where each is, and what is in it.
 * docs/toolchains.md has the format. The first of these folders that has the file wins: those in
 * TUNAN_RECIPES, recipes/ in the user's configuration, recipes/ in the site's store, tunan's own.
 */

#include "installer/release.h"

/* One archive. */
typedef struct {
    char *version, *architecture;
    char *location; /* a file name in the recipe's folder on its mirror, or a whole URL */
    char *sha256;   /* NULL if the recipe does not know it */
} TnRecipeBuild;

/* Exactly one of `bundle`, `common->packages` and `builds` has anything in it. */
typedef struct {
    char *description;
    char *mirror, *folder; /* either may be NULL */
    char **bundle;         /* NAME[@VERSION] of each member, or NULL */
    TnRelease *common;     /* the name, and all else that its versions share */
    GPtrArray *builds;     /* of TnRecipeBuild, newest first */
} TnRecipe;

/* TN_ERROR_NOT_FOUND, with the nearest name, if there is none. */
TnRecipe *tn_recipe_load(const char *name, GError **error);
void tn_recipe_free(TnRecipe *recipe);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnRecipe, tn_recipe_free)

/* The name of every recipe, sorted. */
char **tn_recipe_names(void);

/* The build of the version `prefix` itself, else the newest that matches it, else NULL. A NULL
 * `architecture` is any. */
const TnRecipeBuild *tn_recipe_choose(const TnRecipe *recipe, const char *prefix,
                                      const char *architecture);

/* "aarch64: 5.2.0, 5.0.0; x86_64: 4.0.0". */
char *tn_recipe_describe_builds(const TnRecipe *recipe);

/* Its description, translated if it is one that tunan ships. */
const char *tn_recipe_summary(const TnRecipe *recipe);

/* Where a build is: on `mirror`, or with NULL where the recipe says. */
char *tn_recipe_url(const TnRecipe *recipe, const TnRecipeBuild *build, const char *mirror);

/* The URL of `location`, which is a URL as someone typed it, or a path from `folder` (NULL: the
 * current one). An escape that is there already is kept. */
char *tn_recipe_locate(const char *location, const char *folder, GError **error);

#pragma once

/* A variant: what tunan adds to a project's own compile and link commands. */

#include <glib.h>
#include <stdbool.h>

#include "base/events.h"
#include "base/words.h"

typedef enum {
    TN_FOR_GCC = 1 << 0,
    TN_FOR_CLANG = 1 << 1,
    TN_FOR_ALL = TN_FOR_GCC | TN_FOR_CLANG,
} TnFamilies;

typedef enum {
    TN_FLAGS_DEFAULT, /* compiles; before the project's flags, which therefore win */
    TN_FLAGS_COMPILE, /* compiles; after the project's flags */
    /* Has each source compiled a second time, with these too, for links alone: agent/shim/lto.h. */
    TN_FLAGS_INTERMEDIATE,
    TN_FLAGS_LINK, /* links; after the project's flags. A one-step command gets all four. */
    TN_FLAGS_KINDS,
} TnFlagKind;

typedef struct {
    GPtrArray *flags[TN_FLAGS_KINDS]; /* of char * */
    GPtrArray *fallbacks;             /* of GStrv, in the order they are tried */
} TnFamilyFlags;

/* The compiles of one source get these flags in place of their family's. */
typedef struct {
    char *source; /* absolute */
    TnFamilies family;
    TnFamilyFlags flags; /* it has none for links, and no fallbacks */
    bool is_held;        /* it must go without something that the others have */
} TnUnitFlags;

typedef struct {
    char *name; /* for messages only; NULL for the project as it is */
    TnFamilyFlags gcc, clang;
    GPtrArray *units;  /* of TnUnitFlags */
    GPtrArray *inputs; /* of char *: absolute paths */

    /* A shell command line run after each link, in the link's folder, with the output's absolute
     * path as $1, "program" or "shared" as $2, and the compiler's in TUNAN_LINKER. It changes that
     * file in place or renames another over it; a link that strips does so afterwards. If it fails,
     * so does the link. An input's path must stand in it as a word, bare or as g_shell_quote()
     * gives it. NULL for none. */
    char *post_link;

    /* Drops -s from links and makes `strip` leave files as they are. */
    bool keep_symbols;

    bool is_kept; /* it was read from a recipe, so what it makes gets marks (agent/shim/marks.h) */

    /* Its run side, which building ignores: NAME=VALUE strings. */
    GPtrArray *environment;
    char *allowed; /* the words of `tunan fdo --allow` that it needs; or NULL */

    /* What the tree was opened with, for a kept variant to be made the same way; NULL for the
     * project's own. Building ignores them. */
    char *toolchain;
    char *build_command;
    char *host; /* its name */
} TnVariant;

TnVariant *tn_variant_new(const char *name);
TnVariant *tn_variant_copy(const TnVariant *variant, const char *name);
void tn_variant_free(TnVariant *variant);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnVariant, tn_variant_free)

/* Appends flags, one argument each, for the units too. */
void tn_variant_add(TnVariant *variant, TnFamilies families, TnFlagKind kind,
                    ...) G_GNUC_NULL_TERMINATED;
void tn_variant_addv(TnVariant *variant, TnFamilies families, TnFlagKind kind,
                     const char *const *flags);

/* The flags of the source at `path`, under one family. A new unit starts with the family's. */
TnUnitFlags *tn_variant_unit(TnVariant *variant, TnFamilies family, const char *path);

/* Adds one more attempt for a compile or link that crashes the compiler: the same command with
 * these flags at its end. Attempts don't add up. */
void tn_variant_add_fallback(TnVariant *variant, TnFamilies families, ...) G_GNUC_NULL_TERMINATED;

/* Names a file or folder that the compiler or `post_link` reads, by its absolute path. Its
 * content, and not its path, is part of the identity of each command whose flags hold that path
 * (of every command, if none does), so a changed profile remakes what read it and a moved one
 * nothing. Such commands go past ccache and distcc, and get -Wno-error. */
void tn_variant_add_input(TnVariant *variant, const char *path);

/* Appends all that `other` adds. Its `post_link`, if it has one, replaces this one's. */
void tn_variant_merge(TnVariant *variant, const TnVariant *other);

bool tn_family_has_flags(const TnFamilyFlags *family);
bool tn_variant_has_flags(const TnVariant *variant);

/* Whether it leaves every command as it is. */
bool tn_variant_is_plain(const TnVariant *variant);

/* What goes between the items of a variable that holds a list, or NULL for any other. */
const char *tn_variable_separator(const char *name);

/* Its run side, with each variable once. A list is followed by what this process has in it; any
 * other variable that this process has is left out. */
TnWords *tn_variant_settings(const TnVariant *variant);

/* `text` with the path `from`, wherever it stands whole or as a folder, changed to `to`. */
char *tn_replace_path(const char *text, const char *from, const char *to);

/* A copy in which the input `from` is `to`: in `inputs`, the flags and `post_link`. */
TnVariant *tn_variant_move_input(const TnVariant *variant, const char *from, const char *to);

/* The kept variant is the one that a bare `tunan build` makes. It lives with copies of its inputs
 * in this folder of the project, which can be committed: paths inside the project are stored
 * relative to it. */
#define TN_KEPT_FOLDER "tunan-fdo"
#define TN_KEPT_FILE TN_KEPT_FOLDER "/variant.ini"
#define TN_LAUNCHER_FILE TN_KEPT_FOLDER "/launch"

/* Makes `variant`, of the project in `project`, the kept one in `folder`, which is that or a copy
 * of it. Both are absolute. Its identity stays the same, so a tree that holds it has nothing to
 * remake. */
bool tn_variant_save_kept(const TnVariant *variant, const char *project, const char *folder,
                          GError **error);

/* A copy with its inputs where that puts them. */
TnVariant *tn_variant_as_kept(const TnVariant *variant, const char *project);

/* What tn_variant_save_kept() would write in TN_KEPT_FILE. */
char *tn_variant_text(const TnVariant *variant, const char *project);

/* Sets `*variant` to the kept variant, or to NULL if there is none. Its `inputs` are the copies. */
bool tn_variant_load_kept(const char *folder, TnVariant **variant, GError **error);

/* Succeeds if there is none. Leaves alone any file in the folder that tunan did not put there. */
bool tn_variant_remove_kept(const char *folder, GError **error);

/* The text of a script in agent/recipe/. */
char *tn_read_recipe_script(const char *name, GError **error);

/* Earlier versions wrote the build command as it was given. */
void tn_variant_warn_of_secrets(const char *folder, TnEvents *events);

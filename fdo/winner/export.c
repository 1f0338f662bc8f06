#include "fdo/winner/export.h"

#include "base/file.h"
#include "base/process.h"
#include "fdo/winner/inventory.h"
#include "fdo/winner/keep.h"
#include "fdo/winner/launcher.h"

/* In a fragment, @C@, @C++@ and @FORTRAN@ stand for the winner's compilers, and @LAUNCH@ for the
 * launcher's path. The first has no conditionals, which Automake would take for its own. */
static const struct {
    const char *name, *use, *fragment;
} formats[] = {
    {"make", N_("Put this at the end of the top Makefile or Makefile.am."),
     "tunan_tops := $(if $(TUNAN_SHIM_SESSION),,./ $(addsuffix /,$(top_srcdir)) $(dir "
     "$(MAKEFILE_LIST)))\n"
     "tunan_fdo := $(abspath $(dir $(firstword $(wildcard $(tunan_tops:=tunan-fdo/launch)))))\n"
     "tunan_launch := $(if $(tunan_fdo),\"$(tunan_fdo)/launch\" )\n"
     "override CC := $(tunan_launch)$(CC)\n"
     "override CXX := $(tunan_launch)$(CXX)\n"
     "override FC := $(tunan_launch)$(FC)\n"
     "override AR := $(tunan_launch)$(AR)\n"
     "override EXTRA_DIST += $(if $(tunan_fdo),tunan-fdo)\n"
     "# Sub-makes and libtool find the launcher here, under the compilers' names.\n"
     "export PATH := $(if $(tunan_fdo),$(tunan_fdo)/bin:)$(PATH)\n"},
    {"cmake", N_("Put this in the top CMakeLists.txt, or include it there."),
     "set(tunan_launch \"${CMAKE_CURRENT_SOURCE_DIR}/tunan-fdo/launch\")\n"
     "if(EXISTS \"${tunan_launch}\")\n"
     "  set_property(GLOBAL PROPERTY RULE_LAUNCH_COMPILE \"\\\"${tunan_launch}\\\"\")\n"
     "  # This covers CMAKE_AR too.\n"
     "  set_property(GLOBAL PROPERTY RULE_LAUNCH_LINK \"\\\"${tunan_launch}\\\"\")\n"
     "endif()\n"},
    {"meson", N_("Save this as a file for `meson setup --native-file`."),
     "[constants]\n"
     "# From Meson 1.3, '@GLOBAL_SOURCE_ROOT@' / 'tunan-fdo/launch' serves in any checkout.\n"
     "launch = '@LAUNCH@'\n\n"
     "[binaries]\n"
     "c = [launch, '@C@']\n"
     "cpp = [launch, '@C++@']\n"
     "fortran = [launch, '@FORTRAN@']\n"
     "ar = [launch, 'ar']\n"},
    {"rpm", N_("Put this in the spec file's build section, before it configures the sources."),
     "export PATH=\"$PWD/tunan-fdo/bin:$PATH\" AR=\"$PWD/tunan-fdo/bin/ar\"\n"
     "export CC=\"$PWD/tunan-fdo/launch ${CC:-@C@}\"\n"
     "export CXX=\"$PWD/tunan-fdo/launch ${CXX:-@C++@}\"\n"
     "export FC=\"$PWD/tunan-fdo/launch ${FC:-@FORTRAN@}\"\n"},
    {"debian", N_("Put this in debian/rules."),
     "tunan_compiler = $(CURDIR)/tunan-fdo/launch $(if $(filter default,$(origin $1)),$2,$($1))\n"
     "export PATH := $(CURDIR)/tunan-fdo/bin:$(PATH)\n"
     "export CC := $(call tunan_compiler,CC,@C@)\n"
     "export CXX := $(call tunan_compiler,CXX,@C++@)\n"
     "export FC := $(call tunan_compiler,FC,@FORTRAN@)\n"
     "export AR := $(CURDIR)/tunan-fdo/bin/ar\n"},
};

static json_t *flags_json(const GPtrArray *flags)
{
    json_t *array = json_array();

    for (guint i = 0; i < flags->len; i++)
        json_array_append_new(array, tn_json_text(flags->pdata[i]));
    return array;
}

/* Adds to ADDED what the unit has beyond its family's flags, but for what is there from another. */
static void take_own_flags(GPtrArray *added, const GPtrArray *own, const GPtrArray *family)
{
    guint shared = 0;

    for (guint i = 0; i < own->len; i++) {
        if (shared < family->len && g_str_equal(own->pdata[i], family->pdata[shared])) {
            shared++;
            continue;
        }

        guint words = g_str_equal(own->pdata[i], "-mllvm") && i + 1 < own->len ? 2 : 1;
        if (!g_ptr_array_find_with_equal_func(added, own->pdata[i + words - 1], g_str_equal, NULL))
            for (guint j = 0; j < words; j++)
                g_ptr_array_add(added, own->pdata[i + j]);
        i += words - 1;
    }
}

/* Gives the family's compiles all that any source gets. */
static void flatten(const TnVariant *variant, TnFamilyFlags *family)
{
    g_autoptr(GPtrArray) added = g_ptr_array_new();

    g_ptr_array_extend(added, family->flags[TN_FLAGS_INTERMEDIATE], NULL, NULL);
    for (guint i = 0; i < variant->units->len; i++)
        for (int kind = TN_FLAGS_COMPILE; kind < TN_FLAGS_LINK; kind++)
            take_own_flags(added,
                           ((const TnUnitFlags *)variant->units->pdata[i])->flags.flags[kind],
                           family->flags[kind]);
    for (guint i = 0; i < added->len; i++)
        g_ptr_array_add(family->flags[TN_FLAGS_COMPILE], g_strdup(added->pdata[i]));
}

static void append_flags(GString *text, const char *title, const GPtrArray *flags,
                         const char *folder)
{
    for (guint i = 0; i < flags->len; i++) {
        g_autofree char *flag = tn_replace_path(flags->pdata[i], folder, ".");

        g_string_append_printf(text, "%s %s%s", i == 0 ? title : "", flag,
                               i + 1 == flags->len ? "\n" : "");
    }
}

static void append_advice(GString *text, const TnVariant *variant, const TnFamilyFlags *family,
                          const char *folder)
{
    g_autoptr(TnWords) settings = tn_variant_settings(variant);
    g_autofree char *run_side = tn_shell_join(tn_words_argv(settings));

    append_flags(text, _("# Compiles get, some of them for hot sources alone:"),
                 family->flags[TN_FLAGS_COMPILE], folder);
    append_flags(text, _("# Links get:"), family->flags[TN_FLAGS_LINK], folder);
    if (variant->toolchain != NULL)
        g_string_append_printf(text, _("# The compilers of %s must be first on PATH.\n"),
                               variant->toolchain);
    if (variant->post_link != NULL)
        g_string_append(
            text, _("# BOLT lays the linked files out again, so llvm-bolt must be installed.\n"));
    if (*run_side != '\0')
        g_string_append_printf(
            text, _("# Start the program through tunan-fdo/run, or after: export %s\n"), run_side);
    if (tn_variant_has_flags(variant))
        g_string_append(
            text, _("# `tunan fdo --verify FILE` says whether a built file is the winner.\n"));
}

static void append_fragment(GString *text, const char *fragment, const TnVariant *variant,
                            const json_t *inventory, const char *folder)
{
    g_autofree char *launcher = g_build_filename(folder, TN_LAUNCHER_FILE, NULL);
    g_autoptr(GRegex) special = g_regex_new("['\\\\]", G_REGEX_RAW, 0, NULL);
    g_autofree char *escaped = g_regex_replace(special, launcher, -1, 0, "\\\\\\0", 0, NULL);
    g_auto(GStrv) pieces = g_strsplit(fragment, "@", -1);

    for (guint i = 0; pieces[i] != NULL; i++) {
        g_autofree char *language = g_ascii_strdown(pieces[i], -1);
        const char *value = g_str_equal(language, "launch")
            ? escaped
            : tn_launcher_tool(variant, inventory, language);

        if (i % 2 == 1 && value == NULL)
            g_string_append_printf(text, "@%s@", pieces[i]);
        else
            g_string_append(text, i % 2 == 1 ? value : pieces[i]);
    }
}

/* variant.ini may be older than the launcher is, or have been edited. */
static bool update_scripts(const TnVariant *variant, const json_t *inventory, const char *folder,
                           TnEvents *events, GError **error)
{
    g_autoptr(TnWords) scripts = tn_launcher_scripts(variant, folder, inventory, error);
    bool has_changed = false;

    for (guint i = 0; scripts != NULL && i < scripts->len; i += 2) {
        const char *text = tn_words_argv(scripts)[i + 1];
        g_autofree char *path = g_build_filename(folder, tn_words_argv(scripts)[i], NULL);
        g_autofree char *parent = g_path_get_dirname(path);
        g_autofree char *old = tn_read_file(path, G_MAXINT, NULL, NULL);

        if (g_strcmp0(old, text) == 0 && g_file_test(path, G_FILE_TEST_IS_EXECUTABLE))
            continue;
        if (!tn_make_folders(parent, error) || !tn_write_file(path, text, strlen(text), error)
            || !tn_make_executable(path, error))
            return false;
        has_changed = true;
    }
    if (has_changed)
        tn_emit_note(events, "Wrote the scripts in %s/ anew: commit them.", TN_KEPT_FOLDER);
    return scripts != NULL;
}

bool tn_fdo_export(const char *folder, const char *format, TnEvents *events, GError **error)
{
    g_autoptr(json_t) inventory = NULL;
    g_autoptr(GString) text = g_string_new(NULL);
    size_t i = 0;

    while (i < G_N_ELEMENTS(formats) && g_ascii_strcasecmp(format, formats[i].name) != 0)
        i++;
    if (i == G_N_ELEMENTS(formats))
        return tn_fail_as(error, TN_ERROR_USAGE,
                          "--format takes make, cmake, meson, rpm or debian, not \"%s\"", format);

    g_autoptr(TnVariant) variant = tn_kept_require(folder, error);
    if (variant == NULL || !tn_inventory_load(folder, &inventory, error)
        || !update_scripts(variant, inventory, folder, events, error))
        return false;

    bool is_clang = !tn_family_has_flags(&variant->gcc) && tn_family_has_flags(&variant->clang);
    TnFamilyFlags *family = is_clang ? &variant->clang : &variant->gcc;
    flatten(variant, family);
    if (tn_variant_has_flags(variant))
        g_string_printf(text, _("# %s, for %s. %s\n"), variant->name, is_clang ? "Clang" : "GCC",
                        _(formats[i].use));
    append_advice(text, variant, family, folder);
    if (tn_variant_has_flags(variant))
        append_fragment(text, formats[i].fragment, variant, inventory, folder);
    tn_emit_result(events,
                   json_pack("{so ss so so so so so}", "kept", tn_json_text(variant->name),
                             "family", is_clang ? "clang" : "gcc", "default_flags",
                             flags_json(family->flags[TN_FLAGS_DEFAULT]), "compile_flags",
                             flags_json(family->flags[TN_FLAGS_COMPILE]), "link_flags",
                             flags_json(family->flags[TN_FLAGS_LINK]), "post_link",
                             tn_json_text(variant->post_link), "fragment", tn_json_text(text->str)),
                   text->str);
    return true;
}

#include "fdo/winner/export.h"

#include "base/file.h"
#include "base/process.h"
#include "build/variant.h"

typedef struct {
    const char *name;
    const char *use;     /* how to apply it */
    const char *top;     /* the project's folder, within double quotes of the shell */
    const char *setting; /* takes the variable, the flags before its old value, the variable
                          * again, and the flags after */
    const char *compile_variables[3];
    const char *link_variables[2];
    const char *quote;
} Dialect;

static const Dialect dialects[] = {
    {"make",
     "Include this at the end of the top Makefile.",
     "$(CURDIR)",
     "override %s := %s$(%s)%s\n",
     {"CFLAGS", "CXXFLAGS", "FFLAGS"},
     {"LDFLAGS"},
     "\""},
    {"cmake",
     "Include this in the top CMakeLists.txt, after project().",
     "${CMAKE_SOURCE_DIR}",
     "set(%s \"%s${%s}%s\")\n",
     {"CMAKE_C_FLAGS", "CMAKE_CXX_FLAGS", "CMAKE_Fortran_FLAGS"},
     {"CMAKE_EXE_LINKER_FLAGS", "CMAKE_SHARED_LINKER_FLAGS"},
     "\\\""},
    {"rpm",
     "Put this in the spec file's build section, before it configures the sources.",
     "$PWD",
     "export %s=\"%s${%s:-}%s\"\n",
     {"CFLAGS", "CXXFLAGS", "FFLAGS"},
     {"LDFLAGS"},
     ""},
};

/* Each flag follows SPACE_BEFORE and precedes SPACE_AFTER. */
static char *spell(const GPtrArray *flags, const Dialect *dialect, const char *folder,
                   const char *space_before, const char *space_after)
{
    GString *text = g_string_new(NULL);

    for (guint i = 0; i < flags->len; i++) {
        g_autofree char *flag = tn_replace_path(flags->pdata[i], folder, dialect->top);
        const char *quote = g_str_equal(flag, flags->pdata[i]) ? "" : dialect->quote;

        g_string_append_printf(text, "%s%s%s%s%s", space_before, quote, flag, quote, space_after);
    }
    return g_string_free(text, false);
}

static void append_settings(GString *text, const TnFamilyFlags *family, const Dialect *dialect,
                            const char *folder)
{
    g_autofree char *before = spell(family->flags[TN_FLAGS_DEFAULT], dialect, folder, "", " ");
    g_autofree char *after = spell(family->flags[TN_FLAGS_COMPILE], dialect, folder, " ", "");
    g_autofree char *link = spell(family->flags[TN_FLAGS_LINK], dialect, folder, " ", "");

    for (size_t i = 0; i < G_N_ELEMENTS(dialect->compile_variables); i++) {
        const char *variable = dialect->compile_variables[i];

        g_string_append_printf(text, dialect->setting, variable, before, variable, after);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(dialect->link_variables); i++) {
        const char *variable = dialect->link_variables[i];

        if (variable != NULL && *link != '\0')
            g_string_append_printf(text, dialect->setting, variable, "", variable, link);
    }
}

static json_t *flags_json(const GPtrArray *flags)
{
    json_t *array = json_array();

    for (guint i = 0; i < flags->len; i++)
        json_array_append_new(array, tn_json_text(flags->pdata[i]));
    return array;
}

static guint count_flags(const TnFamilyFlags *family)
{
    guint count = 0;

    for (int kind = 0; kind < TN_FLAGS_KINDS; kind++)
        count += family->flags[kind]->len;
    return count;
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

/* Another build system has one set of flags for all sources. What a unit adds either names its
 * functions or does cold code no harm, and so can go to all; what it goes without can't. */
static bool flatten(TnVariant *variant, TnFamilyFlags *family, const char *folder, GError **error)
{
    GPtrArray *compile = family->flags[TN_FLAGS_COMPILE];
    g_autoptr(GPtrArray) added = g_ptr_array_new();

    g_ptr_array_extend(added, family->flags[TN_FLAGS_INTERMEDIATE], NULL, NULL);
    for (guint i = 0; i < variant->units->len; i++) {
        const TnUnitFlags *unit = variant->units->pdata[i];

        if (unit->is_held)
            return tn_fail(error,
                           "%s needs flags of its own to round as the baseline does, which "
                           "can't be exported\n"
                           "Build with `tunan build`, or let rounding move with `tunan fdo "
                           "--tolerance FRACTION`.",
                           tn_path_within(folder, unit->source));
        for (int kind = TN_FLAGS_COMPILE; kind < TN_FLAGS_LINK; kind++)
            take_own_flags(added, unit->flags.flags[kind], family->flags[kind]);
    }
    for (guint i = 0; i < added->len; i++)
        g_ptr_array_add(compile, g_strdup(added->pdata[i]));
    /* A static library may be installed, and then needs machine code for other linkers. */
    if (family == &variant->gcc && family->flags[TN_FLAGS_INTERMEDIATE]->len > 0)
        g_ptr_array_add(compile, g_strdup("-ffat-lto-objects"));
    return true;
}

static void emit_variant(const TnVariant *variant, const TnFamilyFlags *family,
                         const Dialect *dialect, const char *folder, TnEvents *events)
{
    bool is_clang = family == &variant->clang;
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(TnWords) settings = tn_variant_settings(variant);
    g_autofree char *run_side = tn_shell_join(tn_words_argv(settings));

    if (count_flags(family) > 0) {
        g_string_printf(text, "# %s, for %s. %s\n", variant->name, is_clang ? "Clang" : "GCC",
                        dialect->use);
        append_settings(text, family, dialect, folder);
    }
    if (strstr(variant->allowed ?: "", "compiler") != NULL)
        g_string_append_printf(text, "# Build it with %s.\n", variant->toolchain);
    if (*run_side != '\0')
        g_string_append_printf(text, "# Run it after: export %s\n", run_side);
    if (variant->post_link != NULL)
        g_string_append_printf(
            text, "# Then run this shell line for each linked file, as its $1:\n# %s\n",
            variant->post_link);
    tn_emit_result(events,
                   json_pack("{so ss so so so so}", "kept", tn_json_text(variant->name), "family",
                             is_clang ? "clang" : "gcc", "default_flags",
                             flags_json(family->flags[TN_FLAGS_DEFAULT]), "compile_flags",
                             flags_json(family->flags[TN_FLAGS_COMPILE]), "link_flags",
                             flags_json(family->flags[TN_FLAGS_LINK]), "post_link",
                             tn_json_text(variant->post_link)),
                   text->str);
}

bool tn_fdo_export(const char *folder, const char *format, TnEvents *events, GError **error)
{
    g_autoptr(TnVariant) variant = NULL;
    size_t i = 0;

    while (i < G_N_ELEMENTS(dialects) && g_ascii_strcasecmp(format, dialects[i].name) != 0)
        i++;
    if (i == G_N_ELEMENTS(dialects))
        return tn_fail_as(error, TN_ERROR_USAGE, "--format takes make, cmake or rpm, not \"%s\"",
                          format);
    if (!tn_variant_load_kept(folder, &variant, error))
        return false;
    if (variant == NULL)
        return tn_fail(error, "%s keeps no winner\nRun `tunan fdo --train CMD` there first.",
                       folder);

    TnFamilyFlags *family =
        count_flags(&variant->clang) > count_flags(&variant->gcc) ? &variant->clang : &variant->gcc;
    if (!flatten(variant, family, folder, error))
        return false;
    emit_variant(variant, family, &dialects[i], folder, events);
    return true;
}

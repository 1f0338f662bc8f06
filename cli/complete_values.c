#include "cli/complete_values.h"

#include "base/file.h"
#include "base/home.h"
#include "db/hosts.h"
#include "db/runs.h"
#include "installer/recipe.h"
#include "installer/system.h"

#include <string.h>

enum {
    RECENT_RUNS = 20,
};

void tn_offer(TnOffers *offers, const char *value, const char *meaning)
{
    if (meaning == NULL)
        meaning = "";
    if (g_str_has_prefix(value, offers->word + offers->settled) && strpbrk(value, "\t\n") == NULL)
        g_string_append_printf(offers->lines, "%.*s%s\t%.*s\n", (int)offers->settled, offers->word,
                               value, (int)strcspn(meaning, "\n"), meaning);
}

static void offer_each(TnOffers *offers, char **values)
{
    for (; *values != NULL; values++)
        tn_offer(offers, *values, NULL);
}

/* A name alone, until the `@` is typed. */
static void offer_version(TnOffers *offers, const char *name, const char *version, bool is_first)
{
    g_autofree char *spec = g_strconcat(name, "@", version, NULL);

    if (strchr(offers->word, '@') != NULL)
        tn_offer(offers, spec, NULL);
    else if (is_first)
        tn_offer(offers, name, NULL);
}

static void offer_installed(TnOffers *offers)
{
    g_autoptr(GPtrArray) installed = tn_store_list(NULL);
    const char *previous = "";

    for (guint i = 0; i < installed->len; i++) {
        const TnRelease *release = ((TnInstalled *)installed->pdata[i])->release;

        offer_version(offers, release->name, release->version,
                      !g_str_equal(previous, release->name));
        previous = release->name;
    }
}

static void offer_toolchains(TnOffers *offers)
{
    if (strchr(offers->word, '/') != NULL) {
        offers->kind = "files";
        return;
    }

    g_autoptr(GPtrArray) system = tn_system_list();
    offer_installed(offers);
    for (guint i = 0; i < system->len; i++)
        tn_offer(offers, ((TnToolchain *)system->pdata[i])->name, NULL);
}

static void offer_recipes(TnOffers *offers)
{
    g_auto(GStrv) names = tn_recipe_names();

    for (char **name = names; *name != NULL; name++) {
        g_autoptr(TnRecipe) recipe = tn_recipe_load(*name, NULL);

        if (recipe == NULL)
            continue;
        tn_offer(offers, *name, recipe->description);
        for (guint i = 0; i < recipe->builds->len; i++)
            offer_version(offers, *name, ((TnRecipeBuild *)recipe->builds->pdata[i])->version,
                          false);
    }
}

static TnDatabase *existing_database(void)
{
    g_autofree char *path = tn_home_path(TN_HOME_DATA, "tunan.db");

    return g_file_test(path, G_FILE_TEST_EXISTS) ? tn_database_open(path, NULL) : NULL;
}

static void offer_hosts(TnOffers *offers)
{
    g_autoptr(TnDatabase) database = existing_database();
    g_autoptr(GPtrArray) hosts = database != NULL ? tn_hosts_list(database, NULL) : NULL;

    for (guint i = 0; hosts != NULL && i < hosts->len; i++) {
        const TnHost *host = hosts->pdata[i];

        tn_offer(offers, host->name, host->destination);
    }
}

static void offer_runs(TnOffers *offers)
{
    g_autoptr(TnDatabase) database = existing_database();
    g_autoptr(json_t) runs = database != NULL ? tn_runs_list(database, RECENT_RUNS, NULL) : NULL;
    const json_t *run;
    size_t i;

    json_array_foreach(runs, i, run) {
        g_autofree char *number = json_dumps(json_object_get(run, "run"), JSON_ENCODE_ANY);

        tn_offer(offers, number, json_string_value(json_object_get(run, "command_line")));
    }
}

static void offer_sections(TnOffers *offers, const char *const *kinds)
{
    g_autoptr(TnProject) project = tn_project_load(offers->folder, NULL);

    for (; project != NULL && *kinds != NULL; kinds++) {
        g_auto(GStrv) names = tn_project_names(project, *kinds);

        offer_each(offers, names);
    }
}

static void offer_presets(TnOffers *offers)
{
    offer_sections(offers, (const char *const[]){"preset", NULL});
}

static void offer_targets(TnOffers *offers)
{
    offer_sections(offers, (const char *const[]){"program", "library", "jar", "command", NULL});
    if (offers->lines->len == 0)
        offers->kind = "files";
}

static void offer_dpu_profiles(TnOffers *offers)
{
    g_autofree char *own = tn_home_path(TN_HOME_CONFIG, "dpu");
    g_autofree char *shipped = tn_share_path("dpu");

    for (const char *const *folder = (const char *const[]){own, shipped, NULL}; *folder; folder++) {
        g_autoptr(GPtrArray) files = tn_list_folder(*folder, NULL);

        for (guint i = 0; files != NULL && i < files->len; i++) {
            char *file = files->pdata[i];

            if (g_str_has_suffix(file, ".ini")) {
                *strrchr(file, '.') = '\0';
                tn_offer(offers, file, NULL);
            }
        }
    }
    if (offers->lines->len == 0)
        offers->kind = "files";
}

/* The word that is being typed follows the last comma. */
static void settle_list(TnOffers *offers)
{
    const char *comma = strrchr(offers->word, ',');

    if (comma != NULL)
        offers->settled = (size_t)(comma + 1 - offers->word);
}

/* The first row that fits decides. */
static const struct {
    const char *command; /* a pattern */
    const char *option;  /* "" for the arguments */
    void (*find)(TnOffers *offers);
    const char *choices;
} values[] = {
    {"install", "", offer_recipes},
    {"use", "", offer_toolchains},
    {"env", "", offer_toolchains},
    {"exec", "", offer_toolchains},
    {"remove", "", offer_installed},
    {"verify", "", offer_installed},
    {"host add", ""},
    {"host *", "", offer_hosts},
    {"build", "", offer_targets},
    {"history", "", offer_runs},
    {"*", "host", offer_hosts},
    {"*", "toolchain", offer_toolchains},
    {"*", "preset", offer_presets, "debug release profile asan ubsan tsan"},
    {"*", "sampler", NULL, "auto hardware software ip"},
    {"install", "arch", NULL, "aarch64 x86_64"},
    {"env", "format", NULL, "sh fish lmod modulefile"},
    {"init", "tee", NULL, "java python"},
    {"fdo", "try", settle_list, "autofdo pgo gcda lto tune bolt"},
    {"fdo", "allow", settle_list, "compiler allocator environment binding cpu layout all"},
    {"fdo", "timing", NULL, "auto whole"},
    {"compare", "timing", NULL, "auto whole"},
    {"fdo", "build-on", offer_hosts},
    {"fdo", "format", NULL, "make cmake meson rpm debian"},
    {"profile record", "setting", NULL, "training production profile"},
    {"profile show", "by", NULL, "function line library thread rank all"},
    {"profile convert", "format", NULL, "gcc llvm bolt perf"},
    {"debug", "debugger", NULL, "gdb lldb cuda-gdb jdb pdb"},
    {"debug", "dpu", offer_dpu_profiles},
};

/* By what --help calls the value. */
static const char *kind_of(const char *placeholder)
{
    if (g_regex_match_simple("^(FILE|ELF|PATH)\\b", placeholder, 0, 0))
        return "files";
    if (g_regex_match_simple("^(CMD|LAUNCHER)$", placeholder, 0, 0))
        return "programs";
    return g_str_equal(placeholder, "DIR") ? "folders" : "words";
}

void tn_offer_values(TnOffers *offers, const TnCommand *command, const GOptionEntry *option)
{
    for (size_t i = 0; i < G_N_ELEMENTS(values); i++) {
        if (!g_pattern_match_simple(values[i].command, command->name)
            || !g_str_equal(values[i].option, option != NULL ? option->long_name : ""))
            continue;

        g_auto(GStrv) choices = g_strsplit(values[i].choices ?: "", " ", 0);
        if (values[i].find != NULL)
            values[i].find(offers);
        offer_each(offers, choices);
        return;
    }
    offers->kind = option != NULL ? kind_of(option->arg_description ?: "") : "files";
}

#include "cli/complete_values.h"

#include "base/file.h"
#include "base/home.h"
#include "base/project.h"
#include "db/hosts.h"
#include "db/open.h"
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
        tn_offer(offers, *name, tn_recipe_summary(recipe));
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

void tn_offer_values(TnOffers *offers, TnCompletionSource source, const char *words)
{
    static const struct {
        const char *kind;
        void (*find)(TnOffers *offers);
    } sources[] = {
        [TN_COMPLETE_NOTHING] = {"words"},
        [TN_COMPLETE_FILES] = {"files"},
        [TN_COMPLETE_FOLDERS] = {"folders"},
        [TN_COMPLETE_PROGRAMS] = {"programs"},
        [TN_COMPLETE_LIST] = {"words", settle_list},
        [TN_COMPLETE_RECIPES] = {"words", offer_recipes},
        [TN_COMPLETE_INSTALLED] = {"words", offer_installed},
        [TN_COMPLETE_TOOLCHAINS] = {"words", offer_toolchains},
        [TN_COMPLETE_HOSTS] = {"words", offer_hosts},
        [TN_COMPLETE_RUNS] = {"words", offer_runs},
        [TN_COMPLETE_PRESETS] = {"words", offer_presets},
        [TN_COMPLETE_TARGETS] = {"words", offer_targets},
        [TN_COMPLETE_DPU_PROFILES] = {"words", offer_dpu_profiles},
    };
    g_auto(GStrv) values = g_strsplit(words ?: "", " ", 0);

    offers->kind = sources[source].kind;
    if (sources[source].find != NULL)
        sources[source].find(offers);
    offer_each(offers, values);
}

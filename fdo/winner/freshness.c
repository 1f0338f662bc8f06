#include "fdo/winner/freshness.h"

#include "base/file.h"
#include "fdo/winner/sources.h"

#include <math.h>

void tn_freshness_clear(TnFreshness *freshness)
{
    g_clear_pointer(&freshness->changed, g_array_unref);
    g_clear_pointer(&freshness->plain_units, g_array_unref);
}

static bool has_flag(const TnVariant *variant, const char *pattern)
{
    const GPtrArray *lists[] = {variant->gcc.flags[TN_FLAGS_COMPILE],
                                variant->clang.flags[TN_FLAGS_COMPILE]};

    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        for (guint j = 0; j < lists[i]->len; j++)
            if (g_regex_match_simple(pattern, lists[i]->pdata[j], G_REGEX_RAW | G_REGEX_ANCHORED,
                                     0))
                return true;
    return false;
}

bool tn_variant_has_profile(const TnVariant *variant)
{
    return has_flag(variant, "-f(profile-(sample-)?use|auto-profile)=");
}

static bool is_misfit(const GPtrArray *inspections, const char *name)
{
    for (guint i = 0; name != NULL && i < inspections->len; i++)
        if (tn_inspection_has_misfit(inspections->pdata[i], name))
            return true;
    return false;
}

static bool was_compiled_since(const GPtrArray *inspections, const char *folder, const char *file)
{
    g_autofree char *path = g_build_filename(folder, file, NULL);

    for (guint i = 0; g_file_test(path, G_FILE_TEST_EXISTS) && i < inspections->len; i++)
        if (tn_file_is_newer(((const TnInspection *)inspections->pdata[i])->path, path))
            return true;
    return false;
}

/* NAN if nothing was sampled. */
static double weigh_functions(const GArray *functions, const GPtrArray *inspections,
                              TnWords *changed)
{
    double all = 0, lost = 0;

    for (guint i = 0; i < functions->len; i++) {
        const TnSampledFunction *function = &g_array_index(functions, TnSampledFunction, i);
        bool is_refused = is_misfit(inspections, function->symbol);
        bool is_edited = !function->is_unchanged;

        all += function->samples;
        lost += is_refused ? function->total : is_edited ? function->samples : 0;
        if (is_refused || (is_edited && function->samples > 0))
            tn_words_add(changed, function->name, NULL);
    }
    return all > 0 ? lost / all : NAN;
}

static bool has_unit(const TnWords *sources, const char *name)
{
    for (const char *const *source = tn_words_argv(sources); *source != NULL; source++) {
        g_autofree char *own = g_path_get_basename(*source);

        if (g_str_equal(own, name))
            return true;
    }
    return false;
}

static double weigh_units(json_t *units, const GPtrArray *inspections, TnFreshness *freshness)
{
    const char *name = NULL;
    json_t *samples = NULL;
    double all = 0, lost = 0;

    json_object_foreach(units, name, samples) {
        g_autofree char *whole = g_strconcat("*", name, NULL);
        bool lacks_counts = is_misfit(inspections, whole);

        all += json_number_value(samples);
        lost +=
            lacks_counts || has_unit(freshness->plain_units, name) ? json_number_value(samples) : 0;
        if (lacks_counts)
            tn_words_printf(freshness->changed, _("all of %s"), name);
    }
    return all > 0 ? lost / all : 0;
}

/* Returns the share of them. */
static double list_plain_units(const GPtrArray *inspections, TnWords *sources)
{
    double all = 0, plain = 0;

    for (guint i = 0; i < inspections->len; i++) {
        const TnInspection *inspection = inspections->pdata[i];

        all += inspection->units;
        plain += inspection->plain_units->len;
        for (guint j = 0; j < inspection->plain_units->len; j++)
            if (!g_strv_contains(tn_words_argv(sources), inspection->plain_units->pdata[j]))
                tn_words_add(sources, inspection->plain_units->pdata[j], NULL);
    }
    return all > 0 ? plain / all : 0;
}

bool tn_freshness_weigh(const TnVariant *kept, const char *folder, const GPtrArray *inspections,
                        bool heeds_edits, TnFreshness *freshness, GError **error)
{
    bool is_checked = kept != NULL && has_flag(kept, "-fprofile-use=");
    g_auto(TnSampledSources) sources = {0};

    *freshness = (TnFreshness){-1, tn_words_new(NULL), tn_words_new(NULL), inspections->len > 0};
    if (!tn_sources_load(folder, &sources, error))
        return false;
    for (guint i = 0; i < sources.functions->len; i++) {
        TnSampledFunction *function = &g_array_index(sources.functions, TnSampledFunction, i);

        function->is_unchanged |=
            !heeds_edits || (is_checked && was_compiled_since(inspections, folder, function->file));
    }

    double plain = list_plain_units(inspections, freshness->plain_units);
    double lost = weigh_functions(sources.functions, inspections, freshness->changed)
        + weigh_units(json_object_get(sources.list, "units"), inspections, freshness);
    if (!isnan(lost) || plain > 0)
        freshness->match = MAX(0, 1 - (isnan(lost) || plain == 1 ? plain : lost));
    return true;
}

char *tn_list_some(const TnWords *names)
{
    enum {
        MOST = 3
    };
    GString *text = g_string_new(NULL);

    for (guint i = 0; i < MIN(names->len, MOST); i++)
        g_string_append_printf(text, "%s%s", i > 0 ? ", " : "", tn_words_argv(names)[i]);
    if (names->len > MOST)
        g_string_append_printf(text, _(" and %u more"), names->len - MOST);
    return g_string_free(text, false);
}

char *tn_freshness_describe(const TnFreshness *freshness)
{
    g_autofree char *changed = tn_list_some(freshness->changed);
    GString *text = g_string_new(NULL);

    if (freshness->match < 0)
        g_string_append(text, _("It was not sampled, so how well its profile matches is unknown"));
    else
        g_string_printf(text,
                        freshness->is_built ? _("%.0f%% of the profile matches the last build")
                                            : _("%.0f%% of the profile still matches the sources"),
                        floor(100 * freshness->match));
    if (*changed != '\0')
        g_string_append_printf(text, _("; changed: %s"), changed);
    g_string_append(text, _("."));
    if (freshness->match >= 0 && freshness->match < TN_USUAL_LEAST_MATCH && *changed != '\0')
        g_string_append(text, _("\nIt is time to train again: run `tunan fdo --refresh`."));
    return g_string_free(text, false);
}

#include "fdo/subject/time_use.h"

#include "base/file.h"
#include "binary/symbolize.h"
#include "fdo/profile/hot.h"

enum {
    MOST_FUNCTIONS = 2000,
};

static const double share_of_hot_units = 0.99, least_share_to_name = 0.05;

typedef struct {
    const char *name; /* interned */
    double share;
} TimeShare;

typedef struct {
    const TnEvidence *evidence;
    GMutex lock;
    GArray *units; /* of TimeShare, with samples for shares */
} UnitTimeSurvey;

static void add_share(GArray *places, const char *name, double share)
{
    const TimeShare place = {g_intern_string(name), share};

    for (guint i = 0; i < places->len; i++)
        if (g_array_index(places, TimeShare, i).name == place.name) {
            g_array_index(places, TimeShare, i).share += share;
            return;
        }
    g_array_append_val(places, place);
}

static int larger_first(const void *left, const void *right)
{
    const TimeShare *a = left, *b = right;

    return a->share != b->share ? (a->share < b->share ? 1 : -1) : strcmp(a->name, b->name);
}

static void visit_function(const TnSourceFunction *function, void *data)
{
    UnitTimeSurvey *survey = data;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&survey->lock);

    for (guint i = 0; function->unit != NULL && i < function->parts->len; i++) {
        const TnAddressRange *part = &g_array_index(function->parts, TnAddressRange, i);

        add_share(survey->units, tn_source_path(function, function->unit),
                  (double)tn_evidence_samples_in(survey->evidence, part->start, part->end));
    }
}

/* Returns the project's samples, and adds its entries to OWN. */
static double survey_project(const TnSamples *samples, const char *const *binaries, GArray *units,
                             GPtrArray *own)
{
    UnitTimeSurvey survey = {.units = units};
    double sum = 0;

    g_mutex_init(&survey.lock);
    for (; *binaries != NULL; binaries++) {
        g_autoptr(TnEvidence) evidence = tn_evidence_open(samples, *binaries, NULL, NULL);

        if (evidence == NULL || g_ptr_array_find(own, evidence->sampled, NULL))
            continue;

        g_autoptr(GArray) addresses = tn_evidence_addresses(evidence);
        g_ptr_array_add(own, (void *)evidence->sampled);
        sum += (double)tn_evidence_samples_in(evidence, 0, UINT64_MAX);
        survey.evidence = evidence;
        tn_evidence_symbolize(evidence, addresses, visit_function, &survey, NULL);
    }
    g_mutex_clear(&survey.lock);
    return sum;
}

static TnHotList *survey_others(const TnSamples *samples, GPtrArray *own)
{
    TnHotList *list = tn_hot_list_new();

    for (guint i = 0; i < samples->binaries->len; i++) {
        const TnSampledBinary *binary = samples->binaries->pdata[i];
        g_autofree char *name = g_path_get_basename(binary->path);

        if (g_ptr_array_find(own, binary, NULL))
            continue;

        g_autoptr(TnEvidence) evidence = tn_evidence_open(samples, binary->path, NULL, NULL);
        if (evidence != NULL)
            tn_hot_list_add(list, name, evidence);
        else
            tn_hot_list_add_unknown(list, name, binary->ips.total);
    }
    return list;
}

static void choose_hot_units(TnTimeUse *use, GArray *units, double samples, const char *compiled_in,
                             const char *project)
{
    double sum = 0;

    g_array_sort(units, larger_first);
    for (guint i = 0; i < units->len && sum < share_of_hot_units * samples; i++) {
        const TimeShare *unit = &g_array_index(units, TimeShare, i);
        g_autofree char *path =
            g_canonicalize_filename(tn_path_within(compiled_in, unit->name), project);

        tn_words_add(use->hot_units, path, NULL);
        sum += unit->share;
    }
    tn_words_sort(use->hot_units);
}

TnTimeUse *tn_time_use_new(const TnSamples *samples, const char *const *binaries,
                           const char *compiled_in, const char *project, double kernel)
{
    g_autoptr(GArray) units = g_array_new(false, false, sizeof(TimeShare));
    g_autoptr(GPtrArray) own_binaries = g_ptr_array_new();
    double own = survey_project(samples, binaries, units, own_binaries);
    g_autoptr(TnHotList) others = survey_others(samples, own_binaries);
    g_autoptr(GArray) functions = tn_hot_list_top(others, MOST_FUNCTIONS);
    double each = (1 - kernel) / MAX(own + (double)tn_hot_list_total(others), 1);
    TnTimeUse *use = g_new(TnTimeUse, 1);

    *use =
        (TnTimeUse){g_array_new(false, false, sizeof(TimeShare)), own * each, tn_words_new(NULL)};
    add_share(use->places, "kernel", kernel);
    for (guint i = 0; i < functions->len; i++) {
        const TnHotFunction *function = &g_array_index(functions, TnHotFunction, i);
        g_autofree char *name = g_strconcat(function->binary, ":", function->symbol, NULL);

        add_share(use->places, name, each * (double)function->samples);
    }
    choose_hot_units(use, units, own, compiled_in, project);
    return use;
}

void tn_time_use_free(TnTimeUse *use)
{
    g_array_unref(use->places);
    g_array_unref(use->hot_units);
    g_free(use);
}

void tn_time_use_add_hot_units(TnTimeUse *use, const TnTimeUse *other)
{
    for (const char *const *unit = tn_words_argv(other->hot_units); *unit != NULL; unit++)
        if (!g_strv_contains(tn_words_argv(use->hot_units), *unit))
            tn_words_add(use->hot_units, *unit, NULL);
    tn_words_sort(use->hot_units);
}

double tn_time_use_share(const TnTimeUse *use, const GRegex *pattern)
{
    double share = 0;

    for (guint i = 0; i < use->places->len; i++)
        if (g_regex_match(pattern, g_array_index(use->places, TimeShare, i).name, 0, NULL))
            share += g_array_index(use->places, TimeShare, i).share;
    return share;
}

static GArray *by_library(const TnTimeUse *use)
{
    GArray *libraries = g_array_new(false, false, sizeof(TimeShare));

    for (guint i = 0; i < use->places->len; i++) {
        const TimeShare *place = &g_array_index(use->places, TimeShare, i);
        g_autofree char *library = g_strndup(place->name, strcspn(place->name, ":"));

        add_share(libraries, library, place->share);
    }
    g_array_sort(libraries, larger_first);
    return libraries;
}

char *tn_time_use_advise(const TnTimeUse *use)
{
    g_autoptr(GArray) libraries = by_library(use);
    g_autoptr(GRegex) allocator =
        g_regex_new("^lib(c|stdc\\+\\+)[.-].*:.*(alloc|free|_Znw|_Zdl)", 0, 0, NULL);
    const TimeShare *largest = &g_array_index(libraries, TimeShare, 0);

    if (tn_time_use_share(use, allocator) >= largest->share / 2)
        return g_strdup(
            _("Much of that is in malloc, and --allow allocator lets a winner use another."));
    if (g_regex_match_simple("^(kernel$|ld-|lib(c|m|stdc\\+\\+|[gi]?omp5?)[.-]|libmpi)",
                             largest->name, 0, 0))
        return g_strdup(_(
            "`tunan profile record --wall` and `show --callers` find the lines that lead there."));
    return g_strdup_printf(
        _("To optimise %s too, build it from its sources as part of this project."), largest->name);
}

char *tn_time_use_describe(const TnTimeUse *use)
{
    g_autoptr(GArray) libraries = by_library(use);
    GString *text = g_string_new(NULL);

    for (guint i = 0; i < libraries->len; i++) {
        const TimeShare *library = &g_array_index(libraries, TimeShare, i);

        if (i > 0 && library->share < least_share_to_name)
            continue;
        g_string_append(text, i > 0 ? ", " : "");
        if (g_str_equal(library->name, "kernel"))
            g_string_append_printf(text, _("%.0f%% in the kernel"), 100 * library->share);
        else
            g_string_append_printf(text, _("%.0f%% in %s"), 100 * library->share, library->name);
    }
    return g_string_free(text, false);
}

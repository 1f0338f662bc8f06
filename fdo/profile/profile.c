#include "fdo/profile/profile.h"

#include "binary/symbolize.h"
#include "binary/symbols.h"
#include "fdo/profile/annotate.h"

#include <string.h>

/* Shares of weight: among namesakes, for one to be kept; and of the whole, for a warning. */
#define DOMINANT_SHARE 0.9
#define NOTABLE_SHARE 0.01

struct TnProfile {
    GMutex lock;
    GHashTable *functions; /* a set of TnFunctionProfile */
    GHashTable *units;     /* by the number in their static functions' unique names */
    uint64_t weight;
    TnHotList *hot;
};

static guint hash_function(const void *key)
{
    const TnFunctionProfile *function = key;

    return g_direct_hash(function->body->name) ^ function->line;
}

static gboolean same_function(const void *left, const void *right)
{
    const TnFunctionProfile *a = left, *b = right;

    return a->body->name == b->body->name && a->file == b->file && a->line == b->line;
}

static void free_function(void *function)
{
    tn_body_free(((TnFunctionProfile *)function)->body);
    g_free(function);
}

static TnProfile *new_profile(void)
{
    TnProfile *profile = g_new0(TnProfile, 1);

    g_mutex_init(&profile->lock);
    profile->functions = g_hash_table_new_full(hash_function, same_function, free_function, NULL);
    profile->units = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    profile->hot = tn_hot_list_new();
    return profile;
}

void tn_profile_free(TnProfile *profile)
{
    if (profile == NULL)
        return;
    tn_hot_list_free(profile->hot);
    g_hash_table_unref(profile->functions);
    g_hash_table_unref(profile->units);
    g_mutex_clear(&profile->lock);
    g_free(profile);
}

void tn_profile_add(TnProfile *profile, const TnFunctionProfile *function)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&profile->lock);
    TnFunctionProfile *sum = g_hash_table_lookup(profile->functions, function);

    if (sum == NULL) {
        sum = g_new(TnFunctionProfile, 1);
        *sum = (TnFunctionProfile){tn_body_new(function->body->name), 0, function->file,
                                   function->line};
        g_hash_table_add(profile->functions, sum);
    }
    tn_body_add(sum->body, function->body);
    sum->entries = tn_count_sum(sum->entries, function->entries);
    profile->weight = tn_count_sum(profile->weight, function->body->weight);
}

TnProfile *tn_profile_new_control(void)
{
    TnProfile *profile = new_profile();
    g_autoptr(TnBody) body = tn_body_new(g_intern_string("tunan_control_function"));

    body->weight = tn_body_line(body, (TnPosition){.offset = 1})->count = 1000;
    tn_profile_add(profile, &(TnFunctionProfile){.body = body, .entries = body->weight});
    return profile;
}

typedef struct {
    TnProfile *profile;
    const TnEvidence *evidence;
} ProfileBuilder;

static void note_unit(TnProfile *profile, const TnSourceFunction *function)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&profile->lock);

    for (guint i = 0; function->unit != NULL && i < function->frames->len; i++) {
        const char *suffix =
            strstr(g_array_index(function->frames, TnInlineFrame, i).name, TN_UNIQUE_SUFFIX);

        if (suffix != NULL) {
            g_hash_table_insert(profile->units, g_strdup(suffix + strlen(TN_UNIQUE_SUFFIX)),
                                (void *)tn_source_path(function, function->unit));
            return;
        }
    }
}

GHashTable *tn_profile_units(const TnProfile *profile)
{
    return profile->units;
}

static void add_function(const TnSourceFunction *function, void *data)
{
    const ProfileBuilder *builder = data;
    const TnEvidence *evidence = builder->evidence;
    g_autoptr(TnFlow) flow = tn_flow_new(evidence, function->parts);
    g_autoptr(TnBody) body = tn_annotate(function, flow, evidence);
    TnFunctionProfile counted = {
        .body = body,
        .entries = flow->entries,
        .file = tn_source_path(function, function->file),
        .line = g_array_index(function->frames, TnInlineFrame, 0).declaration_line,
    };

    if (tn_body_highest_count(body) > 0) {
        tn_profile_add(builder->profile, &counted);
        note_unit(builder->profile, function);
    }
}

static bool add_binary(TnProfile *profile, const TnEvidence *evidence, GError **error)
{
    g_autoptr(GArray) addresses = tn_evidence_addresses(evidence);
    ProfileBuilder builder = {profile, evidence};

    return tn_evidence_symbolize(evidence, addresses, add_function, &builder, error);
}

static void free_error(void *error)
{
    g_error_free(error);
}

TnProfile *tn_profile_build(const TnSamples *samples, const char *const *binaries, TnEvents *events,
                            GError **error)
{
    g_autoptr(TnProfile) profile = new_profile();
    g_autoptr(GPtrArray) unreadable = g_ptr_array_new_with_free_func(free_error);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);

    for (; *binaries != NULL; binaries++) {
        GError *failure = NULL;
        bool never_hit = false;
        g_autoptr(TnEvidence) evidence = tn_evidence_open(samples, *binaries, &never_hit, &failure);

        if (never_hit) {
            g_clear_error(&failure);
        } else if (evidence == NULL) {
            g_propagate_error(error, failure);
            return NULL;
        } else if (g_hash_table_add(seen, (void *)evidence->sampled)) {
            tn_hot_list_add(profile->hot, tn_elf_path(evidence->elf), evidence);
            if (!add_binary(profile, evidence, &failure))
                g_ptr_array_add(unreadable, failure);
        }
    }
    if (unreadable->len > 0 && tn_profile_function_count(profile) == 0) {
        g_propagate_error(error, g_error_copy(unreadable->pdata[0]));
        return NULL;
    }
    for (guint i = 0; i < unreadable->len; i++)
        tn_emit_warning(events, "%s", ((const GError *)unreadable->pdata[i])->message);
    return g_steal_pointer(&profile);
}

uint64_t tn_profile_samples(const TnProfile *profile)
{
    return tn_hot_list_total(profile->hot);
}

size_t tn_profile_function_count(const TnProfile *profile)
{
    return g_hash_table_size(profile->functions);
}

static void visit_inlined(const TnBody *body, void (*visit)(const char *name, void *data),
                          void *data)
{
    for (guint i = 0; i < body->inlined->len; i++) {
        visit(((const TnBody *)body->inlined->pdata[i])->name, data);
        visit_inlined(body->inlined->pdata[i], visit, data);
    }
}

void tn_profile_visit_inlined(const TnProfile *profile, const char *symbol,
                              void (*visit)(const char *name, void *data), void *data)
{
    const char *name = tn_symbol_origin(symbol);
    GHashTableIter each;
    void *function;

    for (g_hash_table_iter_init(&each, profile->functions);
         g_hash_table_iter_next(&each, &function, NULL);)
        if (g_str_equal(((const TnFunctionProfile *)function)->body->name, name))
            visit_inlined(((const TnFunctionProfile *)function)->body, visit, data);
}

GArray *tn_profile_hottest(const TnProfile *profile, size_t limit)
{
    return tn_hot_list_top(profile->hot, limit);
}

typedef struct {
    const char *name; /* under the rule */
    const TnFunctionProfile *function;
} Named;

/* By name, and the heaviest of a name first. */
static int compare_named(const void *left, const void *right)
{
    const Named *a = left, *b = right;

    if (a->name != b->name)
        return strcmp(a->name, b->name);
    if (a->function->body->weight != b->function->body->weight)
        return a->function->body->weight > b->function->body->weight ? -1 : 1;
    return g_strcmp0(a->function->file, b->function->file);
}

static void warn_of_namesakes(const Named *first, TnEvents *events)
{
    const TnFunctionProfile *a = first[0].function, *b = first[1].function;
    g_autofree char *name = tn_symbol_display_name(first->name);

    tn_emit_warning(events,
                    "%s is left out of the profile: the compiler cannot tell the one at %s:%u "
                    "from the one at %s:%u\nGive them different names to have them optimised.",
                    name, a->file != NULL ? a->file : "?", a->line, b->file != NULL ? b->file : "?",
                    b->line);
}

static GArray *sort_by_name(const TnProfile *profile, TnNameRule rule)
{
    GArray *all = g_array_new(FALSE, FALSE, sizeof(Named));
    GHashTableIter iterator;
    void *key;

    g_hash_table_iter_init(&iterator, profile->functions);
    while (g_hash_table_iter_next(&iterator, &key, NULL)) {
        const TnFunctionProfile *function = key;
        Named named = {rule(function->body->name), function};

        g_array_append_val(all, named);
    }
    g_array_sort(all, compare_named);
    return all;
}

GPtrArray *tn_profile_select(const TnProfile *profile, TnNameRule rule, TnEvents *events)
{
    g_autoptr(GArray) all = sort_by_name(profile, rule);
    GPtrArray *selected = g_ptr_array_new();

    for (guint i = 0; i < all->len;) {
        const Named *first = &g_array_index(all, Named, i);
        double weight = 0;

        for (; i < all->len && g_array_index(all, Named, i).name == first->name; i++)
            weight += (double)g_array_index(all, Named, i).function->body->weight;
        if ((double)first->function->body->weight >= DOMINANT_SHARE * weight)
            g_ptr_array_add(selected, (void *)first->function);
        else if (weight >= NOTABLE_SHARE * (double)profile->weight)
            warn_of_namesakes(first, events);
    }
    return selected;
}

TnProfile *tn_profile_join_openmp(const TnProfile *profile, TnNameRule rule)
{
    g_autoptr(GList) functions = g_hash_table_get_keys(profile->functions);
    g_autoptr(GHashTable) routines = g_hash_table_new(NULL, NULL);

    for (const GList *link = functions; link != NULL; link = link->next) {
        const char *name = ((const TnFunctionProfile *)link->data)->body->name;

        if (rule(name) != name && tn_symbol_routine(name) != NULL)
            g_hash_table_add(routines, (void *)rule(name));
    }
    if (g_hash_table_size(routines) == 0)
        return NULL;

    TnProfile *joined = new_profile();
    for (const GList *link = functions; link != NULL; link = link->next) {
        TnFunctionProfile function = *(const TnFunctionProfile *)link->data;
        TnBody body = *function.body;

        if (g_hash_table_contains(routines, rule(body.name))) {
            body.name = rule(body.name);
            function = (TnFunctionProfile){&body, function.entries, function.file};
        }
        tn_profile_add(joined, &function);
    }
    return joined;
}

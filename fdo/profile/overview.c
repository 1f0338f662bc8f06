#include "fdo/profile/overview.h"

static bool add_named(TnOverview *overview, const char *path, GError **error)
{
    TnEvidence *evidence = tn_evidence_open(overview->samples, path, NULL, error);

    if (evidence != NULL)
        g_hash_table_insert(overview->evidence, (void *)evidence->sampled, evidence);
    return evidence != NULL;
}

static void add_recorded(TnOverview *overview, const TnSampledBinary *sampled, TnEvents *events)
{
    g_autoptr(GError) failure = NULL;

    if (!g_hash_table_contains(overview->evidence, sampled) && g_path_is_absolute(sampled->path)
        && !add_named(overview, sampled->path, &failure)) {
        tn_error_hint(&failure, "Its functions have no names here. Point --binary at that build.");
        tn_emit_warning(events, "%s", failure->message);
    }
}

TnOverview *tn_overview_new(const TnSamples *samples, const char *const *binaries, TnEvents *events,
                            GError **error)
{
    g_autoptr(TnOverview) overview = g_new0(TnOverview, 1);

    overview->samples = samples;
    overview->evidence = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)tn_evidence_free);
    for (; binaries != NULL && *binaries != NULL; binaries++)
        if (!add_named(overview, *binaries, error))
            return NULL;
    for (guint i = 0; i < samples->binaries->len; i++)
        add_recorded(overview, samples->binaries->pdata[i], events);
    return g_steal_pointer(&overview);
}

void tn_overview_free(TnOverview *overview)
{
    g_hash_table_unref(overview->evidence);
    g_free(overview);
}

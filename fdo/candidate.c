#include "fdo/candidate.h"

TnCandidate *tn_candidate_new(const char *name, TnVariant *build)
{
    TnCandidate *candidate = g_new(TnCandidate, 1);

    *candidate = (TnCandidate){g_strdup(name), build, {tn_words_new(NULL)}, g_ptr_array_new()};
    return candidate;
}

void tn_candidate_free(TnCandidate *candidate)
{
    g_clear_error(&candidate->obstacle);
    g_ptr_array_unref(candidate->needs);
    g_array_unref(candidate->run.settings);
    tn_variant_free(candidate->build);
    g_free(candidate->name);
    g_free(candidate);
}

void tn_candidate_need(TnCandidate *candidate, TnArtefact *artefact)
{
    g_ptr_array_add(candidate->needs, artefact);
    tn_variant_add_input(candidate->build, artefact->path);
}

void tn_candidate_settle(TnCandidate *candidate)
{
    g_array_unref(candidate->run.settings);
    candidate->run.settings = tn_variant_settings(candidate->build);
    tn_permissions_parse(candidate->build->allowed, &candidate->permissions, NULL);
}

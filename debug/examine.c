#include "debug/examine.h"

#include "debug/memcheck/stops.h"
#include "debug/model_json.h"
#include "debug/stacks.h"
#include "debug/values/value.h"

void tn_examined_free(TnExamined *examined)
{
    g_ptr_array_unref(examined->frames);
    json_decref(examined->locals);
    g_free(examined);
}

GPtrArray *tn_session_examine_stop(TnSession *session, TnStop *stop, GError **error)
{
    tn_sanitizer_explain_stop(session, stop);
    return tn_session_stack_at_stop(session, stop, error);
}

/* Takes {stop, locals}. The stop has no rank, and no thread if that is the place's. */
static json_t *ask_stop(TnSession *session, TnPlace *place, const json_t *arguments, GError **error)
{
    g_autoptr(TnStop) stop = tn_model_from_json(&tn_model_stop, json_object_get(arguments, "stop"));

    stop->rank = place->rank;
    stop->thread = stop->thread ?: place->thread;

    g_autoptr(GPtrArray) frames = tn_session_examine_stop(session, stop, NULL) ?: g_ptr_array_new();
    TnPlace own = {stop->rank, stop->thread, 0};

    if (frames->len > 0)
        own.frame = ((const TnFrame *)frames->pdata[tn_frames_find_own(frames)])->level;

    json_t *locals = json_is_true(json_object_get(arguments, "locals"))
        ? tn_question_locals.ask(session, &own, NULL, NULL)
        : NULL;

    stop->rank = stop->thread = 0;
    return json_pack("{so so so}", "stop", tn_model_to_json(&tn_model_stop, stop), "frames",
                     tn_frames_to_json(frames), "locals", locals ?: json_null());
}

const TnQuestion tn_question_stop = {"stop", ask_stop};

/* Stops that are alike but for their ranks, and so take one survey. */
typedef struct {
    json_t *stop;
    TnRanks *ranks;
    GHashTable *indices; /* rank -> its stop's index */
} Round;

static void free_round(Round *round)
{
    json_decref(round->stop);
    tn_ranks_free(round->ranks);
    g_hash_table_unref(round->indices);
    g_free(round);
}

static void join_round(const TnSession *session, const TnStop *stop, guint index, GPtrArray *rounds)
{
    TnStop bare = *stop;
    Round *round = NULL;

    bare.rank = 0;
    if (stop->thread == tn_session_debuggee(session, stop->rank)->place.thread)
        bare.thread = 0;

    g_autoptr(json_t) key = tn_model_to_json(&tn_model_stop, &bare);

    for (guint i = 0; round == NULL && i < rounds->len; i++) {
        Round *known = rounds->pdata[i];

        if (json_equal(known->stop, key) && !tn_ranks_contains(known->ranks, stop->rank))
            round = known;
    }
    if (round == NULL) {
        round = g_new(Round, 1);
        *round = (Round){json_incref(key), tn_ranks_new(), g_hash_table_new(NULL, NULL)};
        g_ptr_array_add(rounds, round);
    }
    tn_ranks_add(round->ranks, stop->rank);
    g_hash_table_insert(round->indices, GINT_TO_POINTER(stop->rank), GUINT_TO_POINTER(index));
}

static void take_reply(const Round *round, const TnReply *reply, GPtrArray *stops,
                       GPtrArray *results)
{
    g_autoptr(TnStop) reworded =
        tn_model_from_json(&tn_model_stop, json_object_get(reply->answer, "stop"));
    g_autoptr(GPtrArray) frames =
        tn_models_from_json(&tn_model_frame, json_object_get(reply->answer, "frames"));
    json_t *locals = json_object_get(reply->answer, "locals");

    TN_RANKS_FOREACH(rank, reply->ranks) {
        guint index = GPOINTER_TO_UINT(g_hash_table_lookup(round->indices, GINT_TO_POINTER(rank)));
        TnStop *stop = stops->pdata[index];
        TnExamined *examined = results->pdata[index];

        g_ptr_array_unref(examined->frames);
        *examined = (TnExamined){g_ptr_array_ref(frames), json_incref(locals)};
        g_free(stop->signal);
        g_free(stop->detail);
        stop->reason = reworded->reason;
        stop->signal = g_strdup(reworded->signal);
        stop->detail = g_strdup(reworded->detail);
    }
}

GPtrArray *tn_examine_stops(TnSession *session, GPtrArray *stops, bool with_locals, GError **error)
{
    g_autoptr(GPtrArray) rounds = TN_ARRAY_OF(free_round);
    g_autoptr(GPtrArray) results = TN_ARRAY_OF(tn_examined_free);

    for (guint i = 0; i < stops->len; i++) {
        TnExamined *examined = g_new(TnExamined, 1);

        *examined = (TnExamined){g_ptr_array_new()};
        g_ptr_array_add(results, examined);
        tn_sanitizer_explain_stop(session, stops->pdata[i]);
        join_round(session, stops->pdata[i], i, rounds);
    }
    for (guint i = 0; i < rounds->len; i++) {
        const Round *round = rounds->pdata[i];
        g_autoptr(GPtrArray) replies =
            tn_survey(session, round->ranks, &tn_question_stop,
                      json_pack("{sO sb}", "stop", round->stop, "locals", with_locals), error);

        if (replies == NULL)
            return NULL;
        for (guint j = 0; j < replies->len; j++) {
            if (((const TnReply *)replies->pdata[j])->answer != NULL)
                take_reply(round, replies->pdata[j], stops, results);
        }
    }
    return g_steal_pointer(&results);
}

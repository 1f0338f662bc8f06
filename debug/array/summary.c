#include "debug/array/summary.h"

#include "debug/array/stats.h"

#include <string.h>

static const char *const oddities[] = {"nan", "infinity"};

static bool add_extreme(TnSession *session, TnPlace place, const TnArray *array, const char *key,
                        guint64 at, json_t *answer, GError **error)
{
    g_autoptr(GBytes) bytes = tn_array_read(session, place, array, at, 1, error);

    if (bytes == NULL)
        return false;

    g_autofree char *subscript = tn_array_subscript(array, at);
    g_autofree char *text = tn_array_format(array, g_bytes_get_data(bytes, NULL));

    return json_object_set_new(answer, key,
                               json_pack("{ss ss sf}", "at", subscript, "text", text, "value",
                                         tn_array_number(array, g_bytes_get_data(bytes, NULL))))
        == 0;
}

static void add_oddity(const TnArray *array, const char *key, guint64 count, guint64 first,
                       json_t *answer)
{
    g_autofree char *subscript = tn_array_subscript(array, first);

    if (count > 0)
        json_object_set_new(answer, key,
                            json_pack("{ss sI}", "at", subscript, "count", (json_int_t)count));
}

static json_t *ask_stats(TnSession *session, TnPlace *place, const json_t *arguments,
                         GError **error)
{
    g_autoptr(TnArray) array = TN_ASK(
        session, array, *place, json_string_value(json_object_get(arguments, "expression")), error);
    TnArrayStats stats;

    if (array == NULL || !tn_array_stats(session, *place, array, &stats, error))
        return NULL;

    g_autofree char *shape = tn_array_describe(array);
    g_autoptr(json_t) answer =
        json_pack("{so sI}", "shape", tn_json_text(shape), "count", (json_int_t)stats.count);

    add_oddity(array, "nan", stats.nans, stats.first_nan, answer);
    add_oddity(array, "infinity", stats.infinities, stats.first_infinity, answer);
    if (stats.count == stats.nans + stats.infinities)
        return g_steal_pointer(&answer);
    json_object_set_new(answer, "mean", json_real(stats.mean));
    return add_extreme(session, *place, array, "minimum", stats.minimum_at, answer, error)
            && add_extreme(session, *place, array, "maximum", stats.maximum_at, answer, error)
        ? g_steal_pointer(&answer)
        : NULL;
}

const TnQuestion tn_question_stats = {"stats", ask_stats};

static json_int_t count_of(const json_t *object)
{
    return json_integer_value(json_object_get(object, "count"));
}

static void append_elements(GString *text, json_int_t count)
{
    g_string_append_printf(text, ngettext("%lld element", "%lld elements", count), count);
}

static void append_oddity_count(GString *text, const char *key, json_int_t count)
{
    g_string_append_printf(text,
                           strcmp(key, "nan") == 0
                               ? ngettext("; %lld NaN", "; %lld NaNs", count)
                               : ngettext("; %lld infinity", "; %lld infinities", count),
                           count);
}

/* RANK is negative where it goes without saying. A lone number has no subscript. */
static void append_place(GString *text, const json_t *element, int rank)
{
    const char *subscript = json_string_value(json_object_get(element, "at")) ?: "";

    if (rank >= 0 && *subscript != '\0')
        g_string_append_printf(text, _(" on rank %d at %s"), rank, subscript);
    else if (rank >= 0)
        g_string_append_printf(text, _(" on rank %d"), rank);
    else if (*subscript != '\0')
        g_string_append_printf(text, _(" at %s"), subscript);
}

static void append_extreme(GString *text, const json_t *answer, const char *key, int rank)
{
    const json_t *extreme = json_object_get(answer, key);

    g_string_append_printf(text,
                           strcmp(key, "minimum") == 0 ? _(", minimum %s") : _(", maximum %s"),
                           json_string_value(json_object_get(extreme, "text")));
    append_place(text, extreme, rank);
}

char *tn_summary_describe(const json_t *answer)
{
    GString *text = g_string_new(json_string_value(json_object_get(answer, "shape")));

    append_elements(g_string_append(text, tn_colon()), count_of(answer));
    if (json_object_get(answer, "mean") != NULL) {
        append_extreme(text, answer, "minimum", -1);
        append_extreme(text, answer, "maximum", -1);
        g_string_append_printf(text, _(", mean %.10g"),
                               json_real_value(json_object_get(answer, "mean")));
    }
    for (size_t i = 0; i < G_N_ELEMENTS(oddities); i++) {
        const json_t *oddity = json_object_get(answer, oddities[i]);

        append_oddity_count(text, oddities[i], count_of(oddity));
        if (count_of(oddity) > 1)
            g_string_append(text, _(", the first"));
        append_place(text, oddity, -1);
    }
    return g_string_free(text, FALSE);
}

static double extreme_of(const TnReply *reply, const char *key)
{
    return json_real_value(json_object_get(json_object_get(reply->answer, key), "value"));
}

static void append_finite(GString *text, const GPtrArray *replies)
{
    const TnReply *lowest = NULL;
    const TnReply *highest = NULL;
    long double sum = 0;
    json_int_t count = 0;

    for (guint i = 0; i < replies->len; i++) {
        const TnReply *reply = replies->pdata[i];
        json_int_t finite = tn_ranks_count(reply->ranks)
            * (count_of(reply->answer) - count_of(json_object_get(reply->answer, "nan"))
               - count_of(json_object_get(reply->answer, "infinity")));

        if (finite == 0)
            continue;
        if (lowest == NULL || extreme_of(reply, "minimum") < extreme_of(lowest, "minimum"))
            lowest = reply;
        if (highest == NULL || extreme_of(reply, "maximum") > extreme_of(highest, "maximum"))
            highest = reply;
        sum += (long double)finite * json_real_value(json_object_get(reply->answer, "mean"));
        count += finite;
    }
    if (lowest == NULL || highest == NULL)
        return;
    append_extreme(text, lowest->answer, "minimum", tn_ranks_first(lowest->ranks));
    append_extreme(text, highest->answer, "maximum", tn_ranks_first(highest->ranks));
    g_string_append_printf(text, _(", mean %.10g"), (double)(sum / count));
}

static void append_oddities(GString *text, const GPtrArray *replies, size_t kind)
{
    g_autoptr(TnRanks) ranks = tn_ranks_new();
    const json_t *first = NULL;
    json_int_t count = 0;

    for (guint i = 0; i < replies->len; i++) {
        const TnReply *reply = replies->pdata[i];
        const json_t *oddity = json_object_get(reply->answer, oddities[kind]);

        if (oddity != NULL)
            tn_ranks_add_all(ranks, reply->ranks);
        count += tn_ranks_count(reply->ranks) * count_of(oddity);
        first = first ?: oddity;
    }

    g_autofree char *list = tn_ranks_format(ranks);

    append_oddity_count(text, oddities[kind], count);
    if (tn_ranks_count(ranks) > 1)
        g_string_append_printf(text, _(" on ranks %s"), list);
    if (count > 1)
        g_string_append(text, _(", the first"));
    append_place(text, first, tn_ranks_first(ranks));
}

char *tn_summary_describe_job(const GPtrArray *replies)
{
    g_autoptr(GString) text = g_string_new(NULL);
    json_int_t count = 0;
    int ranks = 0;

    for (guint i = 0; i < replies->len; i++) {
        const TnReply *reply = replies->pdata[i];

        ranks += reply->answer != NULL ? tn_ranks_count(reply->ranks) : 0;
        count += tn_ranks_count(reply->ranks) * count_of(reply->answer);
    }
    g_string_printf(text, _("Over %d ranks: "), ranks);
    append_elements(text, count);
    append_finite(text, replies);
    for (size_t i = 0; i < G_N_ELEMENTS(oddities); i++)
        append_oddities(text, replies, i);
    return ranks > 1 ? g_strdup(text->str) : NULL;
}

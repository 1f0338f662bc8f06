#include "debug/values/difference.h"

#include "debug/values/printed.h"

#include <string.h>

enum {
    /* Finding a difference reads from both ranks, so a job of all different values gets few. */
    DIFFERENCES_MAX = 16
};

struct TnValueSide {
    TnSession *session;
    TnPlace place;
    int stop_count;
    char *expression;
    json_t *value;
    TnArray *array;
    char *whole; /* if it is no array */
};

TnValueSide *tn_side_new(TnSession *session, TnPlace place, const char *expression, json_t *value)
{
    TnValueSide *side = g_new(TnValueSide, 1);

    *side = (TnValueSide){session, place, tn_session_debuggee(session, place.rank)->stop_count,
                          g_strdup(expression), json_incref(value)};
    return side;
}

void tn_side_free(TnValueSide *side)
{
    if (side == NULL)
        return;
    json_decref(side->value);
    tn_array_free(side->array);
    g_free(side->expression);
    g_free(side->whole);
    g_free(side);
}

/* Whether it has been kept, or can be read now. */
static bool find(TnValueSide *side)
{
    const TnDebuggee *debuggee = tn_session_debuggee(side->session, side->place.rank);

    if (side->whole != NULL || (side->array != NULL && side->array->contents != NULL))
        return true;
    if (side->expression == NULL || debuggee->state != TN_DEBUGGEE_STOPPED
        || debuggee->stop_count != side->stop_count)
        return false;
    side->array = side->array ?: TN_ASK(side->session, array, side->place, side->expression, NULL);
    if (side->array == NULL)
        side->whole = TN_ASK(side->session, evaluate_whole, side->place, side->expression, NULL);
    return side->array != NULL || side->whole != NULL;
}

size_t tn_side_keep(TnValueSide *side, size_t most)
{
    if (most == 0 || !find(side))
        return 0;

    size_t size = side->array != NULL ? tn_array_length(side->array) * (size_t)side->array->size
                                      : strlen(side->whole);

    if (size > most)
        g_clear_pointer(&side->whole, g_free);
    else if (side->array == NULL || tn_array_load(side->session, side->place, side->array, NULL))
        return size;
    return 0;
}

static guint64 first_unequal_part(const TnValueSide *one, const TnValueSide *other)
{
    const json_t *ones = json_object_get(one->value, "digests");
    const json_t *others = json_object_get(other->value, "digests");
    size_t part = 0;

    while (others != NULL && part + 1 < json_array_size(ones)
           && json_equal(json_array_get(ones, part), json_array_get(others, part)))
        part++;
    return part;
}

static void differ_in_arrays(const TnValueSide *one, const TnValueSide *other,
                             TnDifference *difference)
{
    const TnArray *array = one->array;
    guint64 first =
        MIN(first_unequal_part(one, other) * tn_value_part_length(array), tn_array_length(array));
    guint64 count = MIN(tn_value_part_length(array), tn_array_length(array) - first);
    size_t size = (size_t)array->size;
    g_autoptr(GBytes) ones = tn_array_read(one->session, one->place, array, first, count, NULL);
    g_autoptr(GBytes) others =
        tn_array_read(other->session, other->place, other->array, first, count, NULL);

    for (guint64 i = 0; ones != NULL && others != NULL && i < count; i++) {
        const guint8 *left = (const guint8 *)g_bytes_get_data(ones, NULL) + i * size;
        const guint8 *right = (const guint8 *)g_bytes_get_data(others, NULL) + i * size;

        if (memcmp(left, right, size) != 0) {
            *difference =
                (TnDifference){tn_array_subscript(array, first + i), tn_array_format(array, left),
                               tn_array_format(array, right)};
            return;
        }
    }
}

/* How ONE differs from OTHER, which is of RANK. NULL if no place was found. */
static char *find_difference(TnValueSide *one, TnValueSide *other, int rank)
{
    if (!find(one) || !find(other) || (one->array == NULL) != (other->array == NULL))
        return NULL;

    g_autofree char *shape = one->array != NULL ? tn_array_describe(one->array) : NULL;
    g_autofree char *other_shape = other->array != NULL ? tn_array_describe(other->array) : NULL;
    bool is_plain = g_regex_match_simple("^[\\w%.:]+$", one->expression, 0, 0);
    g_auto(TnDifference) difference = {0};

    if (g_strcmp0(shape, other_shape) != 0)
        return g_strdup_printf(_("differs from rank %d in shape: %s, not %s"), rank, shape,
                               other_shape);
    if (one->array == NULL && g_strcmp0(one->whole, other->whole) != 0)
        tn_printed_difference(one->whole, other->whole, &difference);
    else if (one->array != NULL && other->array != NULL && one->array->size == other->array->size
             && (!one->array->is_slow || json_object_get(one->value, "digests") != NULL))
        differ_in_arrays(one, other, &difference);
    if (difference.path == NULL)
        return NULL;
    if (*difference.path == '\0')
        return g_strdup_printf(_("differs from rank %d as a whole: %s, not %s"), rank,
                               difference.one, difference.other);
    return g_strdup_printf(_("differs from rank %d first at %s%s: %s, not %s"), rank,
                           is_plain ? one->expression : "", difference.path, difference.one,
                           difference.other);
}

static const char *text_of(const TnReply *reply)
{
    return json_string_value(json_object_get(reply->answer, "text")) ?: "";
}

static bool is_aggregate(const TnReply *reply)
{
    return json_is_true(json_object_get(reply->answer, "cut"))
        || strpbrk(text_of(reply), "{(\"") != NULL;
}

/* Maps each text or, with THOROUGH, "" for them all, to 1 + the index of its commonest value. */
static GHashTable *choose_references(const GPtrArray *replies, bool thorough)
{
    GHashTable *references = g_hash_table_new(g_str_hash, g_str_equal);

    for (guint i = 0; i < replies->len; i++) {
        const TnReply *reply = replies->pdata[i];
        const char *key = thorough ? "" : text_of(reply);
        guint best = GPOINTER_TO_UINT(g_hash_table_lookup(references, key));

        if (reply->answer != NULL
            && (best == 0
                || tn_ranks_count(reply->ranks)
                    > tn_ranks_count(((const TnReply *)replies->pdata[best - 1])->ranks)))
            g_hash_table_insert(references, (char *)key, GUINT_TO_POINTER(i + 1));
    }
    return references;
}

static void say_difference(TnReply *reply, const TnReply *reference, const char *found)
{
    bool is_known = json_object_get(reply->answer, "alone") == NULL
        && json_object_get(reference->answer, "alone") == NULL;
    int rank = tn_ranks_first(reference->ranks);
    g_autofree char *text =
        g_strdup_printf(is_known ? _("differs from rank %d in a part that is not shown")
                                 : _("could not be compared in full with rank %d's"),
                        rank);

    json_object_set_new(reply->answer, "difference", tn_json_text(found ?: text));
}

void tn_explain_differences(GPtrArray *replies, const GPtrArray *sides, bool thorough)
{
    g_autoptr(GHashTable) references = choose_references(replies, thorough);
    int searches = DIFFERENCES_MAX;

    for (guint i = 0; i < replies->len; i++) {
        TnReply *reply = replies->pdata[i];
        guint chosen =
            GPOINTER_TO_UINT(g_hash_table_lookup(references, thorough ? "" : text_of(reply))) - 1;

        if (reply->answer == NULL || chosen == i
            || (!is_aggregate(reply)
                && strcmp(text_of(reply), text_of(replies->pdata[chosen])) != 0))
            continue;

        const TnReply *reference = replies->pdata[chosen];
        g_autofree char *found = searches-- > 0
            ? find_difference(sides->pdata[i], sides->pdata[chosen],
                              tn_ranks_first(reference->ranks))
            : NULL;

        say_difference(reply, reference, found);
    }
}

#include "debug/values/compare.h"

#include "debug/values/printed.h"

#include <string.h>

enum {
    /* Finding a difference reads from both ranks, so a job of all different values gets few. */
    DIFFERENCES_MAX = 16
};

static const char *text_of(const TnReply *reply, const char *key)
{
    return json_string_value(json_object_get(reply->answer, key));
}

static TnPlace place_of(const TnSession *session, const TnReply *reply)
{
    return tn_session_debuggee(session, tn_ranks_first(reply->ranks))->place;
}

static guint64 first_unequal_part(const TnReply *one, const TnReply *other)
{
    const json_t *ones = json_object_get(one->answer, "digests");
    const json_t *others = json_object_get(other->answer, "digests");
    size_t part = 0;

    while (others != NULL && part + 1 < json_array_size(ones)
           && json_equal(json_array_get(ones, part), json_array_get(others, part)))
        part++;
    return part;
}

static void differ_in_arrays(TnSession *session, const TnReply *const replies[2],
                             const TnArray *const arrays[2], TnDifference *difference)
{
    guint64 first = first_unequal_part(replies[0], replies[1]) * tn_value_part_length(arrays[0]);
    guint64 length = tn_array_length(arrays[0]);
    guint64 count = MIN(tn_value_part_length(arrays[0]), length - MIN(first, length));
    size_t size = (size_t)arrays[0]->size;
    g_autoptr(GBytes) one =
        tn_array_read(session, place_of(session, replies[0]), arrays[0], first, count, NULL);
    g_autoptr(GBytes) other =
        tn_array_read(session, place_of(session, replies[1]), arrays[1], first, count, NULL);

    for (guint64 i = 0; one != NULL && other != NULL && i < count; i++) {
        const guint8 *ones = (const guint8 *)g_bytes_get_data(one, NULL) + i * size;
        const guint8 *others = (const guint8 *)g_bytes_get_data(other, NULL) + i * size;

        if (memcmp(ones, others, size) != 0) {
            *difference = (TnDifference){tn_array_subscript(arrays[0], first + i),
                                         tn_array_format(arrays[0], ones),
                                         tn_array_format(arrays[1], others)};
            return;
        }
    }
}

static void differ_in_texts(TnSession *session, const TnReply *const replies[2],
                            const char *expression, TnDifference *difference)
{
    g_autofree char *one =
        TN_ASK(session, evaluate_whole, place_of(session, replies[0]), expression, NULL);
    g_autofree char *other =
        TN_ASK(session, evaluate_whole, place_of(session, replies[1]), expression, NULL);

    if (one != NULL && other != NULL && strcmp(one, other) != 0)
        tn_printed_difference(one, other, difference);
}

/* NULL if no place was found. */
static char *find_difference(TnSession *session, const TnReply *reply, const TnReply *reference,
                             const char *expression)
{
    const TnReply *const replies[] = {reply, reference};
    g_autoptr(TnArray) one = TN_ASK(session, array, place_of(session, reply), expression, NULL);
    g_autoptr(TnArray) other =
        TN_ASK(session, array, place_of(session, reference), expression, NULL);
    g_autofree char *shape = one != NULL ? tn_array_describe(one) : NULL;
    g_autofree char *other_shape = other != NULL ? tn_array_describe(other) : NULL;
    bool is_plain = g_regex_match_simple("^[\\w%.:]+$", expression, 0, 0);
    g_auto(TnDifference) difference = {0};

    if (one == NULL || other == NULL)
        differ_in_texts(session, replies, expression, &difference);
    else if (strcmp(shape, other_shape) != 0)
        return g_strdup_printf("in shape: %s, not %s", shape, other_shape);
    else if (!one->is_slow || json_object_get(reply->answer, "digests") != NULL)
        differ_in_arrays(session, replies, (const TnArray *const[]){one, other}, &difference);
    if (difference.path == NULL)
        return NULL;
    if (*difference.path == '\0')
        return g_strdup_printf("as a whole: %s, not %s", difference.one, difference.other);
    return g_strdup_printf("first at %s%s: %s, not %s", is_plain ? expression : "", difference.path,
                           difference.one, difference.other);
}

static bool is_aggregate(const TnReply *reply)
{
    return json_is_true(json_object_get(reply->answer, "cut"))
        || strpbrk(text_of(reply, "text"), "{(\"") != NULL;
}

/* The commonest value, among those with each text or, with THOROUGH, under "" among all. */
static GHashTable *choose_references(const GPtrArray *replies, bool thorough)
{
    GHashTable *references = g_hash_table_new(g_str_hash, g_str_equal);

    for (guint i = 0; i < replies->len; i++) {
        const TnReply *reply = replies->pdata[i];
        const char *key = thorough ? "" : text_of(reply, "text");
        const TnReply *best = reply->answer != NULL ? g_hash_table_lookup(references, key) : NULL;

        if (reply->answer != NULL
            && (best == NULL || tn_ranks_count(reply->ranks) > tn_ranks_count(best->ranks)))
            g_hash_table_insert(references, (char *)key, (TnReply *)reply);
    }
    return references;
}

/* With no SESSION or EXPRESSION, the ranks are not asked again. */
static void explain(TnSession *session, GPtrArray *replies, const char *expression, bool thorough)
{
    g_autoptr(GHashTable) references = choose_references(replies, thorough);
    int searches = session != NULL && expression != NULL ? DIFFERENCES_MAX : 0;

    for (guint i = 0; i < replies->len; i++) {
        TnReply *reply = replies->pdata[i];
        const TnReply *reference = reply->answer != NULL
            ? g_hash_table_lookup(references, thorough ? "" : text_of(reply, "text"))
            : reply;

        if (reference == reply
            || (!is_aggregate(reply)
                && strcmp(text_of(reply, "text"), text_of(reference, "text")) != 0))
            continue;

        bool is_known = json_object_get(reply->answer, "alone") == NULL
            && json_object_get(reference->answer, "alone") == NULL;
        g_autofree char *where =
            searches-- > 0 ? find_difference(session, reply, reference, expression) : NULL;
        g_autofree char *text = where != NULL || is_known
            ? g_strdup_printf("differs from rank %d %s", tn_ranks_first(reference->ranks),
                              where ?: "in a part that is not shown")
            : g_strdup_printf("could not be compared in full with rank %d's",
                              tn_ranks_first(reference->ranks));

        json_object_set_new(reply->answer, "difference", tn_json_text(text));
    }
}

GPtrArray *tn_compare_values(TnSession *session, const TnRanks *among, const char *expression,
                             const char *format, bool thorough, GError **error)
{
    GPtrArray *replies = tn_survey(session, among, &tn_question_value,
                                   json_pack("{so so sb}", "expression", tn_json_text(expression),
                                             "format", tn_json_text(format), "thorough", thorough),
                                   error);

    if (replies != NULL)
        explain(session, replies, expression, thorough);
    return replies;
}

typedef struct {
    char *name;
    bool is_hidden; /* by an earlier one of its name */
    TnFold *values;
} Local;

struct TnLocals {
    GPtrArray *in_order;
    GHashTable *by_key; /* its name, after a `'` for each earlier one of that name */
};

static void free_local(Local *local)
{
    g_free(local->name);
    tn_fold_free(local->values);
    g_free(local);
}

TnLocals *tn_locals_new(void)
{
    TnLocals *locals = g_new(TnLocals, 1);

    *locals = (TnLocals){TN_ARRAY_OF(free_local),
                         g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    return locals;
}

void tn_locals_free(TnLocals *locals)
{
    g_hash_table_unref(locals->by_key);
    g_ptr_array_unref(locals->in_order);
    g_free(locals);
}

static Local *local_for(TnLocals *locals, const char *name, GHashTable *taken)
{
    g_autoptr(GString) key = g_string_new(name);
    Local *local = NULL;

    while ((local = g_hash_table_lookup(locals->by_key, key->str)) != NULL
           && g_hash_table_contains(taken, local))
        g_string_prepend_c(key, '\'');
    if (local == NULL) {
        local = g_new(Local, 1);
        *local = (Local){g_strdup(name), *key->str == '\'', tn_fold_new()};
        g_ptr_array_add(locals->in_order, local);
        g_hash_table_insert(locals->by_key, g_strdup(key->str), local);
    }
    g_hash_table_add(taken, local);
    return local;
}

void tn_locals_add(TnLocals *locals, const TnRanks *ranks, const json_t *answer)
{
    g_autoptr(GHashTable) taken = g_hash_table_new(NULL, NULL);
    size_t index = 0;
    json_t *value = NULL;

    json_array_foreach(answer, index, value) {
        const char *name = json_string_value(json_object_get(value, "name"));
        g_autofree char *text = json_dumps(value, JSON_COMPACT);

        tn_fold_add_all(local_for(locals, name ?: "", taken)->values, ranks, text);
    }
}

static void add_values(Local *local, TnSession *session, json_t *list)
{
    g_autoptr(GPtrArray) replies = TN_ARRAY_OF(tn_reply_free);

    tn_fold_sort(local->values);
    for (guint i = 0; i < local->values->answers->len; i++) {
        const TnAnswer *folded = local->values->answers->pdata[i];
        TnReply *reply = g_new(TnReply, 1);

        *reply = (TnReply){tn_ranks_copy(folded->ranks), json_loads(folded->text, 0, NULL)};
        g_ptr_array_add(replies, reply);
    }
    explain(session, replies, local->is_hidden ? NULL : local->name, false);
    for (guint i = 0; i < replies->len; i++) {
        const TnReply *reply = replies->pdata[i];
        g_autofree char *ranks = tn_ranks_format(reply->ranks);
        json_t *entry = json_pack("{ss ss ss}", "name", local->name, "value",
                                  text_of(reply, "text"), "ranks", ranks);

        if (json_is_true(json_object_get(reply->answer, "cut")))
            json_object_set_new(entry, "cut", json_true());
        if (text_of(reply, "difference") != NULL)
            json_object_set(entry, "difference", json_object_get(reply->answer, "difference"));
        json_array_append_new(list, entry);
    }
}

json_t *tn_locals_to_json(TnLocals *locals, TnSession *session)
{
    json_t *list = json_array();

    for (guint i = 0; i < locals->in_order->len; i++)
        add_values(locals->in_order->pdata[i], session, list);
    return list;
}

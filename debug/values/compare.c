#include "debug/values/compare.h"

#include "debug/values/difference.h"

enum {
    /* What a report keeps of a local, to say later where it differs. */
    LARGEST_KEPT = 1 << 20,
    VALUES_KEPT = 4
};

GPtrArray *tn_compare_values(TnSession *session, const TnRanks *among, const char *expression,
                             const char *format, bool thorough, GError **error)
{
    GPtrArray *replies = tn_survey(session, among, &tn_question_value,
                                   json_pack("{so so sb}", "expression", tn_json_text(expression),
                                             "format", tn_json_text(format), "thorough", thorough),
                                   error);
    g_autoptr(GPtrArray) sides = TN_ARRAY_OF(tn_side_free);

    if (replies == NULL)
        return NULL;
    for (guint i = 0; i < replies->len; i++) {
        const TnReply *reply = replies->pdata[i];
        TnPlace place = tn_session_debuggee(session, tn_ranks_first(reply->ranks))->place;

        g_ptr_array_add(sides, tn_side_new(session, place, expression, reply->answer));
    }
    tn_explain_differences(replies, sides, thorough);
    return replies;
}

typedef struct {
    char *name;
    bool is_hidden; /* by an earlier one of its name */
    TnFold *values;
    GHashTable *sides; /* a value's text in that fold -> TnValueSide */
} Local;

struct TnLocals {
    GPtrArray *in_order;
    GHashTable *by_key; /* its name, after a `'` for each earlier one of that name */
};

static const char *text_of(const json_t *value, const char *key)
{
    return json_string_value(json_object_get(value, key));
}

static void free_local(Local *local)
{
    g_free(local->name);
    tn_fold_free(local->values);
    g_hash_table_unref(local->sides);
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
        *local = (Local){
            g_strdup(name), *key->str == '\'', tn_fold_new(),
            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)tn_side_free)};
        g_ptr_array_add(locals->in_order, local);
        g_hash_table_insert(locals->by_key, g_strdup(key->str), local);
    }
    g_hash_table_add(taken, local);
    return local;
}

void tn_locals_add(TnLocals *locals, TnSession *session, TnPlace place, const TnRanks *ranks,
                   json_t *answer, size_t *room)
{
    g_autoptr(GHashTable) taken = g_hash_table_new(NULL, NULL);
    size_t index = 0;
    json_t *value = NULL;

    json_array_foreach(answer, index, value) {
        Local *local = local_for(locals, text_of(value, "name") ?: "", taken);
        g_autofree char *text = json_dumps(value, JSON_COMPACT);

        tn_fold_add_all(local->values, ranks, text);
        if (g_hash_table_contains(local->sides, text))
            continue;

        TnValueSide *side =
            tn_side_new(session, place, local->is_hidden ? NULL : local->name, value);

        if (room != NULL && json_object_get(value, "digests") != NULL
            && g_hash_table_size(local->sides) < VALUES_KEPT)
            *room -= tn_side_keep(side, MIN(*room, LARGEST_KEPT));
        g_hash_table_insert(local->sides, g_steal_pointer(&text), side);
    }
}

static void add_values(Local *local, json_t *list)
{
    g_autoptr(GPtrArray) sides = g_ptr_array_new();
    g_autoptr(GPtrArray) replies = TN_ARRAY_OF(tn_reply_free);

    tn_fold_sort(local->values);
    for (guint i = 0; i < local->values->answers->len; i++) {
        const TnAnswer *folded = local->values->answers->pdata[i];
        TnReply *reply = g_new(TnReply, 1);

        *reply = (TnReply){tn_ranks_copy(folded->ranks), json_loads(folded->text, 0, NULL)};
        g_ptr_array_add(replies, reply);
        g_ptr_array_add(sides, g_hash_table_lookup(local->sides, folded->text));
    }
    tn_explain_differences(replies, sides, false);
    for (guint i = 0; i < replies->len; i++) {
        const TnReply *reply = replies->pdata[i];
        g_autofree char *ranks = tn_ranks_format(reply->ranks);
        json_t *entry = json_pack("{ss ss ss}", "name", local->name, "value",
                                  text_of(reply->answer, "text"), "ranks", ranks);

        if (json_is_true(json_object_get(reply->answer, "cut")))
            json_object_set_new(entry, "cut", json_true());
        if (text_of(reply->answer, "difference") != NULL)
            json_object_set(entry, "difference", json_object_get(reply->answer, "difference"));
        json_array_append_new(list, entry);
    }
}

json_t *tn_locals_to_json(TnLocals *locals)
{
    json_t *list = json_array();

    for (guint i = 0; i < locals->in_order->len; i++)
        add_values(locals->in_order->pdata[i], list);
    return list;
}

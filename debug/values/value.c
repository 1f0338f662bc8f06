#include "debug/values/value.h"

#include "debug/values/printed.h"

#include <string.h>

enum {
    PARTS_MAX = 16,
    SHORTEST_PART = 4096
};

guint64 tn_value_part_length(const TnArray *array)
{
    return MAX(SHORTEST_PART, tn_array_length(array) / PARTS_MAX + 1);
}

typedef struct {
    GChecksum *checksum;
    size_t size;
} Digest;

static bool digest_elements(const guint8 *elements, guint64 first, size_t count, void *data)
{
    Digest *digest = data;

    g_checksum_update(digest->checksum, elements, (gssize)(count * digest->size));
    return true;
}

/* MD5 is for its speed: nobody chooses these values to collide. */
static bool digest_array(TnSession *session, TnPlace place, const TnArray *array, json_t *value)
{
    g_autoptr(json_t) digests = json_array();
    g_autofree char *shape = tn_array_describe(array);
    guint64 length = tn_array_length(array);
    guint64 part = tn_value_part_length(array);

    for (guint64 first = 0; first < length; first += part) {
        g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_MD5);

        if (!tn_array_visit_some(session, place, array, first, MIN(part, length - first),
                                 digest_elements, &(Digest){checksum, (size_t)array->size}, NULL))
            return false;
        json_array_append_new(digests, json_string(g_checksum_get_string(checksum)));
    }
    json_object_set_new(value, "shape", tn_json_text(shape));
    return json_object_set(value, "digests", digests) == 0;
}

static bool digest_text(TnSession *session, TnPlace place, const char *expression, json_t *value)
{
    g_autofree char *whole = TN_ASK(session, evaluate_whole, place, expression, NULL);

    if (whole == NULL || tn_printed_is_cut(whole) || tn_printed_has_raw_container(whole))
        return false;

    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_MD5, whole, -1);

    return json_object_set_new(value, "digests", json_pack("[s]", digest)) == 0;
}

/* gdb refuses to read more than 64 KiB for one value, even to print its beginning. */
static bool is_too_large(const char *text)
{
    return strstr(text, "more than max-value-size") != NULL;
}

/* gdb prints only the address of what a C++ reference stands for. */
static bool is_reference(const char *text)
{
    return g_regex_match_simple("@0x[0-9a-f]++(?!:)", text, 0, 0);
}

/* NULL if evaluating it again would change the program. */
static char *follow_reference(TnSession *session, TnPlace place, const char *expression)
{
    g_autofree char *address = g_strdup_printf("&(%s)", expression);
    g_autofree char *object = g_strconcat("*", address, NULL);
    g_autofree char *harmless = TN_ASK(session, evaluate_whole, place, address, NULL);
    g_autoptr(GError) cause = NULL;
    char *text = harmless != NULL ? TN_ASK(session, evaluate, place, object, &cause) : NULL;

    return cause != NULL ? g_strdup(cause->message) : text;
}

static char *preview(TnSession *session, TnPlace place, const TnArray *array)
{
    guint64 count = MIN((guint64)session->array_length, tn_array_length(array));
    g_autoptr(GBytes) bytes = tn_array_read(session, place, array, 0, count, NULL);
    g_autofree char *shape = tn_array_describe(array);
    GString *text = g_string_new(NULL);

    g_string_printf(text, "%s %c", shape, array->is_fortran ? '(' : '{');
    for (guint64 i = 0; bytes != NULL && i < count; i++) {
        g_autofree char *element = tn_array_format(
            array, (const guint8 *)g_bytes_get_data(bytes, NULL) + i * (guint64)array->size);

        g_string_append_printf(text, "%s, ", element);
    }
    g_string_append(text, array->is_fortran ? "...)" : "...}");
    return g_string_free(text, FALSE);
}

/* EXPRESSION is NULL for a variable that another of its name hides. */
static json_t *describe(TnSession *session, TnPlace place, const char *expression, const char *text,
                        bool reformatted, bool thorough)
{
    bool is_compared = tn_session_size(session) > 1
        && (reformatted || is_too_large(text) || is_reference(text) || tn_printed_may_hide(text));
    g_autoptr(TnArray) array = expression != NULL && (is_compared || is_too_large(text))
        ? TN_ASK(session, array, place, expression, NULL)
        : NULL;
    g_autofree char *beginning =
        array != NULL && is_too_large(text) ? preview(session, place, array) : NULL;
    json_t *value = json_pack("{so sb}", "text", tn_json_text(beginning ?: text), "cut",
                              is_too_large(text) || tn_printed_is_cut(text));

    if (is_compared
        && !(array != NULL
                 ? (thorough || !array->is_slow) && digest_array(session, place, array, value)
                 : expression != NULL && digest_text(session, place, expression, value)))
        json_object_set_new(value, "alone", json_integer(place.rank));
    return value;
}

static json_t *ask_value(TnSession *session, TnPlace *place, const json_t *arguments,
                         GError **error)
{
    const char *expression = json_string_value(json_object_get(arguments, "expression"));
    const char *format = json_string_value(json_object_get(arguments, "format"));
    g_autofree char *line = g_strdup_printf("output%s %s", format ?: "", expression);
    g_autoptr(GError) cause = NULL;
    g_autofree char *text = format != NULL ? TN_ASK(session, command, *place, line, &cause)
                                           : TN_ASK(session, evaluate, *place, expression, &cause);
    g_autofree char *object = text != NULL && *text == '@' && format == NULL
        ? follow_reference(session, *place, expression)
        : NULL;

    if (text != NULL || is_too_large(cause->message))
        return describe(session, *place, expression, object ?: text ?: cause->message,
                        format != NULL, json_is_true(json_object_get(arguments, "thorough")));
    g_propagate_error(error, g_steal_pointer(&cause));
    return NULL;
}

static json_t *ask_locals(TnSession *session, TnPlace *place, const json_t *arguments,
                          GError **error)
{
    g_autoptr(GPtrArray) locals = TN_ASK(session, locals, *place, error);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    json_t *values = locals != NULL ? json_array() : NULL;

    for (guint i = 0; locals != NULL && i < locals->len; i++) {
        const TnVariable *local = locals->pdata[i];

        if (local->name == NULL || local->value == NULL)
            continue;

        json_t *value =
            describe(session, *place, g_hash_table_add(seen, local->name) ? local->name : NULL,
                     local->value, false, false);

        json_object_set_new(value, "name", tn_json_text(local->name));
        json_array_append_new(values, value);
    }
    return values;
}

const TnQuestion tn_question_value = {"value", ask_value};
const TnQuestion tn_question_locals = {"locals", ask_locals};

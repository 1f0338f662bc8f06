/* A buffer's bytes as typed elements, before and after a kernel. */
#include "base/cursor.h"
#include "debug/device.h"

#include <math.h>

enum {
    LONGEST_ELEMENT_SHOWN = 64
};

static size_t element_size(const TnBuffer *buffer)
{
    size_t size = (size_t)buffer->scalar_size * (size_t)MAX(1, buffer->lanes);

    return size > 0 ? size : 1;
}

static size_t length_of(const TnBuffer *buffer, GBytes *bytes)
{
    return bytes != NULL ? g_bytes_get_size(bytes) / element_size(buffer) : 0;
}

static const guint8 *element_at(const TnBuffer *buffer, GBytes *bytes, size_t index)
{
    return index < length_of(buffer, bytes)
        ? (const guint8 *)g_bytes_get_data(bytes, NULL) + index * element_size(buffer)
        : NULL;
}

static bool has_changed(const TnBuffer *buffer, size_t index)
{
    const guint8 *before = element_at(buffer, buffer->before, index);

    return before != NULL
        && memcmp(before, element_at(buffer, buffer->after, index), element_size(buffer)) != 0;
}

static double from_half(guint64 bits)
{
    int exponent = (int)(bits >> 10) & 31;
    int fraction = (int)bits & 1023;
    double size = exponent == 0 ? ldexp(fraction, -24) : ldexp(fraction + 1024, exponent - 25);

    if (exponent == 31)
        size = fraction != 0 ? NAN : INFINITY;
    return (bits & 0x8000) != 0 ? -size : size;
}

double tn_float_decode(guint64 bits, size_t size)
{
    union {
        guint64 bits;
        double real;
    } wide = {bits};
    union {
        guint32 bits;
        float real;
    } narrow = {(guint32)bits};

    return size == 2 ? from_half(bits) : size == 4 ? narrow.real : wide.real;
}

/* With the fewest digits that read back as the same number, so that a change always shows. */
static void append_float(GString *text, guint64 bits, size_t size)
{
    double value = tn_float_decode(bits, size);
    char digits[G_ASCII_DTOSTR_BUF_SIZE];

    for (int precision = 6; precision <= 17; precision++) {
        char format[sizeof "%.17g"];

        g_snprintf(format, sizeof format, "%%.%dg", precision);

        double back = g_ascii_strtod(g_ascii_formatd(digits, sizeof digits, format, value), NULL);

        if (size == 2 || (size == 4 ? (float)back == (float)value : back == value))
            break;
    }
    g_string_append(text, digits);
}

void tn_scalar_format(GString *text, TnElementKind kind, const guint8 *bytes, size_t size)
{
    if (kind == TN_ELEMENT_BYTES || size > sizeof(guint64)) {
        for (size_t i = 0; i < MIN(size, LONGEST_ELEMENT_SHOWN); i++)
            g_string_append_printf(text, i > 0 ? " %02x" : "%02x", bytes[i]);
        g_string_append(text, size > LONGEST_ELEMENT_SHOWN ? " ..." : "");
        return;
    }

    TnCursor cursor = tn_cursor(bytes, size);
    guint64 bits = tn_cursor_unsigned(&cursor, size);
    guint64 sign = (guint64)1 << (8 * size - 1);

    if (kind == TN_ELEMENT_FLOAT)
        append_float(text, bits, size);
    else if (kind == TN_ELEMENT_SIGNED)
        g_string_append_printf(text, "%" G_GINT64_FORMAT, (gint64)((bits ^ sign) - sign));
    else
        g_string_append_printf(text, "%" G_GUINT64_FORMAT, bits);
}

static bool has_texts(const TnBuffer *buffer)
{
    return buffer->after_texts != NULL && (buffer->before == NULL || buffer->before_texts != NULL);
}

static json_t *element_to_json(const TnBuffer *buffer, GBytes *bytes, char **texts, size_t index)
{
    const guint8 *element = element_at(buffer, bytes, index);
    g_autoptr(GString) text = g_string_new(NULL);
    size_t size = (size_t)MAX(1, buffer->scalar_size);
    bool padded = buffer->lanes == 4 && buffer->type != NULL && g_str_has_suffix(buffer->type, "3");
    int lanes = padded ? 3 : MAX(1, buffer->lanes);

    if (element == NULL)
        return json_null();
    if (has_texts(buffer))
        return tn_json_text(texts[index]);
    if (buffer->kind == TN_ELEMENT_BYTES && buffer->describe != NULL) {
        g_autofree char *described = buffer->describe(element, buffer->data);

        return tn_json_text(described);
    }
    for (int lane = 0; lane < lanes; lane++) {
        g_string_append(text, lanes == 1 ? "" : lane == 0 ? "{" : ", ");
        tn_scalar_format(text, buffer->kind, element + (size_t)lane * size, size);
    }
    return json_string(g_string_append(text, lanes > 1 ? "}" : "")->str);
}

static json_t *total_to_json(const TnBuffer *buffer)
{
    if (!buffer->sampled)
        return json_integer((json_int_t)length_of(buffer, buffer->after));
    return buffer->has_total ? json_integer((json_int_t)buffer->total) : json_null();
}

json_t *tn_buffer_to_json(const TnBuffer *buffer, size_t first, size_t count, bool changes_only)
{
    size_t length = length_of(buffer, buffer->after);
    size_t changes = 0;
    json_t *elements = json_array();

    for (size_t index = 0; index < length; index++) {
        bool changed = has_changed(buffer, index);

        if ((changes_only ? changed && changes >= first : index >= first)
            && json_array_size(elements) < count)
            json_array_append_new(
                elements,
                json_pack("{sI so so}", "index", (json_int_t)index, "before",
                          element_to_json(buffer, buffer->before, buffer->before_texts, index),
                          "after",
                          element_to_json(buffer, buffer->after, buffer->after_texts, index)));
        changes += changed;
    }
    return json_pack("{so so sI so sb sI so so}", "name", tn_json_text(buffer->name), "type",
                     tn_json_text(buffer->type != NULL ? buffer->type : "bytes"), "length",
                     (json_int_t)length, "total", total_to_json(buffer), "sampled", buffer->sampled,
                     "compared", (json_int_t)MIN(length, length_of(buffer, buffer->before)),
                     "changed",
                     buffer->before != NULL ? json_integer((json_int_t)changes) : json_null(),
                     "elements", elements);
}

json_t *tn_buffer_summarize(const TnBuffer *buffer, size_t count)
{
    bool changed = false;

    for (size_t i = 0; !changed && i < length_of(buffer, buffer->after); i++)
        changed = has_changed(buffer, i);
    return tn_buffer_to_json(buffer, 0, count, changed);
}

static void format_heading(const json_t *buffer, const char *indent, GString *text)
{
    const json_t *changed = json_object_get(buffer, "changed");
    json_int_t length = json_integer_value(json_object_get(buffer, "length"));
    bool sampled = json_is_true(json_object_get(buffer, "sampled"));
    json_int_t compared = json_integer_value(json_object_get(buffer, "compared"));
    const json_t *total = json_object_get(buffer, "total");
    bool whole = json_is_integer(total) && json_integer_value(total) == length;

    g_string_append_printf(text, "%s%s: %s", indent,
                           json_string_value(json_object_get(buffer, "name")),
                           json_string_value(json_object_get(buffer, "type")));
    if (whole)
        g_string_append_printf(text, "[%lld]", length);
    else if (json_is_integer(total))
        g_string_append_printf(text, _("[first %lld of %lld]"), length, json_integer_value(total));
    else
        g_string_append_printf(text, _("[first %lld]"), length);
    if (!whole && length == 0)
        g_string_append(text, _(", cannot be read: it may have been freed"));
    else if (json_integer_value(changed) > 0)
        g_string_append_printf(text, _(", %lld changed"), json_integer_value(changed));
    else if (json_is_integer(changed))
        g_string_append(text, _(", unchanged"));
    if (sampled && length > 0 && json_is_integer(changed))
        g_string_append(text, _(" since the launch's first stop"));
    if (compared > 0 && compared < length)
        g_string_append_printf(text, _(", of the %lld read then"), compared);
}

void tn_buffer_format(const json_t *buffer, const char *indent, GString *text)
{
    const json_t *changed = json_object_get(buffer, "changed");
    size_t index = 0;
    json_t *element = NULL;

    format_heading(buffer, indent, text);
    json_array_foreach(json_object_get(buffer, "elements"), index, element) {
        const char *before = json_string_value(json_object_get(element, "before"));
        const char *after = json_string_value(json_object_get(element, "after"));

        if (json_integer_value(changed) == 0 && index > 0) {
            g_string_append_printf(text, ", %s", after);
            continue;
        }
        g_string_append_printf(text, "\n%s  [%" JSON_INTEGER_FORMAT "] ", indent,
                               json_integer_value(json_object_get(element, "index")));
        if (before != NULL && strcmp(before, after) != 0)
            g_string_append_printf(text, "%s -> ", before);
        g_string_append(text, after);
    }
    g_string_append_c(text, '\n');
}

void tn_buffer_free(TnBuffer *buffer)
{
    g_free(buffer->name);
    g_free(buffer->type);
    g_bytes_unref(buffer->before);
    g_bytes_unref(buffer->after);
    g_strfreev(buffer->before_texts);
    g_strfreev(buffer->after_texts);
    g_free(buffer);
}

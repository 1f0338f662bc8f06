#include "debug/model_json.h"

#include <stddef.h>
#include <string.h>

typedef enum {
    END,
    NUMBER,  /* of any width, or a bool or an enum */
    NUMBERS, /* an array of 64-bit ones */
    TEXT,
    NEEDED_TEXT, /* never NULL */
    RANKS,
} FieldKind;

typedef struct {
    FieldKind kind;
    size_t offset, size;
} Field;

struct TnModelType {
    size_t size;
    GDestroyNotify free;
    Field fields[10];
};

#define FIELD(kind, name)                                                                          \
    {                                                                                              \
        kind, offsetof(TYPE, name), sizeof(((TYPE *)NULL)->name)                                   \
    }
#define MODEL(free, ...)                                                                           \
    {                                                                                              \
        sizeof(TYPE), (GDestroyNotify)(free),                                                      \
        {                                                                                          \
            __VA_ARGS__                                                                            \
        }                                                                                          \
    }

/* NOLINTBEGIN(bugprone-sizeof-expression): the size of a field is wanted, whatever its type */
#define TYPE TnPlace
const TnModelType tn_model_place =
    MODEL(g_free, FIELD(NUMBER, rank), FIELD(NUMBER, thread), FIELD(NUMBER, frame));
#undef TYPE
#define TYPE TnFrame
const TnModelType tn_model_frame =
    MODEL(tn_frame_free, FIELD(NUMBER, level), FIELD(NEEDED_TEXT, function), FIELD(TEXT, file),
          FIELD(TEXT, path), FIELD(NUMBER, line), FIELD(TEXT, library), FIELD(NUMBER, address),
          FIELD(NUMBER, cut));
#undef TYPE
#define TYPE TnThread
const TnModelType tn_model_thread =
    MODEL(tn_thread_free, FIELD(NUMBER, id), FIELD(NUMBER, number), FIELD(TEXT, name));
#undef TYPE
#define TYPE TnVariable
const TnModelType tn_model_variable =
    MODEL(tn_variable_free, FIELD(TEXT, name), FIELD(TEXT, value), FIELD(TEXT, type),
          FIELD(TEXT, handle), FIELD(NUMBER, children), FIELD(NUMBER, indexed));
#undef TYPE
#define TYPE TnDisassembled
const TnModelType tn_model_instruction =
    MODEL(tn_instruction_free, FIELD(NUMBER, address), FIELD(TEXT, bytes), FIELD(TEXT, text),
          FIELD(TEXT, function));
#undef TYPE
#define TYPE TnBreakpoint
const TnModelType tn_model_breakpoint =
    MODEL(tn_breakpoint_free, FIELD(NUMBER, id), FIELD(NUMBER, kind), FIELD(NEEDED_TEXT, location),
          FIELD(TEXT, condition), FIELD(RANKS, ranks), FIELD(NUMBER, pending), FIELD(TEXT, path),
          FIELD(NUMBER, line));
#undef TYPE
#define TYPE TnStop
const TnModelType tn_model_stop =
    MODEL(tn_stop_free, FIELD(NUMBER, rank), FIELD(NUMBER, thread), FIELD(NUMBER, reason),
          FIELD(NUMBER, breakpoint), FIELD(TEXT, signal), FIELD(TEXT, detail));
#undef TYPE
#define TYPE TnArray
const TnModelType tn_model_array =
    MODEL(tn_array_free, FIELD(NEEDED_TEXT, type), FIELD(NUMBER, kind), FIELD(NUMBER, size),
          FIELD(NUMBER, is_complex), FIELD(NUMBER, is_fortran), FIELD(NUMBER, dimensions),
          FIELD(NUMBERS, dimension), FIELD(NUMBER, address));
#undef TYPE
/* NOLINTEND(bugprone-sizeof-expression) */

/* Every machine that tunan runs on is little-endian, so a number's first bytes are its low ones. */
static json_t *number_to_json(const char *at, size_t size)
{
    json_int_t number = 0;

    memcpy(&number, at, size);
    return json_integer(number);
}

static void number_from_json(const json_t *json, char *at, size_t size)
{
    json_int_t number = json_integer_value(json);

    memcpy(at, &number, size);
}

static json_t *field_to_json(const Field *field, const char *at)
{
    if (field->kind == NUMBER)
        return number_to_json(at, field->size);
    if (field->kind == NUMBERS) {
        json_t *numbers = json_array();

        for (size_t i = 0; i < field->size; i += sizeof(json_int_t))
            json_array_append_new(numbers, number_to_json(at + i, sizeof(json_int_t)));
        return numbers;
    }

    const void *pointer = *(const void *const *)at;
    g_autofree char *ranks =
        field->kind == RANKS && pointer != NULL ? tn_ranks_format(pointer) : NULL;

    return tn_json_text(ranks ?: pointer);
}

static void field_from_json(const Field *field, const json_t *json, char *at)
{
    const char *text = json_string_value(json);

    if (field->kind == NUMBER)
        number_from_json(json, at, field->size);
    else if (field->kind == RANKS)
        *(TnRanks **)at = text != NULL ? tn_ranks_parse(text, NULL) : NULL;
    else if (field->kind != NUMBERS)
        *(char **)at = g_strdup(text ?: field->kind == NEEDED_TEXT ? "" : NULL);
    for (size_t i = 0; field->kind == NUMBERS && i < field->size / sizeof(json_int_t); i++)
        number_from_json(json_array_get(json, i), at + i * sizeof(json_int_t), sizeof(json_int_t));
}

json_t *tn_model_to_json(const TnModelType *type, const void *record)
{
    json_t *json = json_array();

    for (const Field *field = type->fields; field->kind != END; field++)
        json_array_append_new(json, field_to_json(field, (const char *)record + field->offset));
    return json;
}

void *tn_model_from_json(const TnModelType *type, const json_t *json)
{
    char *record = g_malloc0(type->size);

    for (size_t i = 0; type->fields[i].kind != END; i++)
        field_from_json(&type->fields[i], json_array_get(json, i), record + type->fields[i].offset);
    return record;
}

json_t *tn_models_to_json(const TnModelType *type, const GPtrArray *records)
{
    json_t *json = json_array();

    for (guint i = 0; i < records->len; i++)
        json_array_append_new(json, tn_model_to_json(type, records->pdata[i]));
    return json;
}

GPtrArray *tn_models_from_json(const TnModelType *type, const json_t *json)
{
    GPtrArray *records = g_ptr_array_new_with_free_func(type->free);

    for (size_t i = 0; i < json_array_size(json); i++)
        g_ptr_array_add(records, tn_model_from_json(type, json_array_get(json, i)));
    return records;
}

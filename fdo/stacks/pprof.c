#include "fdo/stacks/pprof.h"

#include "fdo/stacks/view.h"

/* The numbers of the fields, by message. */
enum {
    PROFILE_TYPE = 1,
    PROFILE_SAMPLE,
    PROFILE_MAPPING,
    PROFILE_LOCATION,
    PROFILE_FUNCTION,
    PROFILE_STRING
};
enum {
    TYPE_NAME = 1,
    TYPE_UNIT
};
enum {
    SAMPLE_LOCATION = 1,
    SAMPLE_VALUE
};
enum {
    MAPPING_ID = 1,
    MAPPING_FILE = 5,
    MAPPING_HAS_FUNCTIONS = 7
};
enum {
    LOCATION_ID = 1,
    LOCATION_MAPPING,
    LOCATION_LINE = 4
};
enum {
    LINE_FUNCTION = 1,
    LINE_NUMBER
};
enum {
    FUNCTION_ID = 1,
    FUNCTION_NAME,
    FUNCTION_FILE = 4
};

enum {
    WIRE_NUMBER = 0,
    WIRE_BYTES = 2
};

/* The tables hold ids, which count from 1. */
typedef struct {
    const TnCallTree *tree;
    GString *profile;
    uint64_t strings;
    TnCounts mappings, functions, locations;
} PprofWriter;

static void put_varint(GString *bytes, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        g_string_append_c(bytes, (char)(value | 0x80));
    g_string_append_c(bytes, (char)value);
}

static GString *put_number(GString *message, unsigned field, uint64_t value)
{
    message = message ?: g_string_new(NULL);
    put_varint(message, field << 3 | WIRE_NUMBER);
    put_varint(message, value);
    return message;
}

/* Frees `inner`. */
static void put_message(GString *message, unsigned field, GString *inner)
{
    put_varint(message, field << 3 | WIRE_BYTES);
    put_varint(message, inner->len);
    g_string_append_len(message, inner->str, (gssize)inner->len);
    g_string_free(inner, true);
}

static uint64_t add_string(PprofWriter *writer, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);

    put_message(writer->profile, PROFILE_STRING, g_string_new(valid));
    return writer->strings++;
}

/* Gives the id under that key, and returns whether it is a new one. */
static bool is_new(TnCounts *ids, uint64_t first, uint64_t second, uint64_t *id)
{
    *id = tn_counts_get(ids, first, second);
    if (*id != 0)
        return false;
    *id = ids->length + 1;
    tn_counts_add(ids, first, second, *id);
    return true;
}

static uint64_t add_mapping(PprofWriter *writer, const char *library)
{
    uint64_t id;

    if (is_new(&writer->mappings, (uintptr_t)library, 0, &id)) {
        GString *mapping = put_number(NULL, MAPPING_ID, id);

        put_number(mapping, MAPPING_FILE, add_string(writer, library));
        put_number(mapping, MAPPING_HAS_FUNCTIONS, true);
        put_message(writer->profile, PROFILE_MAPPING, mapping);
    }
    return id;
}

static uint64_t add_function(PprofWriter *writer, uint32_t number)
{
    const TnTreeNode *node = tn_tree_node(writer->tree, number);
    uint64_t id;

    if (is_new(&writer->functions, node->function, (uintptr_t)node->file, &id)) {
        g_autofree char *name = tn_tree_frame_name(tn_tree_function_of(writer->tree, number));
        GString *function = put_number(NULL, FUNCTION_ID, id);

        put_number(function, FUNCTION_NAME, add_string(writer, name));
        put_number(function, FUNCTION_FILE, add_string(writer, node->file ?: ""));
        put_message(writer->profile, PROFILE_FUNCTION, function);
    }
    return id;
}

static uint64_t add_location(PprofWriter *writer, uint32_t node)
{
    uint64_t function = add_function(writer, node), line = tn_tree_node(writer->tree, node)->line;
    uint64_t id;

    if (is_new(&writer->locations, function, line, &id)) {
        GString *location = put_number(NULL, LOCATION_ID, id);

        put_number(location, LOCATION_MAPPING,
                   add_mapping(writer, tn_tree_function_of(writer->tree, node)->library));
        put_message(location, LOCATION_LINE,
                    put_number(put_number(NULL, LINE_FUNCTION, function), LINE_NUMBER, line));
        put_message(writer->profile, PROFILE_LOCATION, location);
    }
    return id;
}

static void add_sample(PprofWriter *writer, uint32_t node)
{
    const TnCallTree *tree = writer->tree;
    double value = tn_tree_node(tree, node)->self * (tree->is_timed ? 1000 : 1);
    GString *locations = g_string_new(NULL);
    GString *sample = g_string_new(NULL);

    for (; node != TN_NO_NODE; node = tn_tree_node(tree, node)->caller)
        put_varint(locations, add_location(writer, node));
    put_message(sample, SAMPLE_LOCATION, locations);
    put_number(sample, SAMPLE_VALUE, (uint64_t)tn_view_count(value));
    put_message(writer->profile, PROFILE_SAMPLE, sample);
}

GBytes *tn_pprof_encode(const TnCallTree *tree)
{
    PprofWriter writer = {tree, g_string_new(NULL)};

    add_string(&writer, "");

    GString *type = put_number(NULL, TYPE_NAME,
                               add_string(&writer,
                                          !tree->is_timed     ? "samples"
                                              : tree->is_wall ? "wall"
                                                              : "cpu"));
    put_number(type, TYPE_UNIT, add_string(&writer, tree->is_timed ? "nanoseconds" : "count"));
    put_message(writer.profile, PROFILE_TYPE, type);
    for (guint i = 0; i < tree->nodes->len; i++)
        if (tn_tree_node(tree, i)->self > 0)
            add_sample(&writer, i);
    tn_counts_clear(&writer.mappings);
    tn_counts_clear(&writer.functions);
    tn_counts_clear(&writer.locations);
    return g_string_free_to_bytes(writer.profile);
}

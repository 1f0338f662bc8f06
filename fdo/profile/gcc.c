#include "fdo/profile/gcc.h"

#include <stdlib.h>
#include <string.h>

#define MAGIC 0x67636461u
#define TAG_SUMMARY 0xa8000000u
#define TAG_NAMES 0xaa000000u
#define TAG_FUNCTIONS 0xac000000u
#define TAG_MODULES 0xae000000u
#define TAG_WORKING_SET 0xaf000000u
#define NO_FILE 0xffffffffu

enum {
    INDIRECT_CALL_HISTOGRAM = 7,
    WORKING_SET_SIZE = 128,
    MILLION = 1000000
};

typedef struct {
    const TnProfileFormat *format;
    TnNameRule rule;
    GByteArray *functions;
    GPtrArray *names;
    GHashTable *name_indexes;
    GArray *counts; /* of uint64_t: every line's, for the summaries */
    uint64_t highest_entries;
} AutoFdoWriter;

static void put_word(GByteArray *bytes, uint32_t word)
{
    g_byte_array_append(bytes, (const guint8 *)&word, sizeof word);
}

static void put_counter(GByteArray *bytes, uint64_t counter)
{
    put_word(bytes, (uint32_t)counter);
    put_word(bytes, (uint32_t)(counter >> 32));
}

static void put_string(GByteArray *bytes, const char *text, unsigned version)
{
    static const guint8 zeros[sizeof(uint32_t)];
    guint size = (guint)strlen(text) + 1, words = (size + 3) / 4;

    put_word(bytes, version == 1 ? words : size);
    g_byte_array_append(bytes, (const guint8 *)text, size);
    if (version == 1)
        g_byte_array_append(bytes, zeros, 4 * words - size);
}

static void put_section(GByteArray *bytes, uint32_t tag, const GByteArray *content)
{
    put_word(bytes, tag);
    put_word(bytes, content->len / 4);
    g_byte_array_append(bytes, content->data, content->len);
}

/* Before version 3, GCC cuts every name at its first dot. */
static const char *name_before_dot(const char *name)
{
    const char *dot = strchr(name, '.');

    if (dot == NULL)
        return name;
    g_autofree char *cut = g_strndup(name, (gsize)(dot - name));
    return g_intern_string(cut);
}

static const char *whole_name(const char *name)
{
    return name;
}

static uint32_t name_index(AutoFdoWriter *writer, const char *name)
{
    void *index = NULL;

    name = writer->rule(name);
    if (!g_hash_table_lookup_extended(writer->name_indexes, name, NULL, &index)) {
        index = GUINT_TO_POINTER(writer->names->len);
        g_ptr_array_add(writer->names, (void *)name);
        g_hash_table_insert(writer->name_indexes, (void *)name, index);
    }
    return GPOINTER_TO_UINT(index);
}

static uint64_t scaled(uint64_t count)
{
    return tn_count_product(count, TN_GCC_COUNT_SCALE);
}

static void put_position(AutoFdoWriter *writer, TnPosition position)
{
    put_word(writer->functions, (uint32_t)position.offset << 16 | position.discriminator);
}

/* GCC takes any target for that of an indirect call, so direct ones are left out. */
static void put_line(AutoFdoWriter *writer, const TnLineCount *line)
{
    guint length = line->targets != NULL ? line->targets->len : 0, indirect = 0;
    /* GCC 16 puts its own guess in the place of a 0, but believes a count that is next to it. */
    uint64_t count = MAX(scaled(line->count), writer->format->gcov_version >= 3 ? 1 : 0);

    for (guint i = 0; i < length; i++)
        indirect += g_array_index(line->targets, TnCallTarget, i).indirect;
    put_position(writer, line->position);
    put_word(writer->functions, indirect);
    put_counter(writer->functions, count);
    g_array_append_val(writer->counts, count);
    for (guint i = 0; i < length; i++) {
        const TnCallTarget *target = &g_array_index(line->targets, TnCallTarget, i);

        if (!target->indirect)
            continue;
        put_word(writer->functions, INDIRECT_CALL_HISTOGRAM);
        put_counter(writer->functions, name_index(writer, target->name));
        put_counter(writer->functions, scaled(target->count));
    }
}

static void put_body(AutoFdoWriter *writer, const TnBody *body)
{
    put_word(writer->functions, name_index(writer, body->name));
    put_word(writer->functions, body->lines->len);
    put_word(writer->functions, body->inlined->len);
    for (guint i = 0; i < body->lines->len; i++)
        put_line(writer, &g_array_index(body->lines, TnLineCount, i));
    for (guint i = 0; i < body->inlined->len; i++) {
        const TnBody *callee = body->inlined->pdata[i];

        put_position(writer, callee->call_site);
        put_body(writer, callee);
    }
}

static void put_function(AutoFdoWriter *writer, const TnFunctionProfile *function)
{
    unsigned version = writer->format->gcov_version;
    g_autoptr(TnBody) coarse =
        version < 3 ? tn_body_coarsen(function->body, writer->format->discriminators) : NULL;
    /* GCC scales a function's counts to its entries, so zero would erase them. A function that
     * ran was entered, even if no sample saw that. */
    uint64_t entries = scaled(MAX(function->entries, 1));

    if (coarse != NULL && writer->format->whole_lines)
        tn_body_add_whole_lines(coarse);
    writer->highest_entries = MAX(writer->highest_entries, entries);
    put_counter(writer->functions, entries);
    if (version >= 3)
        put_counter(writer->functions, 0); /* when it first ran: not known */
    put_body(writer, coarse != NULL ? coarse : function->body);
}

static void put_names(GByteArray *bytes, const AutoFdoWriter *writer)
{
    g_autoptr(GByteArray) table = g_byte_array_new();
    unsigned version = writer->format->gcov_version;

    if (version >= 3)
        put_word(table, 0);
    put_word(table, writer->names->len);
    for (guint i = 0; i < writer->names->len; i++) {
        put_string(table, writer->names->pdata[i], version);
        if (version >= 3)
            put_word(table, NO_FILE);
    }
    put_section(bytes, TAG_NAMES, table);
}

/* Walks the counts from the highest down. */
typedef struct {
    const GArray *counts;
    uint64_t total;
    uint64_t sum;
    guint taken;
    uint64_t lowest;
} Ranking;

static int compare_descending(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;

    return (a < b) - (a > b);
}

static Ranking rank_counts(GArray *counts)
{
    Ranking ranking = {.counts = counts};

    g_array_sort(counts, compare_descending);
    for (guint i = 0; i < counts->len; i++)
        ranking.total = tn_count_sum(ranking.total, g_array_index(counts, uint64_t, i));
    return ranking;
}

static void take_share(Ranking *ranking, double share)
{
    while ((double)ranking->sum < share * (double)ranking->total
           && ranking->taken < ranking->counts->len) {
        ranking->lowest = g_array_index(ranking->counts, uint64_t, ranking->taken++);
        ranking->sum = tn_count_sum(ranking->sum, ranking->lowest);
    }
}

static void put_summary(GByteArray *bytes, const AutoFdoWriter *writer, Ranking ranking,
                        guint functions)
{
    static const uint32_t cutoffs[] = {10000,  100000, 200000, 300000, 400000, 500000,
                                       600000, 700000, 800000, 900000, 950000, 990000,
                                       999000, 999900, 999990, 999999};

    put_word(bytes, TAG_SUMMARY);
    put_counter(bytes, ranking.total);
    put_counter(bytes, g_array_index(ranking.counts, uint64_t, 0));
    put_counter(bytes, writer->highest_entries);
    put_counter(bytes, ranking.counts->len);
    put_counter(bytes, functions);
    put_counter(bytes, G_N_ELEMENTS(cutoffs));
    for (size_t i = 0; i < G_N_ELEMENTS(cutoffs); i++) {
        take_share(&ranking, (double)cutoffs[i] / MILLION);
        put_word(bytes, cutoffs[i]);
        put_counter(bytes, ranking.lowest);
        put_counter(bytes, ranking.taken);
    }
}

/* Steps of a 128th of the total, but for the last, which is at 99.9%. */
static void put_working_set(GByteArray *bytes, Ranking ranking)
{
    g_autoptr(GByteArray) set = g_byte_array_new();

    for (unsigned i = 1; i <= WORKING_SET_SIZE; i++) {
        take_share(&ranking, i < WORKING_SET_SIZE ? (double)i / WORKING_SET_SIZE : 0.999);
        put_word(set, ranking.taken);
        put_counter(set, ranking.lowest);
    }
    put_section(bytes, TAG_WORKING_SET, set);
}

static GBytes *assemble(const AutoFdoWriter *writer, guint functions)
{
    GByteArray *bytes = g_byte_array_new();
    Ranking ranking = rank_counts(writer->counts);

    put_word(bytes, MAGIC);
    put_word(bytes, writer->format->gcov_version);
    put_word(bytes, 0);
    if (writer->format->gcov_version >= 3)
        put_summary(bytes, writer, ranking, functions);
    put_names(bytes, writer);
    put_section(bytes, TAG_FUNCTIONS, writer->functions);
    put_word(bytes, TAG_MODULES);
    put_word(bytes, 0);
    put_word(bytes, 0);
    put_working_set(bytes, ranking);
    return g_byte_array_free_to_bytes(bytes);
}

GBytes *tn_gcc_encode(const TnProfile *profile, const TnProfileFormat *format, TnEvents *events)
{
    TnNameRule rule = format->gcov_version < 3 ? name_before_dot : whole_name;
    g_autoptr(TnProfile) joined = tn_profile_join_openmp(profile, rule);
    g_autoptr(GPtrArray) functions = tn_profile_select(joined ?: profile, rule, events);
    g_autoptr(GByteArray) section = g_byte_array_new();
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_autoptr(GHashTable) name_indexes = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) counts = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    AutoFdoWriter writer = {format, rule, section, names, name_indexes, counts, 0};

    if (functions->len == 0)
        return NULL;
    name_index(&writer, g_intern_string("")); /* index 0 names nothing */
    put_word(section, functions->len);
    for (guint i = 0; i < functions->len; i++)
        put_function(&writer, functions->pdata[i]);
    return assemble(&writer, functions->len);
}

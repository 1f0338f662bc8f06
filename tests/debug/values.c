/* Reading gdb's types and printed values, walking arrays, and what a node's server is sent. */
#include "debug/array/array.h"
#include "debug/gdb/types.h"
#include "debug/model_json.h"
#include "debug/node/wire.h"
#include "debug/values/printed.h"

#include <string.h>

static void test_a_cut_is_told_from_dots_in_a_string(void)
{
    g_assert_true(tn_printed_is_cut("{1, 2...}"));
    g_assert_true(tn_printed_is_cut("{a = \"abc\"..., b = 1}"));
    g_assert_true(tn_printed_is_cut("{a = {...}}"));
    g_assert_false(tn_printed_is_cut("0x4006 \"wait\\\"...\""));
    g_assert_false(tn_printed_is_cut("{p = 0x1 <error: Cannot access memory at address 0x1>}"));
    g_assert_false(tn_printed_may_hide("{p = 0x4006 <name> \"abc\"}"));
    g_assert_true(tn_printed_may_hide("{name = \"abc\"}"));
}

static void test_differences_have_their_paths(void)
{
    static const char *const pairs[][3] = {
        {"{a = 1, b = {[0] = 5, [1] = 67}}", "{a = 1, b = {[0] = 5, [1] = 68}}", ".b[1] 67 68"},
        {"{<Base> = {s = \"a,}\\\"\", n = 1}}", "{<Base> = {s = \"a,}\\\"\", n = 12}}", ".n 1 12"},
        {"{v = std::vector of length 1, capacity 1 = {[0] = 1}}",
         "{v = std::vector of length 1, capacity 1 = {[0] = 2}}", ".v[0] 1 2"},
        {"( g = ((1) = ((1) = 0, (2) = 0) (2) = ((1) = 3, (2) = 0)) )",
         "( g = ((1) = ((1) = 0, (2) = 0) (2) = ((1) = 4, (2) = 0)) )", "%g(1,2) 3 4"},
        {"\"a\\000b\"", "\"a\\000\"", "[2] 'b' the end"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++) {
        g_auto(TnDifference) difference = {0};

        tn_printed_difference(pairs[i][0], pairs[i][1], &difference);

        g_autofree char *all =
            g_strjoin(" ", difference.path, difference.one, difference.other, NULL);

        g_assert_cmpstr(all, ==, pairs[i][2]);
    }
}

static char *make_noise(GRand *random)
{
    static const char *const parts[] = {
        "{", "}", "(",   ")", "[", "]",  ", ",           " = ", "\"", "'",  "\\",
        "0", "a", "...", "@", " ", "图", "real(kind=8)", ":",   "*",  "int"};
    GString *text = g_string_new(NULL);

    for (int count = g_rand_int_range(random, 0, 12); count > 0; count--)
        g_string_append(text, parts[g_rand_int_range(random, 0, G_N_ELEMENTS(parts))]);
    return g_string_free(text, FALSE);
}

static void test_any_text_is_read_safely(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);

    for (int i = 0; i < 3000; i++) {
        g_autofree char *start = make_noise(random);
        g_autofree char *end = make_noise(random);
        g_autofree char *one = g_strconcat(start, "1", end, NULL);
        g_autofree char *first = NULL;
        g_autofree char *count = NULL;
        g_autoptr(TnArray) array = g_new0(TnArray, 1);
        g_auto(TnDifference) difference = {0};

        tn_printed_difference(one, start, &difference);
        g_assert_true(difference.path != NULL && *difference.one != '\0'
                      && *difference.other != '\0');
        g_assert_true(!tn_printed_is_cut(one) || tn_printed_may_hide(one));
        g_assert_true(!tn_gdb_split_repetition(one, &first, &count) || strstr(one, count) != NULL);
        g_assert_true(!tn_gdb_read_number_type(one, array) || strstr(one, array->type) != NULL);
        g_assert_cmpint(tn_gdb_read_array_length(one), >=, -1);
    }
}

static void test_types_of_numbers_are_known(void)
{
    static const char *const others[] = {"double *", "int (*)(int)", "struct real {\n}", "realm",
                                         "class std::complex<double> [with T = double] {\n} [2]"};
    g_autoptr(TnArray) array = g_new0(TnArray, 1);

    g_assert_true(tn_gdb_read_number_type("const volatile unsigned long &", array));
    g_assert_cmpstr(array->type, ==, "unsigned long");
    g_assert_cmpint(array->kind, ==, TN_ELEMENT_UNSIGNED);
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
        g_assert_false(tn_gdb_read_number_type(others[i], array));
    g_assert_cmpint(tn_gdb_read_array_length("double (&)[3][4]"), ==, 3);
    g_assert_cmpint(tn_gdb_read_array_length("double (*)[3][4]"), ==, -1);
}

/* Each element holds its own offset. */
static void test_a_walk_reaches_every_element_of_any_strides(void)
{
    enum {
        CELLS = 1 << 18
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(TnSession) session = tn_session_new(NULL);
    guint32 *cells = g_new(guint32, CELLS);
    g_autoptr(GBytes) memory = g_bytes_new_take(cells, CELLS * sizeof *cells);

    for (guint32 i = 0; i < CELLS; i++)
        cells[i] = i * sizeof *cells;
    for (int round = 0; round < 300; round++) {
        TnArray array = {"int",
                         TN_ELEMENT_UNSIGNED,
                         sizeof *cells,
                         .is_fortran = g_rand_boolean(random),
                         .dimensions = g_rand_int_range(random, 0, 4),
                         .address = CELLS / 2 * sizeof *cells,
                         .contents = memory};

        for (int i = 0; i < array.dimensions; i++)
            array.dimension[i] = (TnDimension){
                g_rand_int_range(random, -3, 3), g_rand_int_range(random, 1, 6),
                4L * g_rand_int_range(random, -9, 10) * (g_rand_boolean(random) ? 1 : 1000)};

        guint64 first = g_rand_int_range(random, 0, (int)tn_array_length(&array));
        guint64 count = tn_array_length(&array) - first;
        g_autoptr(GBytes) read = tn_array_read(session, (TnPlace){0}, &array, first, count, NULL);

        for (guint64 at = 0; at < count; at++) {
            gint64 indices[TN_DIMENSIONS_MAX];
            guint64 offset = array.address;

            tn_array_indices(&array, first + at, indices);
            for (int i = 0; i < array.dimensions; i++)
                offset += (indices[i] - array.dimension[i].lower) * array.dimension[i].stride;
            g_assert_cmpuint(((const guint32 *)g_bytes_get_data(read, NULL))[at], ==, offset);
        }
    }
}

static void check_message(json_t *message, GBytes *bytes, void *data)
{
    g_autoptr(TnVariable) variable =
        tn_model_from_json(&tn_model_variable, json_object_get(message, "result"));

    g_assert_cmpstr(variable->name, ==, "图\n");
    g_assert_null(variable->type);
    g_assert_cmpint(variable->children, ==, -1);
    g_assert_cmpmem(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), "\n\0\n", 3);
    ++*(int *)data;
}

static void test_messages_survive_any_chopping(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(json_t) message = json_pack(
        "{so si}", "result",
        tn_model_to_json(&tn_model_variable, &(TnVariable){"图\n", .children = -1}), "bytes", 3);
    g_autofree char *line = json_dumps(message, JSON_COMPACT);
    g_autoptr(GString) stream = g_string_new(NULL);
    g_autoptr(GString) received = g_string_new(NULL);
    int taken = 0;

    for (int i = 0; i < 200; i++)
        g_string_append_len(g_string_append(stream, line), "\n\n\0\n", 4);
    for (size_t at = 0, length = 0; at < stream->len; at += length) {
        length = (size_t)g_rand_int_range(random, 1, 150);
        length = MIN(length, stream->len - at);
        g_assert_true(tn_wire_take(received, stream->str + at, length, check_message, &taken));
    }
    g_assert_cmpint(taken, ==, 200);
    g_assert_false(tn_wire_take(received, "login\n", 6, check_message, &taken));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/printed/a-cut-is-told-from-dots", test_a_cut_is_told_from_dots_in_a_string);
    g_test_add_func("/printed/differences-have-paths", test_differences_have_their_paths);
    g_test_add_func("/printed/any-text-is-read-safely", test_any_text_is_read_safely);
    g_test_add_func("/types/numbers-are-known", test_types_of_numbers_are_known);
    g_test_add_func("/arrays/walk-any-strides", test_a_walk_reaches_every_element_of_any_strides);
    g_test_add_func("/wire/survives-any-chopping", test_messages_survive_any_chopping);
    return g_test_run();
}

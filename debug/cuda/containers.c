/* Thrust's vectors, and where cuda-gdb has no Python libstdc++'s vector and string. They are
 * known by how gdb prints those members, which no typedef changes. */
#include "debug/cuda/private.h"

#include <string.h>

#define VECTOR "{<std::_Vector_base<"
#define BIT_VECTOR "{<std::_Bvector_base<"
#define STRING_MEMBER "_M_dataplus = {"

enum {
    PRINTED_MAX = 200,
    WALKED_MAX = 250,
    WORD_BITS = 64
};

typedef struct {
    TnCuda *cuda;
    TnPlace place;
    const char *expression;
} Object;

/* Each `#` in TEMPLATE stands for the object. */
static char *expand(const Object *object, const char *template)
{
    g_auto(GStrv) parts = g_strsplit(template, "#", -1);
    g_autofree char *enclosed = g_strdup_printf("(%s)", object->expression);

    return g_strjoinv(enclosed, parts);
}

static char *ask(const Object *object, const char *template)
{
    g_autofree char *expression = expand(object, template);

    return tn_gdb_evaluate(object->cuda->base, object->place, expression, NULL);
}

static gint64 ask_number(const Object *object, const char *template)
{
    g_autofree char *expression = expand(object, template);

    return tn_cuda_ask_number(object->cuda, object->place, expression);
}

static void see_string(const Object *object, TnSequence *string)
{
    g_autofree char *pointer = ask(object, "#._M_dataplus._M_p");
    const char *text = pointer != NULL ? strpbrk(pointer, "\"'") : NULL;

    /* A wide string has a letter before its quotation mark. */
    if (text != NULL && text > pointer && text[-1] != ' ')
        text--;
    string->summary = g_strdup(text != NULL ? text : _("<std::string, not constructed>"));
}

static void describe_vector(const char *name, gint64 length, gint64 capacity, const char *first,
                            int limit, TnSequence *vector)
{
    if (length < 0 || length > capacity) {
        vector->summary = g_strdup_printf(_("<%s, not constructed>"), name);
        return;
    }
    vector->summary = g_strdup_printf(
        "%s of length %" G_GINT64_FORMAT ", capacity %" G_GINT64_FORMAT, name, length, capacity);
    if (length > 0)
        vector->elements = g_strdup_printf("%s@%d", first, (int)MIN(length, limit));
    vector->is_cut = length > limit;
}

static void see_vector(const Object *object, int limit, TnSequence *vector)
{
    gint64 length = ask_number(object, "#._M_impl._M_finish - #._M_impl._M_start");
    gint64 capacity = ask_number(object, "#._M_impl._M_end_of_storage - #._M_impl._M_start");
    g_autofree char *first = expand(object, "*#._M_impl._M_start");

    describe_vector("std::vector", length, capacity, first, limit, vector);
}

static void see_thrust_pointer(const Object *object, const char *pointer, TnSequence *array)
{
    g_autofree char *address = tn_gdb_evaluate(object->cuda->base, object->place, pointer, NULL);

    if (address != NULL && !tn_cuda_see_array(object->cuda, object->place, pointer, address, array))
        array->summary = g_steal_pointer(&address);
    array->is_summarized = true;
}

static void see_thrust(const Object *object, int limit, TnSequence *sequence)
{
    g_auto(TnThrust) thrust = {0};

    if (!tn_cuda_see_thrust(object->cuda, object->place, object->expression, &thrust))
        return;
    if (thrust.vector == NULL) {
        see_thrust_pointer(object, thrust.pointer, sequence);
        return;
    }

    g_autofree char *name = g_strconcat("thrust::", thrust.vector, NULL);
    g_autofree char *first = g_strconcat("*", thrust.pointer, NULL);
    g_autofree char *reached = tn_cuda_is_on_device(object->place)
        ? NULL
        : tn_cuda_reach(object->cuda, object->place, first);

    describe_vector(name, thrust.length, thrust.capacity, reached != NULL ? reached : first, limit,
                    sequence);
    if (sequence->elements == NULL || reached == NULL
        || tn_cuda_can_name(object->cuda, object->place, reached))
        return;

    g_autofree char *heading = sequence->summary;
    g_autofree char *numbers = tn_cuda_print_numbers(object->cuda, object->place, first,
                                                     thrust.length, *object->cuda->array_length);

    g_free(sequence->elements);
    *sequence = (TnSequence){g_strjoin(" = ", heading, numbers, NULL)};
}

static void append_bits(const Object *object, int count, GString *text)
{
    guint64 word = 0;

    for (int i = 0; i < count; i++, word >>= 1) {
        if (i % WORD_BITS == 0) {
            g_autofree char *member = g_strdup_printf("#._M_impl._M_start._M_p[%d]", i / WORD_BITS);
            g_autofree char *number = ask(object, member);

            word = number != NULL ? g_ascii_strtoull(number, NULL, 0) : 0;
        }
        g_string_append_printf(text, "%s%s", i > 0 ? ", " : " = {", word & 1 ? "true" : "false");
    }
}

static void see_bit_vector(const Object *object, TnSequence *vector)
{
    gint64 length = ask_number(object,
                               "(#._M_impl._M_finish._M_p - #._M_impl._M_start._M_p) * 64 + "
                               "#._M_impl._M_finish._M_offset");
    GString *text = g_string_new(NULL);

    g_string_printf(text, "std::vector<bool> of length %" G_GINT64_FORMAT, length);
    if (length > 0) {
        append_bits(object, (int)MIN(length, PRINTED_MAX), text);
        g_string_append(text, length > PRINTED_MAX ? "...}" : "}");
    }
    vector->summary = g_string_free(text, FALSE);
}

/* A reference is printed as "@ADDRESS: VALUE". */
static const char *referred(const char *value)
{
    const char *rest = g_str_has_prefix(value, "@0x") ? strstr(value, ": ") : NULL;

    return rest != NULL ? rest + 2 : value;
}

bool tn_cuda_see_container(TnCuda *cuda, TnPlace place, const char *expression, const char *value,
                           int limit, TnSequence *container)
{
    const Object object = {cuda, place, expression};
    const char *start = referred(value);

    if (g_str_has_prefix(start, VECTOR))
        see_vector(&object, limit, container);
    else if (g_str_has_prefix(start, BIT_VECTOR))
        see_bit_vector(&object, container);
    else if (g_regex_match_simple("^\\{(static npos = [^,]*, )?_M_dataplus = ", start, 0, 0))
        see_string(&object, container);
    else if (tn_cuda_looks_like_thrust(start))
        see_thrust(&object, limit, container);
    return container->summary != NULL;
}

bool tn_cuda_holds_containers(const char *value)
{
    return strstr(value, VECTOR) != NULL || strstr(value, BIT_VECTOR) != NULL
        || strstr(value, STRING_MEMBER) != NULL || tn_cuda_holds_thrust(value);
}

typedef struct {
    TnCuda *cuda;
    TnPlace place;
    int budget; /* an object that is not yet constructed may seem to hold anything, itself too */
} ContainerWalk;

/* NOLINTBEGIN(misc-no-recursion): a Walk's budget */
static char *print_value(ContainerWalk *walk, const char *expression, const char *value);

static char *print_part(ContainerWalk *walk, const char *expression)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *value = tn_gdb_evaluate(walk->cuda->base, walk->place, expression, &error);

    return value != NULL ? print_value(walk, expression, value)
                         : g_strdup_printf("<%s>", error->message);
}

static char *print_parts(ContainerWalk *walk, const char *expression)
{
    g_autoptr(TnVariable) whole = tn_gdb_inspect(walk->cuda->base, walk->place, expression, NULL);
    g_autoptr(GPtrArray) parts = whole != NULL
        ? tn_gdb_children(walk->cuda->base, walk->place, whole->handle, 0, PRINTED_MAX, NULL)
        : NULL;

    if (parts == NULL)
        return NULL;

    GString *text = g_string_new("{");

    for (guint i = 0; i < parts->len; i++) {
        const TnVariable *part = parts->pdata[i];
        g_autofree char *path = part->children != 0
            ? tn_gdb_expression_of(walk->cuda->base, walk->place, part->handle)
            : NULL;
        g_autofree char *value = path != NULL ? print_part(walk, path) : NULL;

        g_string_append_printf(text, "%s%s%s%s", i > 0 ? ", " : "",
                               whole->indexed ? "" : part->name, whole->indexed ? "" : " = ",
                               value != NULL ? value : part->value);
    }
    return g_string_free(g_string_append_c(text, '}'), FALSE);
}

static char *print_container(ContainerWalk *walk, const TnSequence *container)
{
    g_autofree char *elements = container->elements != NULL && !container->is_summarized
        ? print_part(walk, container->elements)
        : NULL;

    if (container->is_cut && elements != NULL && g_str_has_suffix(elements, "}")
        && !g_str_has_suffix(elements, "...}"))
        return g_strdup_printf("%s = %.*s...}", container->summary, (int)strlen(elements) - 1,
                               elements);
    return g_strjoin(" = ", container->summary, elements, NULL);
}

static char *print_value(ContainerWalk *walk, const char *expression, const char *value)
{
    g_auto(TnSequence) container = {0};
    int limit = MAX(PRINTED_MAX, *walk->cuda->array_length);

    if (!tn_cuda_holds_containers(value) || *referred(value) != '{')
        return g_strdup(value);
    if (--walk->budget < 0)
        return g_strdup("{...}");

    char *text =
        tn_cuda_see_container(walk->cuda, walk->place, expression, value, limit, &container)
        ? print_container(walk, &container)
        : print_parts(walk, expression);

    return text != NULL ? text : g_strdup(value);
}
/* NOLINTEND(misc-no-recursion) */

char *tn_cuda_print_containers(TnCuda *cuda, TnPlace place, const char *expression,
                               const char *value)
{
    return print_value(&(ContainerWalk){cuda, place, WALKED_MAX}, expression, value);
}

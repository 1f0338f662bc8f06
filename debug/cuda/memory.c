/* Device memory, from a host frame.
 *
 * The driver reserves each device address in the process as memory with no permissions, which a
 * debugger can read all the same, as zeros. cuda-gdb reads the device only through a type that has
 * `@global`, and forgets that at a member. So each object that an expression touches is located
 * first, and one on the device is replaced by such a cast of its address. */
#include "debug/cuda/expression.h"
#include "debug/cuda/private.h"
#include "debug/stacks.h"

#include <stdint.h>
#include <string.h>

typedef struct {
    guint64 start, end;
    TnMemory memory;
} Region;

typedef struct {
    TnCuda *cuda;
    TnPlace place;
    GError *refusal; /* of the first object met that cannot be read rightly */
} ObjectReader;

/* "START END SIZE OFFSET PERMISSIONS [FILE]" */
static void add_region(GArray *regions, const char *line)
{
    char *rest = NULL;
    Region region = {g_ascii_strtoull(line, &rest, 16), 0, TN_MEMORY_HOST};
    g_autofree char *trimmed = g_strchomp(g_strdup(line));

    region.end = g_ascii_strtoull(rest, NULL, 16);
    if (g_str_has_suffix(trimmed, " ---p"))
        region.memory = TN_MEMORY_DEVICE;
    else if (g_str_has_suffix(trimmed, " /dev/nvidia-uvm"))
        region.memory = TN_MEMORY_MANAGED;
    if (region.memory != TN_MEMORY_HOST)
        g_array_append_val(regions, region);
}

/* cuda-gdb lists them only for a thread of the host's. NULL if it will not. */
static GArray *read_regions(TnCuda *cuda, TnPlace host)
{
    g_autofree char *list = tn_gdb_command(cuda->base, host, "info proc mappings", NULL);

    if (list == NULL || strstr(list, "Perms") == NULL)
        return NULL;

    g_auto(GStrv) lines = g_strsplit(list, "\n", -1);
    GArray *regions = g_array_new(FALSE, FALSE, sizeof(Region));

    for (char **line = lines; *line != NULL; line++)
        add_region(regions, *line);
    return regions;
}

/* This cannot tell freed device memory from the host's, so it is only the second choice. */
static TnMemory try_device(TnCuda *cuda, TnPlace host, guint64 address)
{
    g_autofree char *byte = g_strdup_printf("*(@global char *)%" G_GUINT64_FORMAT, address);
    g_autofree char *value = tn_gdb_evaluate(cuda->base, host, byte, NULL);

    return value != NULL ? TN_MEMORY_DEVICE : TN_MEMORY_HOST;
}

TnPlace tn_cuda_host_place(const TnCuda *cuda)
{
    const GPtrArray *threads = tn_gdb_inferior(tn_gdb_backend(cuda->base), cuda->rank)->threads;

    return (TnPlace){cuda->rank,
                     threads->len > 0 ? ((const TnGdbThread *)threads->pdata[0])->id : 0};
}

TnMemory tn_cuda_memory_at(TnCuda *cuda, guint64 address)
{
    TnPlace host = tn_cuda_host_place(cuda);

    if (address == 0 || host.thread == 0)
        return TN_MEMORY_HOST;
    if (cuda->regions == NULL)
        cuda->regions = read_regions(cuda, host);
    if (cuda->regions == NULL)
        return try_device(cuda, host, address);
    for (guint i = 0; i < cuda->regions->len; i++) {
        const Region *region = &g_array_index(cuda->regions, Region, i);

        if (address >= region->start && address < region->end)
            return region->memory;
    }
    return TN_MEMORY_HOST;
}

char *tn_cuda_plain_type(const char *type)
{
    g_auto(GStrv) parts = g_regex_split_simple("@\\w+ ?", type, 0, 0);

    return g_strstrip(g_strjoinv("", parts));
}

char *tn_cuda_type_of(TnCuda *cuda, TnPlace place, const char *expression)
{
    g_autofree char *line = g_strconcat("whatis/r ", expression, NULL);
    g_autofree char *said = tn_gdb_command(cuda->base, place, line, NULL);

    return said != NULL && g_str_has_prefix(said, "type = ")
        ? tn_cuda_plain_type(said + strlen("type = "))
        : NULL;
}

gint64 tn_cuda_ask_number(TnCuda *cuda, TnPlace place, const char *expression)
{
    g_autofree char *text = tn_gdb_evaluate(cuda->base, place, expression, NULL);

    return text != NULL ? g_ascii_strtoll(text, NULL, 0) : -1;
}

/* gdb takes a name with parentheses in it only in quotes. */
char *tn_cuda_spell_type(const char *type)
{
    const char *name = type + (g_str_has_prefix(type, "const ") ? strlen("const ") : 0);

    return strstr(name, "(anonymous namespace)") != NULL ? g_strdup_printf("'%s'", name)
                                                         : g_strdup(name);
}

/* `@global` binds to the innermost type, so a pointer is read as a number. */
static char *cast_to_device(const char *type, guint64 address)
{
    g_autofree char *at = g_strdup_printf("0x%" G_GINT64_MODIFIER "x", address);
    g_auto(GStrv) array = g_regex_split_simple("^(.*[^*)] )((?:\\[\\d+\\])+)$", type, 0, 0);
    g_auto(GStrv) referred = g_regex_split_simple(" ?&+$", type, 0, 0);
    bool is_array = g_strv_length(array) > 2;
    g_autofree char *name = tn_cuda_spell_type(is_array ? g_strchomp(array[1]) : referred[0]);

    if (is_array)
        return g_strdup_printf("(*(@global %s (*)%s)%s)", name, array[2], at);
    if (g_regex_match_simple("\\*[ a-z_]*$|\\(\\*\\)", referred[0], 0, 0))
        return g_strdup_printf("((%s)*(@global unsigned long *)%s)", referred[0], at);
    return g_strdup_printf("(*(@global %s *)%s)", name, at);
}

static char *evaluate_format(const ObjectReader *reader, GError **error, const char *format,
                             const char *text)
{
    g_autofree char *expression = g_strdup_printf(format, text);

    return tn_gdb_evaluate(reader->cuda->base, reader->place, expression, error);
}

/* cuda-gdb finds such a variable only by its full name. */
static char *find_in_anonymous_namespace(const ObjectReader *reader, const char *name)
{
    g_autofree char *full = g_strdup_printf("'(anonymous namespace)::%s'", name);
    g_autofree char *address = evaluate_format(reader, NULL, "&%s", full);

    return address != NULL ? g_steal_pointer(&full) : NULL;
}

/* One with effects is evaluated here, once, and a variable of gdb's stands for it from then on. */
char *tn_cuda_reach(TnCuda *cuda, TnPlace place, const char *object)
{
    const ObjectReader reader = {cuda, place};
    g_autoptr(GError) cause = NULL;
    g_autofree char *kept =
        tn_expression_has_effects(object) ? g_strdup_printf("$tunan%d", ++cuda->temporaries) : NULL;
    g_autofree char *keeping = g_strconcat(kept != NULL ? kept : "", " = &(%s)", NULL);
    g_autofree char *text =
        evaluate_format(&reader, &cause, kept != NULL ? keeping : "&(%s)", object);

    if (text == NULL)
        return g_str_has_prefix(cause->message, "No symbol")
                && g_regex_match_simple("^\\w+$", object, 0, 0)
            ? find_in_anonymous_namespace(&reader, object)
            : NULL;

    guint64 address = g_ascii_strtoull(text, NULL, 16);
    g_autofree char *type = tn_cuda_memory_at(cuda, address) == TN_MEMORY_DEVICE
        ? tn_cuda_type_of(cuda, place, object)
        : NULL;

    if (type != NULL && *type != '\0')
        return cast_to_device(type, address);
    return kept != NULL ? g_strdup_printf("(*%s)", kept) : NULL;
}

static bool is_declared_for_device(const TnMiValue *file, const TnMiValue *symbol)
{
    TnFrame frame = {.path = (char *)tn_mi_text(file, "fullname")};
    g_auto(GStrv) source = tn_frame_source(&frame, (int)tn_mi_number(symbol, "line", 1), 1);

    return g_regex_match_simple("@(global|constant) ", tn_mi_text(symbol, "type") ?: "", 0, 0)
        || (source != NULL
            && g_regex_match_simple("^(?!.*__managed__)[^/]*__(device|constant)__", source[0], 0,
                                    0));
}

/* nvcc gives each __device__ and __constant__ variable a namesake on the host, which stays zero.
 * cuda-gdb lists the real one only once it has read the symbols of its kernels. */
static bool is_shadow(const ObjectReader *reader, const char *name)
{
    g_autofree char *where = g_strconcat("info address ", name, NULL);
    g_autofree char *storage = tn_gdb_command(reader->cuda->base, reader->place, where, NULL);
    g_autoptr(TnMiRecord) reply = storage != NULL && strstr(storage, "static storage") != NULL
        ? tn_gdb_call(reader->cuda->gdb, NULL, "-symbol-info-variables --name ^%s$", name)
        : NULL;

    TN_MI_FOREACH(file, reply != NULL ? tn_mi_get(reply->results->first, "debug") : NULL) {
        TN_MI_FOREACH(symbol, tn_mi_get(file, "symbols")) {
            if (is_declared_for_device(file, symbol))
                return true;
        }
    }
    return false;
}

/* Thrust's own operator would have to run, if the program has it at all. */
static char *index_thrust(const char *whole, const char *index, void *data)
{
    ObjectReader *reader = data;
    g_auto(TnThrust) thrust = {0};

    if (tn_expression_has_effects(whole)
        || !tn_cuda_see_thrust(reader->cuda, reader->place, whole, &thrust))
        return NULL;
    if (thrust.vector != NULL && reader->refusal == NULL && !tn_expression_has_effects(index)
        && tn_cuda_ask_number(reader->cuda, reader->place, index) >= MAX(thrust.length, 0))
        tn_fail(&reader->refusal, "%s[%s] is past the end: the vector's length is %jd", whole,
                index, (intmax_t)MAX(thrust.length, 0));
    return g_strdup_printf("%s[%s]", thrust.pointer, index);
}

static char *replace_object(const char *object, void *data)
{
    ObjectReader *reader = data;
    char *reached = tn_cuda_reach(reader->cuda, reader->place, object);

    if (reached == NULL && reader->refusal == NULL
        && g_regex_match_simple("^[\\w:]+$", object, 0, 0) && is_shadow(reader, object))
        tn_fail(&reader->refusal,
                "%s is on the device, where cuda-gdb finds it only from a kernel\n"
                "Stop in one, and print it there.",
                object);
    return reached;
}

static bool is_type(const char *text, void *reader)
{
    g_autofree char *size = evaluate_format(reader, NULL, "sizeof(%s *)", text);

    return size != NULL;
}

char *tn_cuda_translate(TnCuda *cuda, TnPlace place, const char *expression, GError **error)
{
    ObjectReader reader = {cuda, place};
    g_autofree char *translated = tn_cuda_is_on_device(place)
        ? g_strdup(expression)
        : tn_expression_rewrite(expression,
                                &(TnRewriter){replace_object, is_type, &reader, index_thrust});

    if (reader.refusal == NULL)
        return g_steal_pointer(&translated);
    g_propagate_error(error, reader.refusal);
    return NULL;
}

/* An expression for the same address, which `x` reads from the device; NULL for the host's. */
static char *device_address(TnCuda *cuda, TnPlace place, const char *address)
{
    const ObjectReader reader = {cuda, place};
    g_autofree char *number = evaluate_format(&reader, NULL, "(unsigned long)(%s)", address);
    guint64 value = number != NULL ? g_ascii_strtoull(number, NULL, 0) : 0;

    if (tn_cuda_memory_at(cuda, value) != TN_MEMORY_DEVICE)
        return NULL;
    return g_strdup_printf("(@global int *)0x%" G_GINT64_MODIFIER "x", value);
}

char *tn_cuda_translate_command(TnCuda *cuda, TnPlace place, const char *line, GError **error)
{
    g_auto(GStrv) parts = g_regex_split_simple(
        "^((x|p|print|output|printf|call|set var|set variable)(?:/\\w+)?\\s+)", line, 0, 0);

    if (g_strv_length(parts) != 4 || tn_cuda_is_on_device(place))
        return g_strdup(line);

    g_autofree char *expression = tn_cuda_translate(cuda, place, parts[3], error);

    if (expression == NULL)
        return NULL;

    g_autofree char *address =
        strcmp(parts[2], "x") == 0 ? device_address(cuda, place, expression) : NULL;

    return g_strconcat(parts[1], address != NULL ? address : expression, NULL);
}

/* Lines of "ADDRESS:\t0x00\t0x40...". */
static GByteArray *read_dump(const char *dump)
{
    GByteArray *bytes = g_byte_array_new();

    for (const char *at = dump; (at = strstr(at, "\t0x")) != NULL; at++) {
        guint8 byte = (guint8)g_ascii_strtoull(at + 1, NULL, 16);

        g_byte_array_append(bytes, &byte, 1);
    }
    return bytes;
}

GByteArray *tn_cuda_read_memory(TnBackend *base, TnPlace place, const char *address, size_t count,
                                GError **error)
{
    TnCuda *cuda = tn_cuda(base);
    g_autofree char *translated = tn_cuda_translate(cuda, place, address, error);

    if (translated == NULL)
        return NULL;

    g_autofree char *on_device = device_address(cuda, place, translated);

    if (on_device == NULL)
        return tn_gdb_read_memory(base, place, translated, count, error);

    g_autofree char *line = g_strdup_printf("x/%zuxb %s", count, on_device);
    g_autofree char *dump = tn_gdb_command(base, place, line, error);

    return dump != NULL ? read_dump(dump) : NULL;
}

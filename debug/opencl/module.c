/* The lines that matter, of which each but a "#dbg_" record and a switch's cases is one value:
 *
 *     @sum.tile = internal addrspace(3) global [8 x float] undef, align 4, !dbg !0
 *     define spir_kernel void @sum(float addrspace(1)* %in, i32 %n) #0 !dbg !7 {
 *       %i = alloca i32, align 4
 *       call void @llvm.dbg.declare(metadata i32* %i, metadata !9, ...), !dbg !10
 *         #dbg_declare(ptr %i, !9, ...)
 *     }
 *
 * LLVM 19 brought the second way to declare a variable. */
#include "debug/opencl/module.h"

#include "debug/model.h"

#include <string.h>

enum {
    DEEPEST_SCOPE = 1000
};

typedef struct {
    TnClModule *module;
    TnClFunction *function; /* NULL between functions */
    GHashTable *values;     /* of that function, by "%name" */
} ModuleReader;

static void free_variable(TnClVariable *variable)
{
    g_free(variable->name);
    g_free(variable);
}

static void free_function(TnClFunction *function)
{
    g_free(function->name);
    g_ptr_array_unref(function->variables);
    g_free(function);
}

/* What follows the last ", !dbg " or " !dbg ": a string constant may hold those words too. */
static const char *attached(const TnClModule *module, const char *line)
{
    const char *at = g_strrstr(line, " !dbg ");

    return at != NULL ? tn_cl_metadata_find(module->metadata, at + strlen(" !dbg ")) : NULL;
}

static const char *file_of(const TnClModule *module, const char *scope)
{
    const char *node = tn_cl_node_child(module->metadata, scope, "file");
    g_autofree char *name = tn_cl_node_string(node, "filename");
    g_autofree char *folder = tn_cl_node_string(node, "directory");

    if (name == NULL || strcmp(name, TN_CL_INPUT) == 0)
        return name != NULL ? TN_CL_INPUT : NULL;

    g_autofree char *path =
        g_canonicalize_filename(name, folder != NULL && *folder == '/' ? folder : NULL);

    return g_string_chunk_insert_const(module->strings, path);
}

static void locate(const TnClModule *module, const char *location, TnClSpot *spot)
{
    spot->scope = tn_cl_node_child(module->metadata, location, "scope");
    spot->line = (int)tn_cl_node_number(location, "line");
    spot->column = (int)tn_cl_node_number(location, "column");
    spot->file = spot->line > 0 ? file_of(module, spot->scope) : NULL;
}

/* The name is the last word before END. */
static char *name_before(const char *start, const char *end)
{
    const char *name = g_strrstr_len(start, end - start, "%");

    return name != NULL ? g_strndup(name, (gsize)(end - name)) : g_strdup("");
}

/* Takes over NAME, which may be NULL. */
static TnClSpot *add_value(ModuleReader *reader, char *name)
{
    GArray *spots = reader->module->spots;
    TnClSpot spot = {reader->function};

    if (name != NULL)
        g_hash_table_insert(reader->values, name, GUINT_TO_POINTER(spots->len));
    g_array_append_val(spots, spot);
    return &g_array_index(spots, TnClSpot, spots->len - 1);
}

static void add_variable(const TnClModule *module, const char *node, TnClVariable model,
                         GPtrArray *list)
{
    model.name = tn_cl_node_string(node, "name");
    if (model.name == NULL)
        return;

    TnClVariable *variable = g_new(TnClVariable, 1);

    model.type = tn_cl_type_read(module->types, tn_cl_node_child(module->metadata, node, "type"));
    model.scope = tn_cl_node_child(module->metadata, node, "scope");
    model.argument = (int)tn_cl_node_number(node, "arg");
    *variable = model;
    g_ptr_array_add(list, variable);
}

static void read_global(ModuleReader *reader, const char *line)
{
    TnClModule *module = reader->module;
    const char *space = strstr(line, " addrspace(");
    TnClVariable model = {.value = module->spots->len};

    if (space != NULL)
        model.space = (TnClSpace)g_ascii_digit_value(space[strlen(" addrspace(")]);
    add_value(reader, NULL);
    add_variable(module, tn_cl_node_child(module->metadata, attached(module, line), "var"), model,
                 module->globals);
}

static void begin_function(ModuleReader *reader, const char *line)
{
    TnClModule *module = reader->module;
    const char *symbol = line + strcspn(line, "@");
    const char *at = tn_cl_scan_to(symbol, '(');
    TnClFunction *function = g_new(TnClFunction, 1);

    *function =
        (TnClFunction){tn_cl_node_string(attached(module, line), "name"), attached(module, line),
                       module->spots->len, .variables = TN_ARRAY_OF(free_variable)};
    if (function->name == NULL)
        function->name =
            at > symbol ? g_strndup(symbol + 1, (gsize)(at - symbol - 1)) : g_strdup("??");
    g_ptr_array_add(module->functions, function);
    g_hash_table_remove_all(reader->values);
    reader->function = function;
    while ((*at == '(' || *at == ',') && at[1] != ')') {
        const char *start = at + 1;

        at = tn_cl_scan_to(start, ',');
        add_value(reader, name_before(start, at));
    }
    function->entry = function->end = module->spots->len;
}

static void read_declaration(ModuleReader *reader, const char *arguments)
{
    const TnClModule *module = reader->module;
    const char *comma = tn_cl_scan_to(arguments, ',');
    g_autofree char *name = name_before(arguments, comma);
    void *value = NULL;

    if (g_hash_table_lookup_extended(reader->values, name, NULL, &value))
        add_variable(
            module, tn_cl_metadata_find(module->metadata, strchr(comma, '!')),
            (TnClVariable){.value = GPOINTER_TO_UINT(value), .declared = module->spots->len},
            reader->function->variables);
}

static void read_body_line(ModuleReader *reader, const char *line)
{
    GArray *spots = reader->module->spots;
    const char *call = strstr(line, " @llvm.dbg.");

    if (g_str_has_prefix(line, "    #dbg_declare(")) {
        read_declaration(reader, strchr(line, '(') + 1);
    } else if (g_str_has_prefix(line, "  ]") && spots->len > reader->function->entry) {
        locate(reader->module, attached(reader->module, line),
               &g_array_index(spots, TnClSpot, spots->len - 1));
    } else if (g_str_has_prefix(line, "  ") && line[2] != ' ') {
        TnClSpot *spot = add_value(
            reader, line[2] == '%' ? name_before(line, tn_cl_scan_to(line + 2, ' ')) : NULL);

        if (call == NULL)
            locate(reader->module, attached(reader->module, line), spot);
        else if (g_str_has_prefix(call, " @llvm.dbg.declare("))
            read_declaration(reader, strchr(call, '(') + 1);
    }
    reader->function->end = spots->len;
}

static void read_line(ModuleReader *reader, const char *line)
{
    if (line[0] == '}')
        reader->function = NULL;
    else if (reader->function != NULL)
        read_body_line(reader, line);
    else if (line[0] == '@')
        read_global(reader, line);
    else if (g_str_has_prefix(line, "define "))
        begin_function(reader, line);
}

TnClModule *tn_cl_module_read(const char *text)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    g_autoptr(GHashTable) values = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    TnClModule *module = g_new(TnClModule, 1);
    ModuleReader reader = {module, NULL, values};

    *module = (TnClModule){g_array_new(FALSE, FALSE, sizeof(TnClSpot)), TN_ARRAY_OF(free_function),
                           TN_ARRAY_OF(free_variable), .metadata = tn_cl_metadata_new(),
                           .strings = g_string_chunk_new(1 << 16)};
    module->types = tn_cl_types_new(module->metadata);
    for (char **line = lines; *line != NULL; line++) {
        if (**line == '!')
            tn_cl_metadata_add(module->metadata, g_string_chunk_insert(module->strings, *line));
    }
    for (char **line = lines; *line != NULL; line++)
        read_line(&reader, *line);
    return module;
}

void tn_cl_module_free(TnClModule *module)
{
    g_array_unref(module->spots);
    g_ptr_array_unref(module->functions);
    g_ptr_array_unref(module->globals);
    tn_cl_types_free(module->types);
    g_hash_table_unref(module->metadata);
    g_string_chunk_free(module->strings);
    g_free(module);
}

static bool encloses(const TnClModule *module, const char *outer, const char *scope)
{
    for (int depth = 0; scope != NULL && scope != outer && depth < DEEPEST_SCOPE; depth++)
        scope = tn_cl_node_child(module->metadata, scope, "scope");
    return scope == outer;
}

GPtrArray *tn_cl_module_visible(const TnClModule *module, guint32 instruction)
{
    const TnClSpot *spot = tn_cl_spot(module, instruction);
    const TnClFunction *function = spot->function;
    const char *scope = spot->scope != NULL ? spot->scope : function->scope;
    GPtrArray *visible = g_ptr_array_new();

    for (guint i = 0; i < module->globals->len; i++) {
        TnClVariable *variable = module->globals->pdata[i];

        if (tn_cl_node_is(variable->scope, "DICompileUnit")
            || encloses(module, variable->scope, scope))
            g_ptr_array_add(visible, variable);
    }
    for (guint i = 0; i < function->variables->len; i++) {
        TnClVariable *variable = function->variables->pdata[i];

        if (variable->declared <= instruction && encloses(module, variable->scope, scope))
            g_ptr_array_add(visible, variable);
    }
    return visible;
}

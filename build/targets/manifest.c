/* Turning targets into the graph runner's jobs. */

#include "build/targets/targets.h"

#include <stdlib.h>
#include <string.h>

#include "build/scan.h"
#include "build/targets/fortran.h"
#include "build/variant/record.h"

typedef struct {
    const char *name, *title;
    const char *compiler_variable, *compiler;
    const char *flags_variable, *flags_key;
} Language;

enum {
    C,
    CXX,
    FORTRAN,
    CUDA,
    LANGUAGES,
};

static const Language languages[LANGUAGES] = {
    {"c", "CC", "CC", "cc", "CFLAGS", "c-flags"},
    {"c++", "CXX", "CXX", "c++", "CXXFLAGS", "cxx-flags"},
    {"fortran", "FC", "FC", "gfortran", "FFLAGS", "fortran-flags"},
    {"cuda", "NVCC", "NVCC", "nvcc", "NVCCFLAGS", "cuda-flags"},
};

typedef struct {
    const TnTree *tree;
    GString *bytes;
} ManifestWriter;

/* Negative for a header. Assembler goes through the C compiler. */
static int language_of(const char *source)
{
    const char *name = tn_source_language(source);

    for (int i = 0; name != NULL && i < LANGUAGES; i++)
        if (strcmp(name, languages[i].name) == 0)
            return i;
    return name != NULL ? C : -1;
}

/* As in make: from the command line, else the environment, else `usual`. */
static void add_variable(const TnTree *tree, TnWords *argv, const char *name, const char *usual)
{
    const char *value = tree->remote == NULL ? g_getenv(name) : NULL;
    g_auto(GStrv) words = NULL;

    for (guint i = 0; i < tree->variables->len; i++) {
        const char *setting = tn_words_argv(tree->variables)[i];

        if (g_str_has_prefix(setting, name) && setting[strlen(name)] == '=')
            value = setting + strlen(name) + 1;
    }
    if (g_shell_parse_argv(value ?: usual, NULL, &words, NULL))
        tn_words_extend(argv, TN_STRV(words));
}

static TnWords *start_command(const TnTree *tree, int language)
{
    TnWords *argv = tn_words_new(NULL);

    add_variable(tree, argv, languages[language].compiler_variable, languages[language].compiler);
    if (argv->len == 0)
        tn_words_add(argv, languages[language].compiler, NULL);
    return argv;
}

static void add_key(const TnTree *tree, TnWords *argv, const TnBuildTarget *target, const char *key,
                    const char *prefix)
{
    g_auto(GStrv) words = tn_target_words(tree, target, key);

    for (char **word = words; *word != NULL; word++)
        tn_words_printf(argv, "%s%s", prefix, *word);
}

static char *objects_folder(const TnBuildTarget *target)
{
    return g_strdup_printf(TN_TARGETS_FOLDER "/%s%s", target->name,
                           target->kind == TN_TARGET_PROGRAM ? ".program" : ".library");
}

static TnWords *include_folders(const TnTree *tree, const TnBuildTarget *target)
{
    TnWords *folders = tn_words_new(NULL);

    add_key(tree, folders, target, "include", "");
    for (guint i = 0; i < target->libraries->len; i++)
        add_key(tree, folders, target->libraries->pdata[i], "include", "");
    return folders;
}

static void add_module_folders(TnWords *argv, const TnBuildTarget *target)
{
    g_autofree char *own = objects_folder(target);

    tn_words_printf(argv, "-J%s", own);
    for (guint i = 0; i < target->libraries->len; i++) {
        g_autofree char *folder = objects_folder(target->libraries->pdata[i]);

        tn_words_printf(argv, "-I%s", folder);
    }
}

/* The fields that all of a target's compiles in one language share. */
static GString *compile_fields(const TnTree *tree, const TnBuildTarget *target, int language)
{
    g_autoptr(TnWords) argv = start_command(tree, language);
    g_autoptr(TnWords) folders = include_folders(tree, target);
    GString *fields = g_string_new(NULL);

    add_variable(tree, argv, languages[language].flags_variable, "-g -O2");
    if (target->kind != TN_TARGET_PROGRAM)
        tn_words_add(argv, language == CUDA ? "-Xcompiler=-fPIC" : "-fPIC", NULL);
    add_key(tree, argv, target, "defines", "-D");
    for (guint i = 0; i < folders->len; i++)
        tn_words_printf(argv, "-I%s", tn_words_argv(folders)[i]);
    if (language == FORTRAN)
        add_module_folders(argv, target);
    add_variable(tree, argv, "CPPFLAGS", "");
    add_key(tree, argv, target, "flags", language == CUDA ? "-Xcompiler=" : "");
    add_key(tree, argv, target, languages[language].flags_key, "");
    tn_record_put_all(fields, "argument", tn_words_argv(argv));
    for (guint i = 0; i < target->needs->len; i++)
        tn_record_put(fields, "after",
                      tn_words_argv(((TnBuildTarget *)target->needs->pdata[i])->outputs)[0]);
    return fields;
}

static char *object_path(const char *folder, const char *source)
{
    return g_strconcat(folder, source[0] == '/' ? "/_" : "/", source, ".o", NULL);
}

/* Maps the name of each module and submodule to the file that shows a change in it. */
static void map_modules(const TnTree *tree, const TnBuildTarget *target, GHashTable *modules)
{
    g_autoptr(TnWords) folders = include_folders(tree, target);
    g_autofree char *folder = objects_folder(target);

    for (const char *const *source = tn_words_argv(target->sources); *source != NULL; source++) {
        g_autoptr(TnFortranUnit) unit = NULL;

        if (language_of(*source) != FORTRAN)
            continue;
        unit = tn_fortran_scan(tree->folder, *source, tn_words_argv(folders));
        for (const char *const *name = tn_words_argv(unit->provides); *name != NULL; name++) {
            bool is_module = strchr(*name, '@') == NULL;

            /* A submodule sees what is private to its parent, which no .mod file shows. */
            g_hash_table_insert(modules, g_strconcat(*name, is_module ? "@" : "", NULL),
                                object_path(folder, *source));
            if (is_module)
                g_hash_table_insert(modules, g_strdup(*name),
                                    g_strdup_printf("%s/%s.mod", folder, *name));
        }
    }
}

static GHashTable *visible_modules(const TnTree *tree, const TnBuildTarget *target)
{
    GHashTable *modules = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);

    for (guint i = 0; i < target->libraries->len; i++)
        map_modules(tree, target->libraries->pdata[i], modules);
    map_modules(tree, target, modules);
    return modules;
}

static void put_fortran_files(const ManifestWriter *writer, const TnBuildTarget *target,
                              const char *source, GHashTable *modules)
{
    g_autoptr(TnWords) folders = include_folders(writer->tree, target);
    g_autoptr(TnFortranUnit) unit =
        tn_fortran_scan(writer->tree->folder, source, tn_words_argv(folders));
    const char *const *provides = tn_words_argv(unit->provides);

    for (const char *const *name = provides; *name != NULL; name++)
        if (strchr(*name, '@') == NULL)
            tn_record_put(writer->bytes, "output", g_hash_table_lookup(modules, *name));
    for (const char *const *name = tn_words_argv(unit->uses); *name != NULL; name++) {
        g_autofree char *module = g_strndup(*name, strlen(*name) - g_str_has_suffix(*name, "@"));

        if (!g_strv_contains(provides, module))
            tn_record_put(writer->bytes, "input", g_hash_table_lookup(modules, *name));
    }
    tn_record_put_all(writer->bytes, "input", tn_words_argv(unit->includes));
}

static void put_title(GString *bytes, const char *action, const char *subject)
{
    g_string_append(g_string_append(bytes, "title="), action);
    g_string_append_c(g_string_append(g_string_append_c(bytes, ' '), subject), '\0');
}

static void put_compile(const ManifestWriter *writer, int language, const GString *shared,
                        const char *source, const char *object)
{
    GString *bytes = writer->bytes;

    put_title(bytes, languages[language].title, source);
    tn_record_put(bytes, "output", object);
    tn_record_put(bytes, "input", source);
    g_string_append_len(bytes, shared->str, (gssize)shared->len);
    if (language != FORTRAN && !g_str_has_suffix(source, ".s")) {
        g_autofree char *depfile = g_strdup(object);

        /* Which is where -MMD puts it. */
        depfile[strlen(depfile) - 1] = 'd';
        tn_record_put(bytes, "depfile", depfile);
        tn_record_put(bytes, "argument", "-MMD");
    }
    tn_record_put_all(bytes, "argument", (const char *[]){"-c", source, "-o", object, NULL});
}

static TnWords *put_compiles(const ManifestWriter *writer, const TnBuildTarget *target)
{
    g_autofree char *folder = objects_folder(target);
    g_autoptr(GHashTable) modules = NULL;
    GString *shared[LANGUAGES] = {NULL};
    TnWords *objects = tn_words_new(NULL);

    for (const char *const *source = tn_words_argv(target->sources); *source != NULL; source++) {
        int language = language_of(*source);
        char *object;

        if (language < 0)
            continue;
        if (shared[language] == NULL)
            shared[language] = compile_fields(writer->tree, target, language);
        if (language == FORTRAN && modules == NULL)
            modules = visible_modules(writer->tree, target);
        object = object_path(folder, *source);
        g_array_append_val(objects, object);
        put_compile(writer, language, shared[language], *source, object);
        if (language == FORTRAN)
            put_fortran_files(writer, target, *source, modules);
        tn_record_close(writer->bytes);
    }
    for (int i = 0; i < LANGUAGES; i++)
        if (shared[i] != NULL)
            g_string_free(shared[i], TRUE);
    return objects;
}

/* A set of bits, for the target and the libraries that go into it. */
static unsigned languages_in(const TnBuildTarget *target)
{
    unsigned found = 0;

    for (guint i = 0; i <= target->libraries->len; i++) {
        const TnBuildTarget *part =
            i < target->libraries->len ? target->libraries->pdata[i] : target;

        for (const char *const *source = tn_words_argv(part->sources); *source != NULL; source++)
            if (!g_str_has_suffix(*source, ".c") && language_of(*source) >= 0)
                found |= 1U << language_of(*source);
    }
    return found;
}

static void add_linker_option(TnWords *argv, const char *option, const char *value)
{
    tn_words_add(argv, "-Xlinker", NULL);
    tn_words_printf(argv, "%s=%s", option, value);
}

static void add_outside_libraries(const TnTree *tree, TnWords *argv, const TnBuildTarget *part)
{
    g_auto(GStrv) names = tn_target_words(tree, part, "libraries");

    add_key(tree, argv, part, "link-flags", "");
    for (char **name = names; *name != NULL; name++) {
        bool own = false;

        for (guint i = 0; i < part->libraries->len; i++)
            own |= strcmp(((TnBuildTarget *)part->libraries->pdata[i])->name, *name) == 0;
        if (!own)
            tn_words_printf(argv, **name == '-' || strchr(*name, '/') != NULL ? "%s" : "-l%s",
                            *name);
    }
}

static void add_libraries(const ManifestWriter *writer, TnWords *argv, const TnBuildTarget *target)
{
    for (guint i = 0; i < target->libraries->len; i++) {
        const TnBuildTarget *library = target->libraries->pdata[i];
        const char *path = tn_words_argv(library->outputs)[0];
        g_autofree char *way =
            tn_way_between(writer->tree, tn_words_argv(target->outputs)[0], path);
        g_autofree char *search = g_strconcat("$ORIGIN", way, NULL);

        tn_record_put(writer->bytes, "input", path);
        tn_words_add(argv, path, NULL);
        if (library->kind == TN_TARGET_SHARED)
            add_linker_option(argv, "-rpath", search);
    }
    add_outside_libraries(writer->tree, argv, target);
    for (guint i = 0; i < target->libraries->len; i++)
        if (((TnBuildTarget *)target->libraries->pdata[i])->kind == TN_TARGET_STATIC)
            add_outside_libraries(writer->tree, argv, target->libraries->pdata[i]);
}

static TnWords *link_command(const ManifestWriter *writer, const TnBuildTarget *target,
                             const TnWords *objects)
{
    const char *output = tn_words_argv(target->outputs)[0];
    unsigned found = languages_in(target);
    int linker = found != 0 ? (int)g_bit_storage(found) - 1 : C;
    g_autofree char *name = g_path_get_basename(output);
    TnWords *argv = start_command(writer->tree, linker);

    add_variable(writer->tree, argv, "LDFLAGS", "");
    add_key(writer->tree, argv, target, "flags", linker == CUDA ? "-Xcompiler=" : "");
    if (linker == CUDA)
        add_key(writer->tree, argv, target, "cuda-flags", "");
    if (target->kind == TN_TARGET_SHARED) {
        tn_words_add(argv, "-shared", NULL);
        add_linker_option(argv, "-soname", name);
    }
    tn_words_add(argv, "-o", output, NULL);
    tn_words_extend(argv, tn_words_argv(objects));
    add_libraries(writer, argv, target);
    if (linker == FORTRAN && (found & 1U << CXX))
        tn_words_add(argv, "-lstdc++", NULL);
    if (linker == CUDA && (found & 1U << FORTRAN))
        tn_words_add(argv, "-lgfortran", NULL);
    add_variable(writer->tree, argv, "LDLIBS", *target->section == '\0' ? "-lm -lpthread" : "");
    return argv;
}

static void put_compiled_target(const ManifestWriter *writer, const TnBuildTarget *target)
{
    g_autoptr(TnWords) objects = put_compiles(writer, target);
    g_autofree char *folder = objects_folder(target);
    g_autofree char *response = g_strconcat(folder, "/arguments", NULL);
    const char *output = tn_words_argv(target->outputs)[0];
    g_autoptr(TnWords) argv = NULL;

    put_title(writer->bytes, target->kind == TN_TARGET_STATIC ? "AR" : "LINK", output);
    tn_record_put(writer->bytes, "output", output);
    tn_record_put_all(writer->bytes, "input", tn_words_argv(objects));
    if (target->kind == TN_TARGET_STATIC) {
        /* `q`, since objects from two folders may have one name. */
        argv = tn_words_new("ar", "qcs", output, NULL);
        tn_words_extend(argv, tn_words_argv(objects));
        tn_record_put(writer->bytes, "fresh", "");
    } else {
        argv = link_command(writer, target, objects);
    }
    tn_record_put_all(writer->bytes, "argument", tn_words_argv(argv));
    tn_record_put(writer->bytes, "response", response);
    tn_record_close(writer->bytes);
}

GString *tn_targets_manifest(const TnTree *tree, const GPtrArray *targets)
{
    ManifestWriter writer = {tree, g_string_new(NULL)};

    for (guint i = 0; i < targets->len; i++) {
        const TnBuildTarget *target = targets->pdata[i];

        if (target->kind == TN_TARGET_COMMAND)
            tn_put_command_job(tree, target, writer.bytes);
        else if (target->kind == TN_TARGET_JAR)
            tn_put_jar_job(tree, target, writer.bytes);
        else
            put_compiled_target(&writer, target);
    }
    return writer.bytes;
}

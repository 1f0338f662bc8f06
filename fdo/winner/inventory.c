#include "fdo/winner/inventory.h"

#include "agent/shim/checksum.h"
#include "agent/shim/protocol.h"
#include "base/file.h"
#include "binary/elf.h"
#include "build/scan.h"
#include "build/variant/ledger.h"
#include "fdo/family/family.h"

enum {
    FORMAT_VERSION = 1,
};

/* The marks in one file. */
typedef struct {
    GHashTable *compiles; /* maps "IDENTITY SOURCE" to its misfits, each after a space */
    char *link;
    bool has_bolt;
} Marks;

static void clear_marks(Marks *marks)
{
    g_clear_pointer(&marks->compiles, g_hash_table_unref);
    g_free(marks->link);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Marks, clear_marks)

/* The whole file is searched, so that one reader serves for archives and for Clang's bitcode. */
static bool read_marks(const char *path, Marks *marks, GError **error)
{
    g_autoptr(GMappedFile) file = tn_map_file(path, error);
    g_autoptr(GRegex) regex = g_regex_new(
        TN_COMPILE_MARK "([a-z]+-[0-9a-f.]* \\d+)([ \\d]*)>|" TN_LINK_MARK "([a-z]+-[0-9a-f.]+)>",
        G_REGEX_RAW, 0, NULL);
    g_autoptr(TnElf) elf = tn_elf_open(path, NULL);
    g_autoptr(GMatchInfo) match = NULL;

    *marks = (Marks){g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                     .has_bolt = elf != NULL && tn_elf_has_section(elf, ".note.bolt_info")};
    if (file == NULL)
        return false;
    g_regex_match_full(regex, g_mapped_file_get_contents(file) ?: "",
                       (gssize)g_mapped_file_get_length(file), 0, 0, &match, NULL);
    for (; g_match_info_matches(match); g_match_info_next(match, NULL))
        if (g_match_info_get_match_count(match) <= 3)
            g_hash_table_insert(marks->compiles, g_match_info_fetch(match, 1),
                                g_match_info_fetch(match, 2));
        else if (marks->link == NULL)
            marks->link = g_match_info_fetch(match, 3);
    return true;
}

static uint32_t checksum_of(const char *text)
{
    return posix_checksum(text, strlen(text));
}

static const char *name_of(const char *path)
{
    return strrchr(path, '/') != NULL ? strrchr(path, '/') + 1 : path;
}

/* Maps the checksum of each name to a source that has it. */
static GHashTable *index_sources(const TnBuild *winner)
{
    GHashTable *index = g_hash_table_new(NULL, NULL);

    for (guint i = 0; i < winner->result->outputs->len; i++)
        for (char **source = ((const TnOutput *)winner->result->outputs->pdata[i])->sources;
             *source != NULL; source++)
            g_hash_table_insert(index, GUINT_TO_POINTER(checksum_of(name_of(*source))), *source);
    return index;
}

static json_t *list_units(const Marks *marks, GHashTable *sources, const char *project,
                          json_t *unprofiled)
{
    g_autoptr(GPtrArray) sorted = tn_sorted_keys(marks->compiles);
    json_t *units = json_object();

    for (guint i = 0; i < sorted->len; i++) {
        const char *mark = sorted->pdata[i];
        const char *source =
            g_hash_table_lookup(sources, GUINT_TO_POINTER(strtoul(strchr(mark, ' '), NULL, 10)));
        g_autofree char *way = source != NULL ? tn_relative_path(project, source) : NULL;

        if (way == NULL)
            continue;

        g_autofree char *whole = g_strconcat("*", name_of(source), NULL);
        g_autofree char *misfit = g_strdup_printf(" %u", checksum_of(whole));
        json_object_set_new(units, way, json_string(mark));
        if (g_str_has_suffix(g_hash_table_lookup(marks->compiles, mark), misfit))
            json_object_set_new(unprofiled, way, json_true());
    }
    return units;
}

/* A flag that compiles have too does nothing in a link without LTO. */
static bool link_matters(const TnVariant *variant)
{
    const TnFamilyFlags *families[] = {&variant->gcc, &variant->clang};

    for (size_t i = 0; i < G_N_ELEMENTS(families); i++)
        for (guint j = 0; j < families[i]->flags[TN_FLAGS_LINK]->len; j++)
            if (!g_ptr_array_find_with_equal_func(families[i]->flags[TN_FLAGS_COMPILE],
                                                  families[i]->flags[TN_FLAGS_LINK]->pdata[j],
                                                  g_str_equal, NULL))
                return true;
    return variant->post_link != NULL;
}

static json_t *describe_file(const TnLab *lab, const TnBuild *winner, const char *path,
                             GHashTable *sources, bool with_link)
{
    g_autofree char *copy = tn_image_file(winner->image, path);
    g_autofree char *way = tn_relative_path(tn_lab_project(lab), path);
    g_autoptr(json_t) unprofiled = json_object();
    g_auto(Marks) marks = {0};

    return copy != NULL && read_marks(copy, &marks, NULL)
        ? json_pack("{so ss* sb so sO}", "path", tn_json_text(way), "link",
                    with_link ? marks.link : NULL, "bolt", marks.has_bolt, "units",
                    list_units(&marks, sources, tn_lab_project(lab), unprofiled), "unprofiled",
                    unprofiled)
        : NULL;
}

static const char *language_of(const char *compiler)
{
    if (strstr(compiler, "++") != NULL)
        return "c++";
    return g_regex_match_simple("fort|flang|f77|f95", compiler, G_REGEX_RAW, 0) ? "fortran" : "c";
}

static void note_compiler(json_t *compilers, const TnLab *lab, const char *path)
{
    const char *language = language_of(name_of(path));

    if (json_object_get(compilers, language) != NULL)
        return;

    const TnCompiler *compiler = tn_compiler_probe_on(tn_lab_host(lab), path, NULL);
    g_autofree char *archiver = compiler != NULL
        ? tn_compiler_find_tool(compiler,
                                compiler->family == TN_COMPILER_GCC ? "gcc-ar" : "llvm-ar")
        : NULL;
    json_object_set_new(compilers, language, tn_json_text(name_of(path)));
    if (archiver != NULL)
        json_object_set_new(compilers, "archiver", tn_json_text(name_of(archiver)));
}

json_t *tn_inventory_take(const TnLab *lab, const TnBuild *winner, const TnVariant *variant)
{
    g_autoptr(GHashTable) sources = index_sources(winner);
    g_autoptr(TnWords) paths = tn_words_new(NULL);
    json_t *compilers = json_object(), *files = json_array();

    for (guint i = 0; i < winner->result->outputs->len; i++) {
        const TnOutput *output = winner->result->outputs->pdata[i];

        if (output->compiler != NULL && output->family != TN_COMPILER_OTHER)
            note_compiler(compilers, lab, output->compiler);
        if (output->kind != TN_OUTPUT_OBJECT)
            tn_words_add(paths, output->path, NULL);
    }
    tn_words_sort(paths);
    for (const char *const *path = tn_words_argv(paths); *path != NULL; path++)
        json_array_append_new(files,
                              describe_file(lab, winner, *path, sources, link_matters(variant)));
    return json_pack("{si so so}", "version", FORMAT_VERSION, "compilers", compilers, "files",
                     files);
}

static bool is_sound(json_t *inventory)
{
    json_t *files = NULL, *units = NULL;
    const char *path = NULL;
    int version = 0;

    if (json_unpack(inventory, "{si so}", "version", &version, "files", &files) != 0)
        return false;
    for (size_t i = 0; i < json_array_size(files); i++)
        if (json_unpack(json_array_get(files, i), "{ss so}", "path", &path, "units", &units) != 0)
            return false;
    return version == FORMAT_VERSION && json_is_array(files);
}

bool tn_inventory_load(const char *folder, json_t **inventory, GError **error)
{
    g_autofree char *path = g_build_filename(folder, TN_INVENTORY_FILE, NULL);
    g_autoptr(json_t) loaded = json_load_file(path, 0, NULL);

    *inventory = is_sound(loaded) ? g_steal_pointer(&loaded) : NULL;
    return *inventory != NULL || !g_file_test(path, G_FILE_TEST_EXISTS)
        || tn_fail(error,
                   "%s is damaged, or from a newer tunan\n`tunan fdo --refresh` writes it anew.",
                   path);
}

static const char *text_in(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

/* Installing may add a version to a name, or take one away. */
static bool are_namesakes(const char *one, const char *other)
{
    size_t length = strcspn(one, ".-");

    return strncmp(one, other, length) == 0 && strcspn(other, ".-") == length
        && g_str_has_suffix(one, ".a") == g_str_has_suffix(other, ".a");
}

/* The marks that it has count first, then its name, and then the marks that it lacks. */
static double likeness(json_t *file, const Marks *marks, const char *path)
{
    const char *source = NULL, *name = name_of(text_in(file, "path"));
    json_t *units = json_object_get(file, "units"), *mark = NULL;
    double score = 0;

    json_object_foreach(units, source, mark)
        score += g_hash_table_contains(marks->compiles, json_string_value(mark) ?: "");
    score += g_str_equal(name, name_of(path)) ? 0.75 : are_namesakes(name, name_of(path)) ? 0.5 : 0;
    return score > 0 ? score + 0.2 / (double)(1 + json_object_size(units)) : 0;
}

static json_t *find_counterpart(const json_t *inventory, const Marks *marks, const char *path)
{
    const json_t *files = json_object_get(inventory, "files");
    json_t *best = json_array_size(files) == 1 ? json_array_get(files, 0) : NULL;
    double most = 0;

    for (size_t i = 0; i < json_array_size(files); i++) {
        double score = likeness(json_array_get(files, i), marks, path);

        if (score > most) {
            best = json_array_get(files, i);
            most = score;
        }
    }
    return best;
}

static void compare_units(TnInspection *inspection, const json_t *file, const Marks *marks,
                          const char *folder)
{
    const char *source = NULL;
    json_t *units = json_object_get(file, "units"), *mark = NULL;

    json_object_foreach(units, source, mark) {
        const char *misfits = g_hash_table_lookup(marks->compiles, json_string_value(mark) ?: "");
        g_autofree char *path = g_build_filename(folder, source, NULL);

        if (misfits == NULL && !g_file_test(path, G_FILE_TEST_EXISTS))
            continue;
        inspection->units++;
        if (misfits == NULL)
            g_ptr_array_add(inspection->plain_units, (void *)source);
        if (json_object_get(json_object_get(file, "unprofiled"), source) != NULL)
            continue;
        for (const char *next = misfits; next != NULL && *next == ' '; next = strchr(next + 1, ' '))
            g_hash_table_add(inspection->misfits, GUINT_TO_POINTER(strtoul(next, NULL, 10)));
    }
}

TnInspection *tn_inspect(const json_t *inventory, const char *folder, const char *path,
                         GError **error)
{
    g_auto(Marks) marks = {0};
    TnOutputKind kind;

    if (!read_marks(path, &marks, error))
        return NULL;
    if (!tn_sniff_product(path, &kind) || kind == TN_OUTPUT_OBJECT) {
        tn_fail(error,
                "%s is not a program or library\n"
                "Name the linked file itself, and not a script that starts it.",
                path);
        return NULL;
    }

    json_t *file = find_counterpart(inventory, &marks, path);
    const char *link = kind != TN_OUTPUT_ARCHIVE ? text_in(file, "link") : NULL;
    TnInspection *inspection = g_new(TnInspection, 1);
    *inspection =
        (TnInspection){g_strdup(path),
                       text_in(file, "path"),
                       .plain_units = g_ptr_array_new(),
                       .misfits = g_hash_table_new(NULL, NULL),
                       .lacks_link = link != NULL && g_strcmp0(link, marks.link) != 0,
                       .lacks_bolt = kind != TN_OUTPUT_ARCHIVE
                           && json_is_true(json_object_get(file, "bolt")) && !marks.has_bolt};
    compare_units(inspection, file, &marks, folder);
    inspection->has_other_marks =
        inspection->plain_units->len == inspection->units && g_hash_table_size(marks.compiles) > 0;
    return inspection;
}

void tn_inspection_free(TnInspection *inspection)
{
    g_ptr_array_unref(inspection->plain_units);
    g_hash_table_unref(inspection->misfits);
    g_free(inspection->path);
    g_free(inspection);
}

static bool has_misfit(const TnInspection *inspection, const char *name, size_t length)
{
    return g_hash_table_contains(inspection->misfits,
                                 GUINT_TO_POINTER(posix_checksum(name, length)));
}

/* To make its name unique, Clang mangles a static function of C as it would one of C++. */
bool tn_inspection_has_misfit(const TnInspection *inspection, const char *name)
{
    char *plain = NULL;
    size_t length = g_str_has_prefix(name, "_ZL") ? strtoul(name + strlen("_ZL"), &plain, 10) : 0;

    return has_misfit(inspection, name, name[0] == '*' ? strlen(name) : strcspn(name, "."))
        || (length > 0 && has_misfit(inspection, plain, strnlen(plain, length)));
}

/* The ledger knows of other build folders. */
static char *find_latest(const char *folder, const char *way, const TnLedger *ledger)
{
    g_autofree char *recipe = g_build_filename(folder, TN_KEPT_FILE, NULL);
    g_autofree char *own = g_canonicalize_filename(way, folder);
    const char *latest = tn_file_is_newer(recipe, own) ? recipe : own;

    for (guint i = 0; i < ledger->entries->len; i++) {
        const TnEntry *entry = ledger->entries->pdata[i];

        if (!entry->removed && g_str_equal(name_of(entry->path), name_of(way))
            && tn_file_is_newer(entry->path, latest))
            latest = entry->path;
    }
    return latest != recipe ? g_strdup(latest) : NULL;
}

GPtrArray *tn_inspect_tree(const json_t *inventory, const char *folder)
{
    const json_t *files = json_object_get(inventory, "files");
    g_autofree char *state = tn_project_state_folder(folder);
    g_autofree char *ledger_path = g_build_filename(state, "build", "ledger", NULL);
    g_autoptr(TnLedger) ledger = tn_ledger_load(ledger_path);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    GPtrArray *inspections = g_ptr_array_new_with_free_func((GDestroyNotify)tn_inspection_free);

    for (size_t i = 0; i < json_array_size(files); i++) {
        g_autofree char *path =
            find_latest(folder, text_in(json_array_get(files, i), "path"), ledger);
        TnInspection *inspection = path != NULL && !g_hash_table_contains(seen, path)
            ? tn_inspect(inventory, folder, path, NULL)
            : NULL;

        if (inspection != NULL) {
            g_ptr_array_add(inspections, inspection);
            g_hash_table_add(seen, inspection->path);
        }
    }
    return inspections;
}

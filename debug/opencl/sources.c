#include "debug/opencl/sources.h"

#include "base/file.h"
#include "base/home.h"
#include "debug/model.h"

#include <string.h>

enum {
    LARGEST_FILE = 16 << 20,
    DEEPEST_FOLDER = 4,
    MOST_NAMES = 50000
};

typedef struct {
    char *path;
    bool named;
} KernelFile;

struct TnClFiles {
    GPtrArray *files;
    GHashTable *by_path;
};

typedef struct {
    const char *path;
    bool named;
    size_t length;
    int first, last; /* lines of the source */
    int shift;       /* from one of those to the file's */
} SourcePart;

struct TnClSource {
    char *text, *plain;
    GArray *parts;
    char *copy;
};

static void free_file(KernelFile *file)
{
    g_free(file->path);
    g_free(file);
}

TnClFiles *tn_cl_files_new(void)
{
    TnClFiles *files = g_new(TnClFiles, 1);

    *files = (TnClFiles){TN_ARRAY_OF(free_file), g_hash_table_new(g_str_hash, g_str_equal)};
    return files;
}

void tn_cl_files_free(TnClFiles *files)
{
    g_hash_table_unref(files->by_path);
    g_ptr_array_unref(files->files);
    g_free(files);
}

static KernelFile *add_file(TnClFiles *files, const char *path)
{
    KernelFile *file = g_hash_table_lookup(files->by_path, path);

    if (file == NULL && g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
        file = g_new(KernelFile, 1);
        *file = (KernelFile){g_strdup(path)};
        g_ptr_array_add(files->files, file);
        g_hash_table_insert(files->by_path, file->path, file);
    }
    return file;
}

bool tn_cl_files_name(TnClFiles *files, const char *path)
{
    KernelFile *file = add_file(files, path);

    if (file == NULL || file->named)
        return false;
    file->named = true;
    return true;
}

bool tn_cl_is_source_name(const char *path)
{
    static const char *const endings[] = {".cl", ".clh", ".ocl", ".opencl", NULL};
    g_autofree char *ending = g_ascii_strdown(strrchr(path, '.') ?: "", -1);

    return g_strv_contains(endings, ending);
}

/* Level by level, so that a crowded folder far down cannot use up what the near ones need. */
void tn_cl_files_search(TnClFiles *files, const char *path)
{
    g_autoptr(GPtrArray) paths = TN_ARRAY_OF(g_free);
    guint next = 0;

    g_ptr_array_add(paths, g_strdup(path));
    for (int depth = 0; depth <= DEEPEST_FOLDER + 1; depth++) {
        for (guint end = paths->len; next < end; next++) {
            const char *at = paths->pdata[next];
            bool is_file = tn_cl_is_source_name(at) && add_file(files, at) != NULL;
            g_autoptr(GPtrArray) names =
                !is_file && depth <= DEEPEST_FOLDER && paths->len < MOST_NAMES
                ? tn_list_folder(at, NULL)
                : NULL;

            for (guint i = 0; names != NULL && i < names->len; i++) {
                if (*(const char *)names->pdata[i] != '.')
                    g_ptr_array_add(paths, g_build_filename(at, names->pdata[i], NULL));
            }
        }
    }
}

/* With the same lines, less a BOM and the blanks at their ends, which a program may drop. */
static char *make_plain(const char *text)
{
    g_auto(GStrv) lines =
        g_strsplit(g_str_has_prefix(text, "\xef\xbb\xbf") ? text + 3 : text, "\n", -1);

    for (char **line = lines; *line != NULL; line++)
        g_strchomp(*line);
    return g_strchomp(g_strjoinv("\n", lines));
}

static int count_newlines(const char *text, size_t length)
{
    int count = 0;

    for (size_t i = 0; i < length; i++)
        count += text[i] == '\n';
    return count;
}

TnClSource *tn_cl_source_new(const char *text)
{
    TnClSource *source = g_new(TnClSource, 1);

    *source = (TnClSource){g_strdup(text), make_plain(text),
                           g_array_new(FALSE, FALSE, sizeof(SourcePart))};
    return source;
}

void tn_cl_source_free(TnClSource *source)
{
    g_free(source->text);
    g_free(source->plain);
    g_array_unref(source->parts);
    g_free(source->copy);
    g_free(source);
}

static void match_file(TnClSource *source, const KernelFile *file)
{
    g_autofree char *text = tn_read_file(file->path, LARGEST_FILE, NULL, NULL);
    g_autofree char *plain = make_plain(text != NULL ? text : "");
    size_t blank = strspn(plain, "\n");
    const char *found = plain[blank] != '\0' ? strstr(source->plain, plain + blank) : NULL;

    if (found == NULL)
        return;

    SourcePart part = {file->path, file->named, strlen(plain + blank)};

    part.first = 1 + count_newlines(source->plain, (size_t)(found - source->plain));
    part.last = part.first + count_newlines(found, part.length);
    part.shift = 1 + (int)blank - part.first;
    g_array_append_val(source->parts, part);
}

/* A short file may be part of a longer one by chance. */
static int compare_parts(const void *a, const void *b)
{
    const SourcePart *left = a;
    const SourcePart *right = b;

    if (left->named != right->named)
        return right->named - left->named;
    return (right->length > left->length) - (right->length < left->length);
}

bool tn_cl_source_match(TnClSource *source, const TnClFiles *files)
{
    g_array_set_size(source->parts, 0);
    for (guint i = 0; i < files->files->len; i++)
        match_file(source, files->files->pdata[i]);
    g_array_sort(source->parts, compare_parts);
    return source->parts->len > 0;
}

static char *make_copy(const char *text)
{
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
    g_autofree char *name = g_strdup_printf("opencl/%.16s", digest);
    g_autofree char *folder = tn_home_path(TN_HOME_CACHE, name);
    char *path = g_build_filename(folder, "embedded.cl", NULL);

    /* Without the copy there are still lines and variables. */
    if (tn_make_folders(folder, NULL))
        tn_write_file(path, text, strlen(text), NULL);
    return path;
}

const char *tn_cl_source_locate(TnClSource *source, int *line)
{
    for (guint i = 0; i < source->parts->len; i++) {
        const SourcePart *part = &g_array_index(source->parts, SourcePart, i);

        if (*line >= part->first && *line <= part->last) {
            *line += part->shift;
            return part->path;
        }
    }
    if (source->copy == NULL && *source->text != '\0')
        source->copy = make_copy(source->text);
    return source->copy;
}

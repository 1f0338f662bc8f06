#include "debug/array/export.h"

#include "base/file.h"

#include <string.h>

enum {
    NPY_ALIGNMENT = 64
};

typedef struct {
    const TnArray *array;
    GString *file;
} Export;

static bool has_extension(const char *path, const char *extension)
{
    return g_ascii_strcasecmp(strrchr(path, '.') ?: "", extension) == 0;
}

bool tn_array_check_export(const char *path, GError **error)
{
    return has_extension(path, ".npy") || has_extension(path, ".csv")
        || tn_fail_as(error, TN_ERROR_USAGE, "%s: the file's name must end in .npy or .csv", path);
}

/* Version 1.0: a magic string, the length of the header, and that as a Python dictionary. */
static void begin_npy(const TnArray *array, GString *file)
{
    static const char magic[] = "\x93NUMPY\1\0\0\0";
    static const char kinds[] = {
        [TN_ELEMENT_SIGNED] = 'i', [TN_ELEMENT_UNSIGNED] = 'u', [TN_ELEMENT_FLOAT] = 'f'};

    g_string_append_len(file, magic, sizeof magic - 1);
    g_string_append_printf(file, "{'descr': '<%c%d', 'fortran_order': %s, 'shape': (",
                           array->is_complex ? 'c' : kinds[array->kind], array->size,
                           array->is_fortran ? "True" : "False");
    for (int i = 0; i < array->dimensions; i++)
        g_string_append_printf(file, "%" G_GUINT64_FORMAT ",", array->dimension[i].count);
    g_string_append(file, ")}");
    while ((file->len + 1) % NPY_ALIGNMENT != 0)
        g_string_append_c(file, ' ');
    g_string_append_c(file, '\n');

    guint16 length = GUINT16_TO_LE((guint16)(file->len - (sizeof magic - 1)));

    memcpy(file->str + sizeof magic - 1 - sizeof length, &length, sizeof length);
}

static bool add_bytes(const guint8 *elements, guint64 first, size_t count, void *data)
{
    Export *export = data;

    g_string_append_len(export->file, (const char *)elements, (gssize)count * export->array->size);
    return true;
}

/* Complex numbers are written as NumPy reads them: 1.5-2j. */
static void add_cell(const TnArray *array, const guint8 *element, GString *file)
{
    size_t size = (size_t)array->size / (array->is_complex ? 2 : 1);

    tn_scalar_format(file, array->kind, element, size);
    if (!array->is_complex)
        return;

    gsize joint = file->len;

    tn_scalar_format(file, array->kind, element + size, size);
    if (file->str[joint] != '-')
        g_string_insert_c(file, (gssize)joint, '+');
    g_string_append_c(file, 'j');
}

static bool add_cells(const guint8 *elements, guint64 first, size_t count, void *data)
{
    Export *export = data;
    const TnArray *array = export->array;
    guint64 width = array->dimensions > 1 ? array->dimension[array->dimensions - 1].count : 1;

    for (guint64 at = first; at < first + count; at++, elements += array->size) {
        add_cell(array, elements, export->file);
        g_string_append_c(export->file, (at + 1) % width == 0 ? '\n' : ',');
    }
    return true;
}

/* Fortran's rows are scattered through memory, so the array is read in its own order first. */
static bool add_rows(TnSession *session, TnPlace place, TnArray *array, Export *export,
                     GError **error)
{
    if (array->is_fortran && !tn_array_load(session, place, array, error))
        return false;

    TnArray rows = *array;

    rows.is_fortran = false;
    return tn_array_visit(session, place, &rows, add_cells, export, error);
}

bool tn_array_export(TnSession *session, TnPlace place, TnArray *array, const char *path,
                     GError **error)
{
    g_autoptr(GString) file = g_string_new(NULL);
    Export export = {array, file};
    bool is_npy = has_extension(path, ".npy");

    if (is_npy)
        begin_npy(array, file);
    return (is_npy ? tn_array_visit(session, place, array, add_bytes, &export, error)
                   : add_rows(session, place, array, &export, error))
        && tn_write_file(path, file->str, file->len, error);
}

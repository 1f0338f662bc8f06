#include "fdo/lab/image.h"

#include "base/file.h"

#include <string.h>

TnImage *tn_image_new(const TnImage *parent, const char *images)
{
    static unsigned count;
    TnImage *image = g_new(TnImage, 1);

    count++;
    *image = (TnImage){parent, count, g_strdup_printf("%s/%u", images, count), tn_listing_new()};
    return image;
}

void tn_image_free(TnImage *image)
{
    g_hash_table_unref(image->files);
    g_free(image->folder);
    g_free(image);
}

/* A file that has gone since it was seen is taken for one that was not there. */
bool tn_image_take(TnImage *image, const char *prefix, const char *path, TnFileState state,
                   GError **error)
{
    g_autofree char *from = g_strconcat(prefix, path, NULL);
    g_autofree char *to = g_strconcat(image->folder, path, NULL);
    g_autoptr(GError) failure = NULL;

    if (S_ISDIR(state.mode))
        tn_make_folders(to, &failure);
    else if (state.mode != 0)
        tn_clone_file(from, to, &failure);
    if (failure != NULL && tn_file_state(from).mode != 0) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    tn_listing_put(image->files, path, failure == NULL ? state : (TnFileState){0});
    return true;
}

bool tn_image_put(TnImage *image, const char *path, const char *text, GError **error)
{
    g_autofree char *copy = g_strconcat(image->folder, path, NULL);
    g_autofree char *folder = g_path_get_dirname(copy);
    g_autofree char *parent = g_path_get_dirname(path);
    bool done = text == NULL
        ? tn_remove_tree(copy, error)
        : tn_make_folders(folder, error) && tn_write_file(copy, text, strlen(text), error);

    if (done && text != NULL && g_str_has_prefix(text, "#!"))
        done = tn_make_executable(copy, error);
    if (text != NULL && tn_image_holder(image, parent) == NULL)
        tn_listing_put(image->files, parent, tn_file_state(folder));
    tn_listing_put(image->files, path, tn_file_state(copy));
    return done;
}

const TnImage *tn_image_holder(const TnImage *image, const char *path)
{
    for (; image != NULL; image = image->parent) {
        const TnFileState *state = g_hash_table_lookup(image->files, path);

        if (state != NULL)
            return state->mode != 0 ? image : NULL;
    }
    return NULL;
}

char *tn_image_file(const TnImage *image, const char *path)
{
    const TnImage *holder = tn_image_holder(image, path);

    return holder != NULL ? g_strconcat(holder->folder, path, NULL) : NULL;
}

GHashTable *tn_image_flatten(const TnImage *image, const TnImage *stop)
{
    GHashTable *holders = g_hash_table_new(g_str_hash, g_str_equal);
    GHashTableIter each;
    void *path;

    for (; image != stop && image != NULL; image = image->parent)
        for (g_hash_table_iter_init(&each, image->files);
             g_hash_table_iter_next(&each, &path, NULL);)
            if (!g_hash_table_contains(holders, path))
                g_hash_table_insert(holders, path, (void *)image);
    return holders;
}

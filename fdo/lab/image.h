/* An image is the content of a scope at one moment. It holds copies of the files in which it
 * differs from its parent, so a candidate costs only the room of its outputs. */
#pragma once

#include "fdo/lab/file_set.h"

typedef struct TnImage {
    const struct TnImage *parent; /* NULL for the snapshot, which holds everything */
    unsigned id;                  /* from 1 */
    char *folder;                 /* the prefix of its copies */
    TnListing *files;             /* with a mode of 0 for each that it lacks */
    bool is_build;                /* its objects are a compiler's */
} TnImage;

/* PARENT must outlive it. Its copies go in a new folder below IMAGES. */
TnImage *tn_image_new(const TnImage *parent, const char *images);
void tn_image_free(TnImage *image);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnImage, tn_image_free)

/* Takes in what the copy at PREFIX has at PATH, which was seen as STATE. */
bool tn_image_take(TnImage *image, const char *prefix, const char *path, TnFileState state,
                   GError **error);

/* Gives it a file with that content, or with NULL none. A script can be run. */
bool tn_image_put(TnImage *image, const char *path, const char *text, GError **error);

/* The image in its ancestry that holds the file at PATH, or NULL if there is no such file. */
const TnImage *tn_image_holder(const TnImage *image, const char *path);

/* The path of that one's copy, or NULL. */
char *tn_image_file(const TnImage *image, const char *path);

/* Maps each path to the image in its ancestry that has the last word on it, which may be that it is
 * gone. Images up to STOP, which may be NULL, are left out. */
GHashTable *tn_image_flatten(const TnImage *image, const TnImage *stop);

#include "agent/shim/inputs.h"

#include <unistd.h>

typedef struct {
    InputMapper map;
    void *data;
    List folders;
    bool is_static; /* at this place on the line */
} LibrarySearch;

static const char *map_library(const LibrarySearch *search, const char *name)
{
    for (size_t i = 0; i < search->folders.length; i++) {
        const char *folder = search->folders.items[i];
        const char *archive = name[0] == ':' ? format_text("%s/%s", folder, name + 1)
                                             : format_text("%s/lib%s.a", folder, name);

        if (!search->is_static && access(format_text("%s/lib%s.so", folder, name), F_OK) == 0)
            return NULL;
        if (access(archive, F_OK) == 0)
            return search->map(archive, search->data);
    }
    return NULL;
}

static const char *map_word(LibrarySearch *search, const char *word)
{
    if (is_among(word, "-Bstatic -Bdynamic"))
        search->is_static = equal(word, "-Bstatic");
    if (starts_with(word, "-Wl,")) {
        List pieces = split_text(word, ",");
        bool has_changed = false;

        for (size_t i = 1; i < pieces.length; i++) {
            const char *piece = pieces.items[i];

            pieces.items[i] = map_word(search, piece);
            has_changed |= pieces.items[i] != piece;
        }
        return has_changed ? list_join(&pieces, ",") : word;
    }
    if (starts_with(word, "-l"))
        return map_library(search, word + 2) ?: word;
    return word[0] == '-' ? word : search->map(word, search->data) ?: word;
}

List map_link_inputs(const List *arguments, InputMapper map, void *data)
{
    const char **words = arguments->items;
    LibrarySearch search = {map, data};
    List changed = {0};

    for (size_t i = 0; i < arguments->length; i++) {
        search.is_static |= is_among(words[i], "-static -static-pie");
        if (equal(words[i], "-L") && i + 1 < arguments->length)
            list_add(&search.folders, words[i + 1]);
        else if (starts_with(words[i], "-L"))
            list_add(&search.folders, words[i] + 2);
    }
    for (size_t i = 0; i < arguments->length; i++)
        list_add(&changed,
                 i > 0 && equal(words[i - 1], "-o") ? words[i] : map_word(&search, words[i]));
    return changed;
}

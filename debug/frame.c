#include "debug/frame.h"

#include "base/file.h"

#include <string.h>

enum {
    LARGEST_SOURCE = 64 << 20,
    LONGEST_SOURCE_LINE = 400
};

bool tn_frame_is_own(const TnFrame *frame)
{
    static const char *const system_folders[] = {"/usr/include/", "/usr/lib/", "/usr/src/debug/",
                                                 "/build/glibc-"};

    /* The paths of Debian's libraries are relative, and stay so since their sources are absent. */
    if (frame->path == NULL || !g_path_is_absolute(frame->path)
        || strstr(frame->path, "/include/c++/") != NULL
        || strstr(frame->path, "/lib/python3") != NULL
        || strstr(frame->path, "/lib64/python3") != NULL
        || strstr(frame->path, "/libsanitizer/") != NULL
        || strstr(frame->path, "/compiler-rt/") != NULL)
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(system_folders); i++) {
        if (g_str_has_prefix(frame->path, system_folders[i]))
            return false;
    }
    return true;
}

guint tn_frames_find_own(const GPtrArray *frames)
{
    for (guint i = 0; i < frames->len; i++) {
        if (tn_frame_is_own(frames->pdata[i]))
            return i;
    }
    return 0;
}

char *tn_mpi_call_name(const TnFrame *frame)
{
    static const char *const suffixes[] = {"_", "_", "_f08ts", "_f08", "_f"};
    const char *name = frame->function + (g_ascii_tolower(frame->function[0]) == 'p');

    if (g_ascii_strncasecmp(name, "mpi_", 4) != 0 || name[4] == '\0' || tn_frame_is_own(frame))
        return NULL;

    char *call = g_ascii_strdown(name, -1);

    for (size_t i = 0; i < G_N_ELEMENTS(suffixes); i++) {
        if (g_str_has_suffix(call + 5, suffixes[i]))
            call[strlen(call) - strlen(suffixes[i])] = '\0';
    }
    for (int i = 0; i <= 4; i++)
        call[i] = g_ascii_toupper(call[i]);
    return call;
}

char **tn_frame_source(const TnFrame *frame, int first, int count)
{
    g_autofree char *text = frame->path != NULL && g_file_test(frame->path, G_FILE_TEST_IS_REGULAR)
        ? tn_read_file(frame->path, LARGEST_SOURCE, NULL, NULL)
        : NULL;
    GPtrArray *lines = g_ptr_array_new();
    const char *at = text != NULL && g_str_has_prefix(text, "\xef\xbb\xbf") ? text + 3 : text;

    for (int line = 1; at != NULL && *at != '\0' && line < first + count; line++) {
        size_t length = strcspn(at, "\n");

        if (line >= first)
            g_ptr_array_add(
                lines, g_strchomp(g_utf8_make_valid(at, (gssize)MIN(length, LONGEST_SOURCE_LINE))));
        at += length + (at[length] == '\n');
    }
    g_ptr_array_add(lines, NULL);
    return (char **)g_ptr_array_free(lines, lines->len == 1);
}

#include "build/system/libtool.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"

/* The file keeps its time, so that make finds nothing to do. */
static bool name_launcher(const char *path, const char *launcher, GError **error)
{
    g_autofree char *text = tn_read_file(path, G_MAXINT, NULL, NULL);
    const char *command = text != NULL ? strstr(text, "\nrelink_command=\"(cd ") : NULL;
    const char *folder_end = command != NULL ? strstr(command, "; ") : NULL;
    struct stat status;

    if (folder_end == NULL || strstr(command, TN_LAUNCHER_FILE) != NULL || stat(path, &status) != 0)
        return true;

    g_autofree char *changed = g_strdup_printf(
        "%.*s; \\$(command -v %s)%s", (int)(folder_end - text), text, launcher, folder_end + 1);
    const struct timespec times[] = {status.st_atim, status.st_mtim};
    return tn_rewrite_file(path, changed, strlen(changed), error)
        && (utimensat(AT_FDCWD, path, times, 0) == 0
            || tn_fail_errno(error, "cannot change %s", path));
}

void tn_libtool_name_launcher(const TnTree *tree)
{
    g_autofree char *launcher =
        g_build_filename(tree->seen_as ?: tree->folder, TN_LAUNCHER_FILE, NULL);
    g_autofree char *quoted = g_shell_quote(launcher);
    g_autoptr(GRegex) library = g_regex_new("^(.*)/\\.libs/[^/]*\\.so[^/]*$", G_REGEX_RAW, 0, NULL);

    for (guint i = 0; i < tree->ledger->entries->len; i++) {
        const TnEntry *entry = tree->ledger->entries->pdata[i];
        g_autoptr(GMatchInfo) match = NULL;

        if (!entry->remade || !g_regex_match(library, entry->path, 0, &match))
            continue;

        g_autofree char *folder = g_match_info_fetch(match, 1);
        g_autoptr(GPtrArray) names = tn_list_folder(folder, NULL);
        for (guint j = 0; names != NULL && j < names->len; j++) {
            g_autofree char *path = g_build_filename(folder, names->pdata[j], NULL);
            g_autoptr(GError) error = NULL;

            if (g_str_has_suffix(path, ".la") && !name_launcher(path, quoted, &error))
                tn_emit_warning(tree->events, "%s", error->message);
        }
    }
}

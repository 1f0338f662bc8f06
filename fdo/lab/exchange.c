/* Files that tunan and the commands hand each other, which on a host must cross the network. */
#include "fdo/lab/private.h"

#include "base/file.h"
#include "base/home.h"

char *tn_lab_exchange_path(const TnLab *lab, const char *name)
{
    return g_build_filename(lab->folder, "exchange", name, NULL);
}

char *tn_lab_exchange_path_there(const TnLab *lab, const char *name)
{
    return lab->mirror != NULL ? g_build_filename(lab->mirror->root, "fdo", name, NULL)
                               : tn_lab_exchange_path(lab, name);
}

bool tn_lab_exchange_empty(TnLab *lab, const char *name, GError **error)
{
    g_autofree char *here = tn_lab_exchange_path(lab, name);
    g_autofree char *there = tn_lab_exchange_path_there(lab, name);
    g_autoptr(GString) script = g_string_new(NULL);

    tn_script_for_each(script, "rm -rf", (const char *[]){there, NULL});
    tn_script_for_each(script, "mkdir -p", (const char *[]){there, NULL});
    return (tn_remove_tree(here, error) && tn_make_folders(here, error)
            && (lab->mirror == NULL || tn_mirror_script(lab->mirror, script->str, NULL, error)))
        || tn_lab_break(lab);
}

bool tn_lab_exchange_send(TnLab *lab, const char *name, GError **error)
{
    g_autofree char *here = tn_lab_exchange_path(lab, name);
    g_autofree char *there = tn_lab_exchange_path_there(lab, name);

    return lab->mirror == NULL || tn_mirror_send(lab->mirror, here, there, error)
        || tn_lab_break(lab);
}

bool tn_lab_exchange_fetch(TnLab *lab, const char *name, GError **error)
{
    g_autofree char *here = tn_lab_exchange_path(lab, name);
    g_autofree char *there = tn_lab_exchange_path_there(lab, name);

    return lab->mirror == NULL || tn_mirror_fetch(lab->mirror, there, here, error)
        || tn_lab_break(lab);
}

char *tn_lab_fetch_outside(TnLab *lab, const char *path)
{
    if (lab->mirror == NULL) {
        g_autofree char *whole = g_canonicalize_filename(path, lab->options.folder);

        return g_file_test(whole, G_FILE_TEST_EXISTS) ? g_steal_pointer(&whole) : NULL;
    }

    g_autofree char *there = g_canonicalize_filename(path, lab->mirror->folder);
    g_autofree char *from = tn_host_rsync_path(lab->mirror->host, there);
    g_autofree char *here = tn_lab_exchange_path(lab, "fetched");
    return tn_mirror_rsync(lab->mirror, (const char *[]){"-LtI", NULL}, NULL, from, here, NULL,
                           NULL)
        ? g_steal_pointer(&here)
        : NULL;
}

char *tn_lab_agent(const TnLab *lab, const char *name)
{
    return lab->mirror != NULL ? g_build_filename(lab->mirror->root, "fdo-agent", name, NULL)
                               : tn_libexec_path(name);
}

#include "build/state.h"

#include "base/file.h"
#include "base/home.h"

#include <unistd.h>

char *tn_project_key(const char *folder)
{
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, folder, -1);
    g_autofree char *name = g_path_get_basename(folder);

    g_strcanon(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_", '_');
    return g_strdup_printf("%.40s-%.12s", name, digest);
}

char *tn_project_state_folder(const char *folder)
{
    g_autofree char *key = tn_project_key(folder);
    g_autofree char *projects = tn_home_path(TN_HOME_DATA, "projects");

    return g_build_filename(projects, key, NULL);
}

bool tn_make_state_folder(const char *state_folder, GError **error)
{
    g_autofree char *projects = tn_home_path(TN_HOME_DATA, "projects");

    return tn_make_private_folder(projects, error) && tn_make_private_folder(state_folder, error);
}

char *tn_replaced_folder(const char *state_folder)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autofree char *name = g_date_time_format(now, "%F-%H%M%S");

    return g_strdup_printf("%s/" TN_REPLACED_FOLDER "/%s-%d", state_folder, name, getpid());
}

#include "base/agents.h"

#include "base/file.h"
#include "base/home.h"

#include <stdio.h>
#include <string.h>

/* What packaging/portable/make-tarballs links them against. */
#define OLDEST_GLIBC "2.28"

static const char question[] = "echo \"$(uname -m) $(getconf GNU_LIBC_VERSION)\"";

char *tn_agents_for_host(const TnHost *host)
{
    g_autofree char *carried = tn_libexec_path("agents");

    if (!g_file_test(carried, G_FILE_TEST_IS_DIR))
        return NULL;

    g_autofree char *output =
        tn_host_capture(host, (const char *[]){"sh", "-c", question, NULL}, NULL);
    char architecture[32], glibc[32];

    if (output == NULL || sscanf(output, "%31[a-z0-9_] glibc %31s", architecture, glibc) != 2
        || strverscmp(glibc, OLDEST_GLIBC) < 0)
        return NULL;

    g_autofree char *folder = g_build_filename(carried, architecture, NULL);

    return g_file_test(folder, G_FILE_TEST_IS_DIR) ? g_steal_pointer(&folder) : NULL;
}

char *tn_agents_digest(const char *folder, const char *const *names, GError **error)
{
    g_autoptr(GString) digests = g_string_new(NULL);

    if (*names == NULL)
        tn_fail(error, "tunan's installation is incomplete: %s lacks the agents' sources", folder);
    for (const char *const *name = names; *name != NULL; name++) {
        g_autofree char *path = g_build_filename(folder, *name, NULL);
        g_autofree char *digest = tn_file_digest(path, error);

        if (digest == NULL)
            return NULL;
        g_string_append(digests, digest);
    }
    return *names != NULL ? g_compute_checksum_for_string(G_CHECKSUM_SHA256, digests->str, -1)
                          : NULL;
}

#include "debug/mpi/host.h"

#include "agent/rank/protocol.h"
#include "base/agents.h"
#include "base/file.h"
#include "base/home.h"

#include <string.h>

#define FOLDER "folder=${XDG_CACHE_HOME:-$HOME/.cache}/tunan/debug/rank-$1-$(uname -m)\n"

static const char find_script[] =
    FOLDER "[ ! -x \"$folder/tunan-rank\" ] || echo \"$folder/tunan-rank\"";

/* It runs in a copy of the programs or of their sources. */
static const char place_script[] = FOLDER
    "set -e\n"
    "if [ ! -f tunan-rank ]; then\n"
    "    for cc in cc gcc clang ''; do command -v \"$cc\" >/dev/null && break; done\n"
    "    [ -n \"$cc\" ] || { echo 'there is no C compiler (cc, gcc or clang)' >&2; exit 1; }\n"
    "    mkdir agent && ln -s .. agent/rank\n"
    "    \"$cc\" -std=gnu11 -D_GNU_SOURCE -iquote . -O2 -fPIC -shared -pthread mpi_*.c -ldl "
    "-o " TN_MPI_SHIM "\n"
    "    rm mpi_*.c\n"
    "    \"$cc\" -std=gnu11 -D_GNU_SOURCE -iquote . -O2 ./*.c -o tunan-rank\n"
    "fi\n"
    "mkdir -p \"$folder\"\n"
    "for file in " TN_MPI_SHIM " tunan-rank; do\n"
    "    cp \"$file\" \"$folder/$file.$$\" && mv -f \"$folder/$file.$$\" \"$folder/$file\"\n"
    "done\n"
    "echo \"$folder/tunan-rank\"";

static char *digest_folder(const char *folder, GError **error)
{
    g_autoptr(GPtrArray) names = tn_list_folder(folder, error);

    if (names == NULL)
        return NULL;
    g_ptr_array_add(names, NULL);
    return tn_agents_digest(folder, (const char *const *)names->pdata, error);
}

static char *place(const TnTarget *target, const char *sources, const char *digest, GError **error)
{
    const TnHost *host = target->request->host;
    g_autofree char *carried = tn_agents_for_host(host);
    g_autoptr(TnStep) step =
        tn_step_begin(target->events, "agents",
                      carried != NULL ? N_("Sending the ranks' wrapper to %s")
                                      : N_("Compiling the ranks' wrapper on %s"),
                      host->name);
    char *path = tn_host_capture_in_copy(
        host, (const char *[]){"sh", "-c", place_script, "sh", digest, NULL}, carried ?: sources,
        error);

    if (path != NULL)
        tn_step_done(step);
    return path;
}

char *tn_job_send_agent(const TnTarget *target, GError **error)
{
    g_autofree char *sources = tn_share_path("agent/rank");
    g_autofree char *digest = digest_folder(sources, error);
    g_autofree char *found = digest != NULL
        ? tn_host_capture(target->request->host,
                          (const char *[]){"sh", "-c", find_script, "sh", digest, NULL}, error)
        : NULL;
    char *path = found != NULL && *found == '\0' ? place(target, sources, digest, error)
                                                 : g_steal_pointer(&found);

    return path != NULL ? g_strchomp(path) : NULL;
}

#include "installer/remote.h"

#include <string.h>

/* Each record of a survey begins with this character. */
#define SEPARATOR "\036"

/* The same choice of shelves as in store.c. */
static const char survey_script[] =
    "absolute() { case $1 in /*) echo \"$1\" ;; *) echo \"$PWD/${1#'~/'}\" ;; esac; }\n"
    "machine=$(uname -m)\n"
    "own=$(absolute \"${TUNAN_HOME:-${XDG_DATA_HOME:-$HOME/.local/share}/tunan}\")\n"
    "own=$own/toolchains/$machine site=${1:-$TUNAN_STORE} chosen=$own\n"
    "[ -z \"$site\" ] || site=$(absolute \"${site%/}\")/$machine\n"
    "if [ -n \"$1\" ] || [ -w \"$site\" ] || [ -w \"${site%/*}\" ]; then chosen=$site; fi\n"
    "printf '" SEPARATOR "%s\\n%s' \"$machine\" \"$chosen\"\n"
    "for shelf in \"$own\" ${site:+\"$site\"}; do\n"
    "  for receipt in \"$shelf\"/*/*/" TN_STORE_RECEIPT "; do\n"
    "    [ ! -r \"$receipt\" ] || { printf '" SEPARATOR "%s\\n' \"$shelf\"; cat \"$receipt\"; }\n"
    "  done\n"
    "done";

void tn_survey_free(TnSurvey *survey)
{
    g_free(survey->architecture);
    g_free(survey->shelf);
    g_ptr_array_unref(survey->installed);
    g_free(survey);
}

char **tn_survey_command(const TnHost *host)
{
    return g_strdupv((char *[]){"sh", "-c", (char *)survey_script, "sh", host->store, NULL});
}

TnSurvey *tn_survey_parse(const TnHost *host, const char *output, GError **error)
{
    g_auto(GStrv) records = g_strsplit(output, SEPARATOR, 0);
    g_auto(GStrv) head = g_strsplit(g_strv_length(records) > 1 ? records[1] : "", "\n", 2);

    if (g_strv_length(head) != 2) {
        tn_fail(error, "the host %s runs no commands for this user\nCheck `ssh %s uname -m`.",
                host->name, host->destination);
        return NULL;
    }

    TnSurvey *survey = g_new(TnSurvey, 1);
    *survey = (TnSurvey){g_strdup(head[0]), g_strdup(head[1]),
                         g_ptr_array_new_with_free_func((GDestroyNotify)tn_installed_free)};
    for (char **record = records + 2; *record != NULL; record++) {
        g_auto(GStrv) parts = g_strsplit(*record, "\n", 2);
        g_autoptr(TnRelease) release = parts[0] && parts[1] ? tn_release_parse(parts[1]) : NULL;

        if (release != NULL && release->version != NULL)
            g_ptr_array_add(survey->installed,
                            tn_installed_new(parts[0], g_steal_pointer(&release)));
    }
    tn_store_sort(survey->installed);
    return survey;
}

TnSurvey *tn_survey_take(const TnHost *host, GError **error)
{
    g_auto(GStrv) command = tn_survey_command(host);
    g_autofree char *output = tn_host_capture(host, (const char *const *)command, error);

    return output != NULL ? tn_survey_parse(host, output, error) : NULL;
}

bool tn_remote_remove(const TnHost *host, const TnInstalled *installed, GError **error)
{
    static const char script[] = "rm \"$1/" TN_STORE_RECEIPT "\" && rm -rf \"$1\" || exit\n"
                                 "rmdir \"${1%/*}\" 2>/dev/null || true";
    g_autofree char *output = tn_host_capture(
        host, (const char *[]){"sh", "-c", script, "sh", installed->root, NULL}, error);

    return output != NULL;
}

char *tn_remote_find_program(const TnHost *host, const char *program, GError **error)
{
    static const char script[] =
        "path=$(command -v -- \"$1\") && [ -f \"$path\" ] && [ -x \"$path\" ] || exit 0\n"
        "case $path in /*) ;; *) path=$PWD/$path ;; esac\n"
        "printf %s \"$path\"";

    if (host == NULL)
        return g_find_program_in_path(program);

    g_autofree char *output =
        tn_host_capture(host, (const char *[]){"sh", "-c", script, "sh", program, NULL}, error);
    return output != NULL && *output != '\0' ? g_steal_pointer(&output) : NULL;
}

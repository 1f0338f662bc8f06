#include "debug/mpi/slurm.h"

#include "base/process.h"
#include "base/words.h"
#include "debug/mpi/nodes.h"

#include <string.h>

void tn_slurm_job_clear(TnSlurmJob *job)
{
    g_free(job->job);
    g_free(job->key);
    g_strfreev(job->nodes);
}

bool tn_slurm_is_id(const char *id)
{
    return g_regex_match_simple("^[1-9]\\d{0,9}(_\\d{1,9})?(\\.\\d{1,9})?\\z", id, G_REGEX_RAW, 0);
}

static char **ask(const char *const *argv)
{
    g_autofree char *answer = tn_run_for_output(&(TnSpawn){.argv = argv}, NULL);

    return g_strsplit(answer != NULL ? g_strstrip(answer) : "", "\n", -1);
}

/* Besides the numbered steps there are `batch` and `extern`, and our own relays. */
static bool check_one_step(const char *job, const char *id, GError **error)
{
    g_auto(GStrv) lines =
        ask((const char *[]){"squeue", "-h", "-s", "-o", "%i %j", "-j", job, NULL});
    g_autoptr(TnWords) steps = tn_words_new(NULL);

    for (char **line = lines; *line != NULL; line++) {
        const char *step = strchr(*line, '.');

        if (step != NULL && g_ascii_isdigit(step[1]) && !g_str_has_suffix(*line, " " TN_RELAY_STEP))
            tn_words_printf(steps, _("--job %s%.*s for%s"), id, (int)strcspn(step, " "), step,
                            step + strcspn(step, " "));
    }

    g_autofree char *listed = g_strjoinv(", ", (char **)tn_words_argv(steps));
    return steps->len < 2
        || tn_fail(error, "job %s has %u running steps\nChoose one: %s.", id, steps->len, listed);
}

/* An array's number is also that of one of its tasks, and squeue lists them all under it. */
bool tn_slurm_find(const char *id, TnSlurmJob *found, GError **error)
{
    g_autofree char *name = g_strndup(id, strcspn(id, "."));
    const char *step = id + strlen(name);
    g_auto(GStrv) lines =
        ask((const char *[]){"squeue", "-h", "-t", "RUNNING", "-o", "%A %N", "-j", name, NULL});

    for (char **line = lines; *line != NULL; line++) {
        g_auto(GStrv) fields = g_strsplit(*line, " ", 2);

        if (g_strv_length(fields) != 2
            || (strchr(name, '_') == NULL && !g_str_equal(fields[0], name)))
            continue;
        found->job = g_strdup(fields[0]);
        found->key = g_strconcat(fields[0], step, NULL);
        found->nodes = ask((const char *[]){"scontrol", "show", "hostnames", fields[1], NULL});
        return *step != '\0' || check_one_step(found->job, id, error);
    }
    return true;
}

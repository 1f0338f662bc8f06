#include "fdo/compare/revision.h"

#include "base/file.h"

/* Takes the revision and a scratch folder. It leaves in that the files that differ now, each at its
 * whole path below old/, and a list of their names from the project's folder. An index of its own
 * keeps git from writing in the repository. */
static const char export_script[] =
    "set -e; top=$(git rev-parse --show-toplevel)\n"
    "{ git diff --no-renames --relative --name-only -z \"$1\" -- .; git ls-files -z -o "
    "--exclude-standard; } >\"$2/names\"\n"
    "git diff --no-renames --relative --raw --ignore-submodules=dirty \"$1\" -- . | sed -n "
    "'s/^:160000.*\t//p' >\"$2/submodules\"\n"
    "git diff --no-renames --relative --name-only --diff-filter=a --ignore-submodules -z \"$1\" -- "
    ". >\"$2/old-names\"\n"
    "export GIT_INDEX_FILE=\"$2/index\"\n"
    "git -c core.splitIndex=false -c core.sparseCheckout=false read-tree \"$1\"\n"
    "git checkout-index -f -z --stdin --prefix=\"$2/old$top/\" <\"$2/old-names\"\n";

static char *run_in(const char *folder, const char *const *argv, GError **error)
{
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "GIT_OPTIONAL_LOCKS", "0", true);

    return tn_run_for_output(
        &(TnSpawn){argv, .folder = folder, .environment = TN_STRV(environment)}, error);
}

static char *find_commit(const char *folder, const char *revision, GError **error)
{
    g_autofree char *name = g_strconcat(revision, "^{commit}", NULL);
    char *commit = revision[0] != '-'
        ? run_in(folder, (const char *[]){"git", "rev-parse", "--verify", name, NULL}, error)
        : NULL;

    if (revision[0] == '-')
        tn_fail(error, "a revision can't begin with a dash");
    if (commit != NULL)
        return g_strstrip(commit);
    tn_error_prefix(error, "--base %s", revision);
    tn_error_hint(error,
                  "It must name a commit in this project's git repository. A shallow clone may "
                  "need `git fetch`.");
    return NULL;
}

bool tn_revision_check(const char *folder, const char *revision, GError **error)
{
    g_autofree char *commit = find_commit(folder, revision, error);

    return commit != NULL;
}

static TnWords *read_paths(const char *scratch, const char *project, GError **error)
{
    g_autofree char *list = g_build_filename(scratch, "names", NULL);
    g_autofree char *other_list = g_build_filename(scratch, "submodules", NULL);
    g_autofree char *submodules = tn_read_file(other_list, G_MAXINT, NULL, error);
    size_t size = 0;
    g_autofree char *names = submodules != NULL ? tn_read_file(list, G_MAXINT, &size, error) : NULL;

    if (names == NULL)
        return NULL;
    if (*submodules != '\0') {
        tn_fail(error,
                "the submodule %.*s is at another commit there, which --base can't build\n"
                "Build that revision in a checkout of its own, and compare the two commands.",
                (int)strcspn(submodules, "\n"), submodules);
        return NULL;
    }

    TnWords *paths = tn_words_new(NULL);
    for (const char *name = names; name < names + size; name += strlen(name) + 1)
        tn_words_printf(paths, "%s/%s", project, name);
    return paths;
}

const TnImage *tn_revision_sources(TnLab *lab, const char *revision, GError **error)
{
    const char *project = tn_lab_project(lab);
    g_autofree char *scratch = tn_lab_exchange_path(lab, "revision");
    g_autofree char *prefix = g_build_filename(scratch, "old", NULL);
    g_autofree char *commit = find_commit(project, revision, error);
    g_autofree char *output = commit != NULL && tn_lab_exchange_empty(lab, "revision", error)
        ? run_in(project,
                 (const char *[]){"/bin/sh", "-c", export_script, "sh", commit, scratch, NULL},
                 error)
        : NULL;
    g_autoptr(TnWords) paths = output != NULL ? read_paths(scratch, project, error) : NULL;

    return paths != NULL ? tn_lab_other_sources(lab, prefix, paths, error) : NULL;
}

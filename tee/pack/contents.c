#include "tee/pack/contents.h"

#include "base/file.h"
#include "build/targets/glob.h"
#include "tee/key.h"

#include <string.h>

typedef struct {
    const TnTeeApplication *application;
    const char *folder;
    char **excluded;
    const char *key_digest;
} PackageSurvey;

static bool is_left_out(const PackageSurvey *survey, const char *path, const char *name)
{
    for (char **pattern = survey->excluded; *pattern != NULL; pattern++)
        if (tn_pattern_matches(*pattern + (g_str_has_prefix(*pattern, "./") ? 2 : 0), name))
            return true;
    return strcmp(path, survey->application->package) == 0
        || strcmp(path, survey->application->signature) == 0
        || !g_file_test(path, G_FILE_TEST_IS_REGULAR);
}

static bool add_file(const PackageSurvey *survey, const char *found, json_t *digests,
                     GError **error)
{
    const TnProject *project = survey->application->project;
    g_autofree char *path = g_canonicalize_filename(found, survey->folder);
    const char *name = tn_path_within(survey->folder, path);

    if (is_left_out(survey, path, name))
        return true;
    if (*name == '/' || !g_utf8_validate(name, -1, NULL) || strchr(name, '\n') != NULL)
        return tn_project_fail(project, TN_TEE_SECTION, "files", error,
                               "cannot pack %s\nA file must lie in the project, and have a name "
                               "that is one line of UTF-8.",
                               path);

    g_autofree char *digest = tn_file_digest(path, error);

    if (digest == NULL)
        return false;
    if (strcmp(digest, survey->key_digest) == 0)
        return tn_project_fail(project, TN_TEE_SECTION, "files", error,
                               "%s is the signing key, which is never packed\nLeave it out with "
                               "`exclude`, or move it out of the project.",
                               name);
    json_object_set_new(digests, name, json_string(digest));
    return true;
}

static TnWords *expand(const PackageSurvey *survey, const char *pattern)
{
    g_autofree char *path = g_canonicalize_filename(pattern, survey->folder);
    g_autofree char *below = g_build_filename(pattern, "**", NULL);
    TnWords *paths = tn_words_new(NULL);

    if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
        tn_words_add(paths, pattern, NULL);
    else
        tn_expand_pattern(survey->folder, g_file_test(path, G_FILE_TEST_IS_DIR) ? below : pattern,
                          paths);
    return paths;
}

/* KEY is the one to blame if nothing matches, or NULL if that is no fault. */
static bool add_matches(const PackageSurvey *survey, const char *pattern, const char *key,
                        json_t *digests, GError **error)
{
    g_autoptr(TnWords) paths = expand(survey, pattern);

    if (paths->len == 0 && key != NULL)
        return tn_project_fail(
            survey->application->project, TN_TEE_SECTION, key, error,
            tn_is_pattern(pattern) ? N_("no file matches %s") : N_("there is no file %s"), pattern);
    for (guint i = 0; i < paths->len; i++)
        if (!add_file(survey, tn_words_argv(paths)[i], digests, error))
            return false;
    return true;
}

static bool find_files(const PackageSurvey *survey, json_t *files, GError **error)
{
    const TnTeeApplication *application = survey->application;
    g_auto(GStrv) patterns = tn_project_words(application->project, TN_TEE_SECTION, "files");

    for (char **pattern = patterns; *pattern != NULL; pattern++)
        if (!add_matches(survey, *pattern, "files", files, error))
            return false;
    return add_matches(survey, application->main, "main", files, error)
        && (json_object_get(files, application->main) != NULL
            || tn_project_fail(application->project, TN_TEE_SECTION, "exclude", error,
                               "%s starts the application, and cannot be left out",
                               application->main));
}

static bool find_sources(const PackageSurvey *survey, json_t *files, json_t *sources,
                         GError **error)
{
    const char *name;
    json_t *digest;

    json_object_foreach(files, name, digest) {
        if (g_str_has_suffix(name, ".py"))
            json_object_set(sources, name, digest);
    }
    return strcmp(tn_tee_language(survey->application->main), "java") != 0
        || add_matches(survey, "**/*.java", NULL, sources, error);
}

json_t *tn_package_survey(const TnTeeApplication *application, GError **error)
{
    g_autofree char *key = tn_signing_key_path(application->project);
    g_autofree char *key_digest = tn_file_digest(key, error);
    g_auto(GStrv) excluded = tn_project_words(application->project, TN_TEE_SECTION, "exclude");
    PackageSurvey survey = {application, tn_project_folder(application->project), excluded,
                            key_digest};
    g_autoptr(json_t) files = json_object();
    g_autoptr(json_t) sources = json_object();

    if (key_digest == NULL || !find_files(&survey, files, error)
        || !find_sources(&survey, files, sources, error))
        return NULL;
    return json_pack("{si ss ss sO sO}", "format", TN_TEE_FORMAT, "name", application->name, "main",
                     application->main, "files", files, "sources", sources);
}

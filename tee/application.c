#include "tee/application.h"

#include "base/file.h"

#include <string.h>

const char *tn_tee_language(const char *start)
{
    if (g_str_has_suffix(start, ".jar") || g_str_has_suffix(start, ".class"))
        return "java";
    return g_str_has_suffix(start, ".py") ? "python" : NULL;
}

static bool read_main(TnTeeApplication *application, GError **error)
{
    const TnProject *project = application->project;
    g_autofree char *path = tn_project_path(project, TN_TEE_SECTION, "main");

    application->main = g_strdup(tn_path_within(tn_project_folder(project), path ?: ""));
    return (tn_tee_language(application->main) != NULL && strchr("/-", *application->main) == NULL)
        || tn_project_fail(project, TN_TEE_SECTION, "main", error,
                           "[tee] needs a `main`: the .jar, .class or .py file in the project "
                           "that starts the application");
}

static bool read_name(TnTeeApplication *application, GError **error)
{
    const char *given = tn_project_text(application->project, TN_TEE_SECTION, "name");
    char *name = given != NULL ? g_strdup(given) : g_path_get_basename(application->main);

    if (given == NULL)
        *strrchr(name, '.') = '\0';
    application->name = name;
    return (strchr("-.", *name) == NULL && name[strspn(name, TN_TEE_NAME_CHARACTERS)] == '\0')
        || tn_project_fail(application->project, TN_TEE_SECTION, "name", error,
                           "a package cannot be called \"%s\"\nSet `name` to letters, digits and "
                           "_, with - and . after the first.",
                           name);
}

static bool read_output(TnTeeApplication *application, GError **error)
{
    const TnProject *project = application->project;

    application->package = tn_project_path(project, TN_TEE_SECTION, "output")
        ?: g_strdup_printf("%s/%s.tar", tn_project_folder(project), application->name);
    application->signature = g_strconcat(application->package, ".sig", NULL);
    /* So that a slip can't overwrite a source or the key. */
    return g_str_has_suffix(application->package, ".tar")
        || tn_project_fail(project, TN_TEE_SECTION, "output", error,
                           "the package's name must end in .tar");
}

static bool read_profile(TnTeeApplication *application, GError **error)
{
    const TnProject *project = application->project;
    const char *spec = tn_project_text(project, TN_TEE_SECTION, "profile") ?: "itrustee";
    g_autofree char *path =
        strchr(spec, '/') != NULL ? tn_project_path(project, TN_TEE_SECTION, "profile") : NULL;

    application->profile = tn_tee_profile_load(path ?: spec, tn_project_folder(project), error);
    return application->profile != NULL;
}

TnTeeApplication *tn_tee_application_new(const TnProject *project, GError **error)
{
    g_autoptr(TnTeeApplication) application = g_new0(TnTeeApplication, 1);

    if (!tn_project_has(project, TN_TEE_SECTION)) {
        tn_fail(error,
                "there is no security application in %s\n`tunan init --tee java` or `--tee "
                "python` makes one, as does a [tee] section in tunan.ini.",
                tn_project_folder(project));
        return NULL;
    }
    application->project = project;
    application->python = tn_project_text(project, TN_TEE_SECTION, "python") ?: "python3";
    if (!read_main(application, error) || !read_name(application, error)
        || !read_output(application, error) || !read_profile(application, error))
        return NULL;
    return g_steal_pointer(&application);
}

void tn_tee_application_free(TnTeeApplication *application)
{
    g_free(application->name);
    g_free(application->main);
    g_free(application->package);
    g_free(application->signature);
    g_clear_pointer(&application->profile, tn_tee_profile_free);
    g_free(application);
}

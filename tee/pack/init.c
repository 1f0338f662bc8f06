#include "tee/pack/init.h"

#include "base/file.h"
#include "base/home.h"
#include "base/process.h"
#include "build/init.h"
#include "build/system/system.h"
#include "build/targets/glob.h"
#include "tee/application.h"

#include <string.h>

static const char vendor_settings[] =
    "# The checkout of itrustee_sdk, and the certificate that was issued for your key.\n"
    "# sdk = ~/itrustee_sdk\n"
    "# certificate = ~/keys/ta_cert.der\n"
    "\n"
    "# The debug task: `tunan debug` deploys the package, runs it and shows its log.\n"
    "# With --outside or --break, it runs outside the TEE, under a debugger.\n"
    "[debug]\n"
    "tee = yes\n"
    "# A host from `tunan host add`.\n"
    "# host = board\n";

static bool copy_template(const char *folder, const char *name, GError **error)
{
    g_autofree char *templates = tn_share_path("tee/templates");
    g_autofree char *from = g_build_filename(templates, name, NULL);
    g_autofree char *to = g_build_filename(folder, "src", name, NULL);
    g_autofree char *parent = g_path_get_dirname(to);
    size_t size = 0;
    g_autofree char *text = tn_read_file(from, 1 << 20, &size, error);

    return text != NULL && tn_make_folders(parent, error) && tn_write_file(to, text, size, error);
}

/* The likeliest script: the one nearest the top, of those that test for being run if any do. */
static const char *find_script(const char *folder, const TnWords *sources)
{
    const char *best = NULL;
    size_t best_cost = G_MAXSIZE;

    for (const char *const *source = tn_words_argv(sources); *source != NULL; source++) {
        g_autofree char *path = g_build_filename(folder, *source, NULL);
        g_autofree char *text = tn_read_file(path, 1 << 20, NULL, NULL);
        size_t cost = text != NULL && strstr(text, "__main__") != NULL ? 0 : PATH_MAX;

        for (const char *at = *source; *at != '\0'; at++)
            cost += *at == '/';
        if (cost < best_cost) {
            best = *source;
            best_cost = cost;
        }
    }
    return best;
}

/* A virtual environment is for this machine's Python, and not the TEE's. */
static void exclude_environments(GString *text, const char *folder)
{
    g_autoptr(TnWords) marks = tn_words_new(NULL);

    tn_expand_pattern(folder, "*/pyvenv.cfg", marks);
    for (guint i = 0; i < marks->len; i++) {
        g_autofree char *name = g_path_get_dirname(tn_words_argv(marks)[i]);
        g_autofree char *word = tn_shell_join((const char *[]){name, NULL});

        g_string_append_printf(text, "%s %s/**%s", i == 0 ? "exclude =" : "", word,
                               i + 1 == marks->len ? "\n" : "");
    }
}

static void put_application(GString *text, const char *folder, bool is_java, const TnWords *sources)
{
    g_autofree char *name = tn_propose_name(folder), *system = tn_system_of_folder(folder);

    if (is_java && system == NULL)
        tn_propose_targets(text, folder);
    g_string_append(text, "[tee]\n");
    if (!is_java)
        g_string_append_printf(text, "main = %s\nfiles = **/*.py\n",
                               find_script(folder, sources) ?: "src/app.py");
    else if (system == NULL)
        g_string_append_printf(text, "main = %s.jar\n", name);
    else
        g_string_append_printf(text, "# The jar that %s makes.\nmain = target/%s.jar\n", system,
                               name);
    if (!is_java)
        exclude_environments(text, folder);
    g_strcanon(name, TN_TEE_NAME_CHARACTERS, '_');
    g_string_append_printf(text, "name = %s\n",
                           name[strspn(name, "-._")] != '\0' ? name + strspn(name, "-.") : "app");
}

static void put_signing(GString *text, const char *key)
{
    g_autofree char *teleport = g_find_program_in_path("tee_teleport");

    g_string_append(text, "# A private key in PEM. With none, tunan makes one for you.\n");
    if (key != NULL)
        g_string_append_printf(text, "key = %s\n", key);
    else
        g_string_append(text, "# key = ~/keys/private_key.pem\n");
    g_string_append(text,
                    "# itrustee, your own profile, or stand-in, which runs it with no TEE.\n");
    g_string_append_printf(text, "profile = %s\n", teleport != NULL ? "itrustee" : "stand-in");
}

char *tn_propose_tee(const char *folder, const char *language, const char *key, GError **error)
{
    bool is_java = strcmp(language, "java") == 0;
    g_autoptr(TnWords) sources = tn_words_new(NULL);

    tn_expand_pattern(folder, is_java ? "**/*.java" : "**/*.py", sources);
    if (sources->len == 0 && !copy_template(folder, is_java ? "App.java" : "app.py", error))
        return NULL;

    GString *text =
        g_string_new("# A security application. A flag on the command line wins over this file.\n\n"
                     "# The build task: `tunan build` compiles, packs and signs it.\n");

    put_application(text, folder, is_java, sources);
    put_signing(text, key);
    g_string_append(text, vendor_settings);
    return g_string_free(text, FALSE);
}

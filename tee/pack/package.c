#include "tee/pack/package.h"

#include "base/file.h"
#include "base/process.h"
#include "build/output.h"
#include "build/targets/targets.h"
#include "tee/key.h"
#include "tee/pack/contents.h"

#include <string.h>
#include <unistd.h>

/* Bytecode is for one version of Python, and the TEE has its own, so the sources are packed. */
static const char compile_script[] =
    "import json, sys\n"
    "failed = False\n"
    "for path in json.load(open(sys.argv[1], encoding='utf-8'))['sources']:\n"
    "    try:\n"
    "        compile(open(path, 'rb').read(), path, 'exec')\n"
    "    except (SyntaxError, ValueError) as fault:\n"
    "        line, column = (getattr(fault, name, 1) or 1 for name in ('lineno', 'offset'))\n"
    "        print('%s:%d:%d: error: %s' % (path, line, column, fault.args[0]), file=sys.stderr)\n"
    "        failed = True\n"
    "sys.exit(failed)\n";

typedef struct {
    const TnTeeApplication *application;
    const char *folder; /* the project's */
    TnEvents *events;
    json_t *manifest;
    const char *manifest_text;
    const char *work; /* private; its `package` is the tree to pack */
    TnOutputReader *reader;
    TnKeyScan scan;
} PackageDraft;

static void on_line(const char *line, int stream, void *data)
{
    PackageDraft *packing = data;
    g_autofree char *shown = tn_tee_withhold_keys(line, &packing->scan);

    if (shown != NULL)
        tn_output_reader_line(shown, stream, packing->reader);
}

static bool run_tool(PackageDraft *packing, TnSpawn spawn, const char *title, GError **error)
{
    g_autoptr(TnOutputReader) reader = tn_output_reader_new(packing->events, packing->folder);
    TnExit exit;

    packing->reader = reader;
    spawn.output.kind = spawn.errors.kind = TN_STREAM_LINES;
    spawn.on_line = on_line;
    spawn.data = packing;
    if (!tn_run(&spawn, &exit, error))
        return false;

    g_autofree char *how = tn_exit_describe(&exit), *said = tn_output_reader_summary(reader);

    return exit.status == 0 || tn_fail(error, "%s %s\n%s", title, how, said);
}

static bool stage(const PackageDraft *packing, GError **error)
{
    g_autofree char *manifest = g_build_filename(packing->work, "package", TN_TEE_MANIFEST, NULL);
    const char *name;
    json_t *digest;

    json_object_foreach(json_object_get(packing->manifest, "files"), name, digest) {
        g_autofree char *from = g_build_filename(packing->folder, name, NULL);
        g_autofree char *to = g_build_filename(packing->work, "package", TN_TEE_FILES, name, NULL);
        g_autofree char *parent = g_path_get_dirname(to);

        if (!tn_make_folders(parent, error) || !tn_copy_file(from, to, error))
            return false;
    }
    return tn_write_file(manifest, packing->manifest_text, strlen(packing->manifest_text), error);
}

static bool compile_python(PackageDraft *packing, TnPacked *packed, GError **error)
{
    if (strcmp(tn_tee_language(packing->application->main), "python") != 0)
        return true;

    g_autoptr(TnStep) step = tn_step_begin(packing->events, "compile", "Compiling the sources");
    g_autofree char *manifest = g_build_filename(packing->work, "package", TN_TEE_MANIFEST, NULL);
    const char *argv[] = {packing->application->python, "-Ic", compile_script, manifest, NULL};

    packed->compiled = (unsigned)json_object_size(json_object_get(packing->manifest, "sources"));
    return run_tool(packing, (TnSpawn){argv, packing->folder}, _("Python's compiler"), error)
        && tn_step_done(step);
}

static TnWords *vendor_command(const PackageDraft *packing, const char *output)
{
    const TnTeeApplication *application = packing->application;
    g_autofree char *key = tn_signing_key_path(application->project);
    g_autofree char *sdk = tn_project_path(application->project, TN_TEE_SECTION, "sdk");
    g_autofree char *certificate =
        tn_project_path(application->project, TN_TEE_SECTION, "certificate");
    TnWords *argv = tn_words_new("env", NULL);

    tn_words_printf(argv, "NAME=%s", application->name);
    tn_words_printf(argv, "MAIN=%s", application->main);
    tn_words_printf(argv, "RUNTIME=%s", tn_tee_language(application->main));
    tn_words_printf(argv, "FILES=%s/package/" TN_TEE_FILES, packing->work);
    tn_words_printf(argv, "OUTPUT=%s", output);
    tn_words_printf(argv, "KEY=%s", key);
    tn_words_printf(argv, "SDK=%s", sdk ?: "");
    tn_words_printf(argv, "CERTIFICATE=%s", certificate ?: "");
    tn_words_add(argv, "sh", "-ec", application->profile->sign, "sign", NULL);
    return argv;
}

static bool sign_for_vendor(PackageDraft *packing, GError **error)
{
    const TnTeeProfile *profile = packing->application->profile;

    if (profile->sign == NULL)
        return true;

    g_autoptr(TnStep) step = tn_step_begin(
        packing->events, "vendor-sign", "Signing with the tools of the profile %s", profile->name);
    g_autofree char *output = g_build_filename(packing->work, "package", TN_TEE_VENDOR_FILES, NULL);
    g_autofree char *folder = g_build_filename(packing->work, "sign", NULL);
    g_autofree char *title = g_strdup_printf(_("`sign` of the profile %s"), profile->name);
    g_autoptr(TnWords) argv = vendor_command(packing, output);

    if (!tn_make_folders(output, error) || !tn_make_folders(folder, error)
        || !run_tool(packing, (TnSpawn){tn_words_argv(argv), folder}, title, error))
        return false;

    g_autoptr(GPtrArray) made = tn_list_folder(output, error);

    return made != NULL && (made->len > 0 || tn_fail(error, "%s wrote nothing to $OUTPUT", title))
        && tn_step_done(step);
}

static bool pack_and_sign(PackageDraft *packing, GError **error)
{
    const TnTeeApplication *application = packing->application;
    g_autoptr(TnStep) step =
        tn_step_begin(packing->events, "sign", "Packing and signing %s", application->name);
    g_autofree char *archive = g_build_filename(packing->work, "package.tar", NULL);
    g_autofree char *signature = g_strconcat(archive, ".sig", NULL);
    g_autofree char *parent = g_path_get_dirname(application->package);
    const char *argv[] = {"tar",        "-cf",       "package.tar",     "--sort=name",
                          "--owner=0",  "--group=0", "--numeric-owner", "--mode=u+rw,go=",
                          "--mtime=@0", "-C",        "package",         ".",
                          NULL};

    return run_tool(packing, (TnSpawn){argv, packing->work}, "tar", error)
        && tn_tee_sign(application->project, archive, signature, error)
        && tn_make_folders(parent, error) && tn_copy_file(archive, application->package, error)
        && tn_copy_file(signature, application->signature, error) && tn_step_done(step);
}

static void add_file_stamp(GString *text, const TnProject *project, const char *key)
{
    g_autofree char *path = tn_project_path(project, TN_TEE_SECTION, key) ?: g_strdup("");

    g_string_append_printf(text, "%s %s\n", path, tn_stamp(path).text);
}

/* Changes with anything that went into the package, and with the package itself. */
static char *describe_state(const PackageDraft *packing)
{
    const TnTeeApplication *application = packing->application;
    g_autofree char *key = tn_signing_key_path(application->project);
    g_autofree char *package = tn_file_digest(application->package, NULL);
    g_autofree char *signature = tn_file_digest(application->signature, NULL);
    g_autoptr(GString) text = g_string_new(packing->manifest_text);

    g_string_append_printf(text, "%s %s %s %s %s\n", package ?: "", signature ?: "", key,
                           tn_stamp(key).text, application->profile->sign ?: "");
    add_file_stamp(text, application->project, "sdk");
    add_file_stamp(text, application->project, "certificate");
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, text->str, -1);
}

static bool remake(PackageDraft *packing, TnPacked *packed, GError **error)
{
    g_autofree char *made = tn_make_temporary_folder("tunan-package", error);

    if (made == NULL)
        return false;

    g_autofree char *work = g_canonicalize_filename(made, NULL);

    packing->work = work;
    packed->signed_anew = stage(packing, error) && compile_python(packing, packed, error)
        && sign_for_vendor(packing, error) && pack_and_sign(packing, error);
    tn_remove_tree(work, NULL);
    return packed->signed_anew;
}

static bool bring_up_to_date(PackageDraft *packing, TnPacked *packed, GError **error)
{
    g_autofree char *folder = g_build_filename(packing->folder, TN_TARGETS_FOLDER, NULL);
    g_autofree char *lock_path = g_build_filename(folder, "package.lock", NULL);
    g_autofree char *path = g_build_filename(folder, "package.state", NULL);
    tn_autofd int lock =
        tn_make_folders(folder, error) ? tn_lock_file(lock_path, NULL, NULL, error) : -1;

    if (lock < 0)
        return false;

    g_autofree char *last = tn_read_file(path, 1024, NULL, NULL), *before = describe_state(packing);

    if (g_strcmp0(last, before) == 0)
        return true;
    if (!remake(packing, packed, error))
        return false;

    g_autofree char *after = describe_state(packing);

    return tn_write_file(path, after, strlen(after), error);
}

bool tn_package_make(const TnTeeApplication *application, TnEvents *events, TnPacked *packed,
                     GError **error)
{
    g_autoptr(json_t) manifest = tn_tee_key_prepare(application->project, events, error)
        ? tn_package_survey(application, error)
        : NULL;

    if (manifest == NULL)
        return false;

    g_autofree char *text = json_dumps(manifest, JSON_INDENT(2) | JSON_SORT_KEYS);

    return bring_up_to_date(&(PackageDraft){application, tn_project_folder(application->project),
                                            events, manifest, text},
                            packed, error);
}

bool tn_package_remove(const TnTeeApplication *application, GError **error)
{
    const char *paths[] = {application->package, application->signature};

    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++)
        if (unlink(paths[i]) != 0 && errno != ENOENT)
            return tn_fail_errno(error, "cannot remove %s", paths[i]);
    return true;
}

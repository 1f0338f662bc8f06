/* Building candidates on other machines that share this one's files (--build-on). */
#include "fdo/lab/private.h"

#include "base/file.h"
#include "base/home.h"
#include "base/secret/secrets.h"

static guint count_machines(const TnLab *lab)
{
    return lab->options.machines != NULL ? lab->options.machines->len : 0;
}

static const TnBuildMachine *machine_at(const TnLab *lab, unsigned place)
{
    return &g_array_index(lab->options.machines, TnBuildMachine, place % count_machines(lab));
}

/* ssh passes none on by itself, and others on the host can read a command line. */
static TnWords *variables_to_pass(char **environment)
{
    TnWords *variables = tn_words_new(NULL);

    for (; *environment != NULL; environment++) {
        g_autofree char *shown = tn_redact(*environment);

        if (g_str_equal(shown, *environment)
            && g_regex_match_simple("^(?!SSH_|XDG_RUNTIME_DIR=)\\w+=", *environment, G_REGEX_RAW,
                                    0))
            tn_words_add(variables, *environment, NULL);
    }
    return variables;
}

/* With a terminal, the end of ssh ends the command. */
static char **command_on(const TnBuildMachine *machine, const char *const *argv, char **environment)
{
    g_autoptr(TnWords) variables = variables_to_pass(environment);
    g_autofree char *line = g_strconcat("exec ", machine->name, " \"$@\"", NULL);

    if (machine->host != NULL)
        return tn_host_command(machine->host, argv, NULL, tn_words_argv(variables),
                               TN_HOST_TERMINAL);

    TnWords *launched = tn_words_new("/bin/sh", "-c", line, "sh", NULL);
    tn_words_extend(launched, argv);
    return tn_words_steal(launched);
}

char **tn_lab_build_command(const TnLab *lab, unsigned place, const TnWords *argv,
                            char **environment)
{
    return lab->builds_elsewhere
        ? command_on(machine_at(lab, place), tn_words_argv(argv), environment)
        : g_strdupv((char **)tn_words_argv(argv));
}

static bool check_machine(const TnLab *lab, const TnBuildMachine *machine, GError **error)
{
    static const char script[] =
        "for path; do [ -e \"$path\" ] || echo \"tunan-lacks $path\"; done";
    g_autofree char *runner = tn_libexec_path("tunan-run");
    const char *const argv[] = {
        "/bin/sh", "-c", script, "sh", runner, lab->snapshot->folder, lab->options.folder, NULL};
    g_auto(GStrv) command = command_on(machine, argv, (char *[]){NULL});
    g_autofree char *said = tn_host_connect(machine->host, error)
        ? tn_run_for_output(&(TnSpawn){TN_STRV(command)}, error)
        : NULL;

    if (said == NULL)
        return tn_error_prefix(error, "--build-on %s", machine->name);

    const char *lacked = strstr(said, "tunan-lacks ");
    if (lacked == NULL)
        return true;
    lacked += strlen("tunan-lacks ");
    return tn_fail(error,
                   "--build-on %s: there is no %.*s there\n"
                   "It must share the project, tunan's installation and its home. For a machine "
                   "that does not, use --host.",
                   machine->name, (int)strcspn(lacked, "\r\n"), lacked);
}

bool tn_lab_use_machines(TnLab *lab, bool can_overlap, GError **error)
{
    bool has_launcher = false;

    if (count_machines(lab) == 0 || lab->compiles_nothing)
        return true;
    if (!can_overlap || lab->way == TN_LAB_IN_PLACE) {
        tn_emit_warning(lab->events, "building here in spite of --build-on, since %s",
                        can_overlap ? _("tunan must work in the project's own folder")
                                    : _("the build writes outside the project"));
        return true;
    }
    for (guint i = 0; i < count_machines(lab); i++) {
        if (!check_machine(lab, machine_at(lab, i), error))
            return tn_lab_break(lab);
        has_launcher |= machine_at(lab, i)->host == NULL;
    }
    lab->builds_elsewhere = true;
    lab->width = has_launcher ? lab->places : MIN(count_machines(lab), lab->places);
    return true;
}

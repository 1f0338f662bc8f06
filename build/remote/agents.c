#include "build/remote/agents.h"

#include "base/agents.h"
#include "base/home.h"
#include "build/targets/glob.h"

static const char choose_compiler[] =
    "for cc in cc gcc clang \"$1\" ''; do command -v \"$cc\" >/dev/null && break; done\n"
    "[ -n \"$cc\" ] || { echo 'there is no C compiler (cc, gcc or clang)' >&2; exit 1; }\n"
    "compile() { \"$cc\" -std=gnu11 -D_GNU_SOURCE -I. \"$@\" </dev/null; }\n";

static bool send(const TnMirror *mirror, const TnAgents *agents, const char *from,
                 const char *const *names, GError **error)
{
    g_autofree char *folder = g_build_filename(mirror->root, agents->folder, NULL);
    g_autofree char *to = tn_host_rsync_path(mirror->host, folder);
    g_autofree char *clear = g_strdup_printf("rm -rf %1$s; mkdir %1$s", agents->folder);

    return tn_mirror_script(mirror, clear, NULL, error)
        && tn_mirror_rsync(mirror, (const char *[]){"-LE", "--no-implied-dirs", NULL}, names, from,
                           to, NULL, error);
}

bool tn_agents_deploy(const TnMirror *mirror, const TnAgents *agents, const char *spare_cc,
                      GError **error)
{
    g_autofree char *share = tn_share_path(".");
    g_autoptr(TnWords) sources = tn_words_new(NULL);
    g_autoptr(GString) script = g_string_new(NULL), missing = g_string_new(NULL);

    for (const char *const *pattern = agents->sources; *pattern != NULL; pattern++)
        tn_expand_pattern(share, *pattern, sources);

    g_autofree char *digest = tn_agents_digest(share, tn_words_argv(sources), error);
    g_string_printf(script, "[ -e %s/ready-%s ] || echo missing", agents->folder, digest ?: "");
    if (digest == NULL || !tn_mirror_script(mirror, script->str, missing, error))
        return false;
    if (missing->len == 0)
        return true;

    g_autofree char *carried = tn_agents_for_host(mirror->host);
    g_autofree char *quoted = g_shell_quote(spare_cc ?: "");
    g_autoptr(TnStep) step =
        tn_step_begin(mirror->events, agents->step,
                      carried != NULL ? N_("Sending %s to %s") : N_("Compiling %s on %s"),
                      _(agents->title), mirror->host->name);

    g_string_printf(script, "cd %s; set -- %s\n%s%s: >ready-%s\n", agents->folder, quoted,
                    carried != NULL ? "" : choose_compiler, carried != NULL ? "" : agents->recipe,
                    digest);
    return send(mirror, agents, carried ?: share,
                carried != NULL ? agents->programs : tn_words_argv(sources), error)
        && tn_mirror_script(mirror, script->str, NULL, error) && tn_step_done(step);
}

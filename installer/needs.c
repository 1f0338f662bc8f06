#include "installer/needs.h"

#include "base/words.h"

#include <string.h>

/* Prints those that are missing. The loader itself says whether it finds a library. */
static const char script[] =
    "has_header() {\n"
    "  (IFS=:; for folder in /usr/include $CPATH $C_INCLUDE_PATH; do\n"
    "    [ ! -e \"$folder/$1\" ] || exit 0; done; exit 1)\n"
    "}\n"
    "for need; do\n"
    "  case $need in\n"
    "  *.so | *.so.*) [ -z \"$(env LD_PRELOAD=\"$need\" sh -c : 2>&1 | grep preloaded)\" ] ;;\n"
    "  *.h) has_header \"$need\" ;;\n"
    "  *) command -v -- \"$need\" >/dev/null ;;\n"
    "  esac || echo \"$need\"\n"
    "done";

static const char *package_of(const char *need)
{
    static const char *const packages[][2] = {
        {"libatomic.so.1", N_("libatomic, or libatomic1")},
        {"stdio.h", N_("glibc-devel, or libc6-dev")},
        {"as", "binutils"},
        {"ld", "binutils"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(packages); i++)
        if (g_str_equal(need, packages[i][0]))
            return _(packages[i][1]);
    return _("the package that holds it");
}

bool tn_needs_check(const TnRelease *release, const TnHost *host, GError **error)
{
    if (release->needs == NULL)
        return true;

    g_autoptr(TnWords) argv = tn_words_new("sh", "-c", script, "sh", NULL);
    tn_words_extend(argv, TN_STRV(release->needs));

    g_autofree char *output = tn_host_capture(host, tn_words_argv(argv), error);
    if (output == NULL || *output == '\0')
        return output != NULL;

    g_auto(GStrv) missing = g_strsplit(g_strchomp(output), "\n", -1);
    g_autofree char *listed = g_strjoinv(_(" and "), missing);
    tn_fail(error, "it needs %s, which %s lacks", listed,
            host != NULL ? host->name : _("this machine"));
    for (char **need = missing; *need != NULL; need++)
        tn_error_hint(error, "For %s, install %s.", *need, package_of(*need));
    return tn_error_hint(error,
                         "Nothing was downloaded. To install it anyway, pass --skip-smoke-test.");
}

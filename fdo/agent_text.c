#include "fdo/agent_text.h"

#include "base/language.h"

#include <errno.h>
#include <locale.h>
#include <string.h>

/* The first that matches serves, so what joins clauses comes before them. Each has at most two
 * directives, both %s, whose texts are translated in their turn. */
static const char *const formats[] = {
    N_("was not started, since --ready succeeds without it"),
    N_("no sampler works here: %s"),
    N_("the %s sampler cannot work here: %s"),
    N_("%s, since %s"),
    N_("%s, and %s"),
    N_("was killed by signal %s %s"),
    N_("exited with status %s %s"),
    N_("ended before it was ready"),
    N_("before it was ready"),
    N_("as it stopped"),
    N_("under the load"),
    N_("was not ready within %s seconds"),
    N_("did not stop within %s seconds of SIGTERM"),
    N_("the CPU's own branch records"),
    N_("branches followed through ptrace"),
    N_("samples through perf events"),
    N_("samples through ptrace"),
    N_("call stacks through ptrace"),
    N_("it takes no event"),
    N_("the kernel refuses perf events"),
    N_("this CPU offers no branch records"),
    N_("the kernel refuses ptrace"),
    N_("there is no room for perf's buffers (kernel.perf_event_mlock_kb)"),
    N_("this agent was built without libpfm4, so it cannot name the event %s"),
    N_("libpfm4 has no event %s for this CPU (%s)"),
    N_("the kernel refuses perf events on process %s (%s)"),
    N_("perf events cannot share a buffer (%s)"),
    N_("no thread of process %s takes perf events"),
    N_("the system refuses executable memory (%s)"),
    N_("cannot write the recording %s: it is not a regular file"),
    N_("cannot write the recording %s: %s"),
    N_("cannot run %s: %s"),
    N_("cannot start the sampler: %s"),
    N_("there is no process %s"),
    N_("the kernel refuses ptrace on process %s, which takes its own user and "
       "kernel.yama.ptrace_scope=0, or root"),
    N_("process %s is already being traced, by process %s"),
    N_("this CPU cannot sample %s with branch records (%s)"),
    N_("this CPU cannot sample %s (%s)"),
};

static GRegex *regex_of(const char *format)
{
    g_autofree char *escaped = g_regex_escape_string(format, -1);
    g_auto(GStrv) pieces = g_strsplit(escaped, "%s", -1);
    g_autofree char *joined = g_strjoinv("(.+?)", pieces);
    g_autofree char *pattern = g_strconcat("^", joined, "$", NULL);

    return g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
}

static const char *translate_errno(const char *text)
{
    locale_t english = newlocale(LC_ALL_MASK, "C", NULL);
    int number = EHWPOISON;

    while (number > 0 && strcmp(text, strerror_l(number, english)) != 0)
        number--;
    freelocale(english);
    return number > 0 ? g_strerror(number) : text;
}

static char *translate_part(const GMatchInfo *match, int number)
{
    g_autofree char *part = g_match_info_fetch(match, number);

    return part != NULL ? tn_agent_text_translate(part) : NULL;
}

char *tn_agent_text_translate(const char *text)
{
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        g_autoptr(GRegex) regex = regex_of(formats[i]);
        g_autoptr(GMatchInfo) match = NULL;

        if (g_regex_match(regex, text, 0, &match)) {
            g_autofree char *first = translate_part(match, 1), *second = translate_part(match, 2);

            return g_strdup_printf(_(formats[i]), first, second);
        }
    }
    return g_strdup(translate_errno(text));
}

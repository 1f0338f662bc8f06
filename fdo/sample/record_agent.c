#include "fdo/sample/record_agent.h"

#include "agent/sampler/report.h"
#include "base/file.h"
#include "base/home.h"
#include "base/secret/secrets.h"
#include "fdo/agent_text.h"

#include <string.h>

enum {
    LONGEST_REPORT = 65536,
    LONGEST_TITLE = 4095,
};

static const char *const sampler_names[] = TN_SAMPLER_NAMES;

const char *tn_sampler_name(TnSamplerKind sampler)
{
    return sampler_names[sampler];
}

bool tn_sampler_parse(const char *name, TnSamplerKind *sampler, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(sampler_names); i++) {
        if (g_str_equal(name, sampler_names[i])) {
            *sampler = (TnSamplerKind)i;
            return true;
        }
    }
    return tn_fail_as(error, TN_ERROR_USAGE,
                      "there is no sampler '%s': choose auto, hardware, software or ip", name);
}

void tn_record_result_clear(TnRecordResult *result)
{
    g_clear_pointer(&result->reason, g_free);
    g_clear_pointer(&result->missing, g_free);
}

static void add_target(TnWords *argv, const TnRecordRequest *request)
{
    char duration[G_ASCII_DTOSTR_BUF_SIZE];

    if (request->command == NULL) {
        tn_words_printf(argv, "--pid=%d", request->pid);
        tn_words_printf(argv, "--duration=%s",
                        g_ascii_dtostr(duration, sizeof duration, request->duration));
        return;
    }

    g_auto(GStrv) redacted = tn_secrets_redact_words(tn_secrets(), request->command->argv);
    g_autofree char *title = g_strjoinv(" ", redacted);

    tn_words_printf(argv, "--title=%.*s", LONGEST_TITLE, title);
    tn_words_add(argv, "--", NULL);
    tn_words_extend(argv, request->command->argv);
}

TnWords *tn_record_agent(const TnRecordRequest *request, const char *output, const char *report,
                         const char *java)
{
    g_autofree char *program =
        tn_libexec_path(request->setting == TN_SETTING_PROFILE ? "tunan-stacks" : "tunan-sample");
    TnWords *argv = tn_words_new(program, request->mpi != NULL ? "--rank" : NULL, NULL);

    tn_words_printf(argv, "--output=%s", output);
    tn_words_printf(argv, "--sampler=%s", tn_sampler_name(request->sampler));
    if (report != NULL)
        tn_words_printf(argv, "--report=%s", report);
    if (java != NULL)
        tn_words_printf(argv, "--java=%s", java);
    if (request->event != NULL)
        tn_words_printf(argv, "--event=%s", request->event);
    if (request->setting != TN_SETTING_TRAINING)
        tn_words_add(argv, "--production", NULL);
    if (request->wall)
        tn_words_add(argv, "--wall", NULL);
    add_target(argv, request);
    return argv;
}

static const char *value_of(char **lines, const char *key)
{
    for (; *lines != NULL; lines++)
        if (g_str_has_prefix(*lines, key) && (*lines)[strlen(key)] == ' ')
            return *lines + strlen(key) + 1;
    return "";
}

static bool agent_failed(const TnRecordRequest *request, const char *message, GError **error)
{
    bool unavailable = strstr(message, TN_SAMPLER_CANNOT_WORK) != NULL;
    bool none_works = g_str_has_prefix(message, TN_NO_SAMPLER_WORKS);
    g_autofree char *line = g_strndup(message, strlen(message) - 1);
    g_autofree char *cause = tn_agent_text_translate(line);

    tn_fail_as(error, unavailable ? TN_ERROR_NOT_FOUND : TN_ERROR_FAILED, "%s", cause);
    if (request->event != NULL && (unavailable || none_works))
        tn_error_hint(error, "Leave out --event, and tunan takes one that works.");
    else if (unavailable)
        tn_error_hint(error, "Leave out --sampler, and tunan takes the best that works.");
    else if (none_works && request->setting == TN_SETTING_PROFILE)
        tn_error_hint(error, "Call stacks need ptrace: in a container, add --cap-add SYS_PTRACE.");
    else if (none_works)
        tn_error_hint(error,
                      "Allow ptrace (in a container, --cap-add SYS_PTRACE), or perf events "
                      "(sysctl kernel.perf_event_paranoid=2).");
    return false;
}

bool tn_record_read_report(const TnRecordRequest *request, const char *path, const TnExit *exit,
                           TnRecordResult *result, GError **error)
{
    g_autofree char *text = tn_read_file(path, LONGEST_REPORT, NULL, error);

    if (text == NULL)
        return false;
    if (g_str_has_prefix(text, "error "))
        return agent_failed(request, text + strlen("error "), error);
    if (text[0] == '\0') {
        g_autofree char *how = tn_exit_describe(exit);

        return tn_fail(error, "the sampler %s before it wrote %s", how, request->output);
    }

    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    result->status = (int)g_ascii_strtoll(value_of(lines, "status"), NULL, 10);
    result->samples = g_ascii_strtoull(value_of(lines, "samples"), NULL, 10);
    result->lost = g_ascii_strtoull(value_of(lines, "lost"), NULL, 10);
    result->reason = tn_agent_text_translate(value_of(lines, "reason"));
    return tn_sampler_parse(value_of(lines, "sampler"), &result->sampler, error);
}

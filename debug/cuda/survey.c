#include "debug/cuda/survey.h"

#include <string.h>

/* Each line of the answer begins with a word that says what it is. */
static const char script[] =
    "PATH=$PATH:${CUDA_HOME:+$CUDA_HOME/bin:}${CUDA_PATH:+$CUDA_PATH/bin:}/usr/local/cuda/bin\n"
    "tag() { while IFS= read -r line; do printf 'tunan-%s %s\\n' \"$1\" \"$line\"; done; }\n"
    "if tool=$(command -v \"$1\") && [ -x \"$tool\" ]; then\n"
    "  printf '%s\\n' \"$tool\" | tag tool\n"
    "  said=$(\"$tool\" --version 2>&1) && word=version || word=complaint\n"
    "  printf '%s\\n' \"$said\" | tag $word\n"
    "fi\n"
    "printf '%s\\n' \"${CUDA_VISIBLE_DEVICES-all}\" | tag visible\n"
    "command -v nvidia-smi >/dev/null || exit 0\n"
    "said=$(nvidia-smi --query-gpu=index,driver_version,display_active,name "
    "--format=csv,noheader 2>&1) && word=gpu || word=trouble\n"
    "printf '%s\\n' \"$said\" | tag $word\n"
    "nvidia-smi 2>&1 | tag table\n";

static void read_version(const char *pattern, const char *text, TnCudaVersion *version)
{
    g_auto(GStrv) parts = g_regex_split_simple(pattern, text, G_REGEX_RAW, 0);

    if (version->major == 0 && g_strv_length(parts) >= 3)
        *version = (TnCudaVersion){(int)g_ascii_strtoll(parts[1], NULL, 10),
                                   (int)g_ascii_strtoll(parts[2], NULL, 10)};
}

/* "0, 580.178.04, Disabled, NVIDIA H200" */
static void read_gpu(TnCudaSurvey *survey, const char *line)
{
    g_auto(GStrv) fields = g_strsplit(line, ", ", 4);

    if (g_strv_length(fields) != 4)
        return;
    if (survey->gpus++ == 0) {
        survey->driver = g_strdup(fields[1]);
        survey->model = g_strdup(fields[3]);
    }
    if (survey->display == NULL && strcmp(fields[2], "Enabled") == 0)
        survey->display = g_strdup_printf("GPU %s (%s)", fields[0], fields[3]);
}

static void read_line(TnCudaSurvey *survey, const char *word, const char *text)
{
    if (strcmp(word, "tool") == 0 && survey->tool == NULL)
        survey->tool = g_strdup(text);
    else if (strcmp(word, "complaint") == 0 && survey->complaint == NULL)
        survey->complaint = g_strdup(text);
    else if (strcmp(word, "version") == 0)
        read_version("^(?:NVIDIA \\(R\\) cuda-gdb |Version )?(\\d+)\\.(\\d+)", text,
                     &survey->tool_version);
    else if (strcmp(word, "table") == 0)
        read_version("CUDA (?:\\w+ )?Version: *(\\d+)\\.(\\d+)", text, &survey->driver_version);
    else if (strcmp(word, "gpu") == 0)
        read_gpu(survey, text);
    else if (survey->no_gpu != NULL)
        return;
    else if (strcmp(word, "visible") == 0 && (*text == '\0' || *text == '-'))
        survey->no_gpu = g_strdup(_("CUDA_VISIBLE_DEVICES hides them all"));
    else if (strcmp(word, "trouble") == 0)
        survey->no_gpu = g_strdup_printf(_("nvidia-smi says \"%s\""), text);
}

static char *run_script(const TnTarget *target, const char *tool, GError **error)
{
    const TnDebugRequest *request = target->request;
    g_autofree char *found = request->host == NULL && strchr(tool, '/') == NULL
        ? tn_toolchain_find_tool(request->toolchain, tool)
        : NULL;
    g_autofree char *path = request->host == NULL && strchr(tool, '/') != NULL
        ? g_canonicalize_filename(tool, NULL)
        : NULL;
    const char *argv[] = {"/bin/sh", "-c", script, "sh", found ?: path ?: tool, NULL};

    if (request->host != NULL)
        return tn_host_capture(request->host, argv, error);
    return tn_run_for_output(
        &(TnSpawn){.argv = argv, .environment = (const char *const *)target->environment}, error);
}

TnCudaSurvey *tn_cuda_survey(const TnTarget *target, const char *tool, GError **error)
{
    g_autofree char *answer = run_script(target, tool, error);

    if (answer == NULL)
        return NULL;

    g_auto(GStrv) lines = g_strsplit(answer, "\n", -1);
    TnCudaSurvey *survey = g_new0(TnCudaSurvey, 1);

    for (char **line = lines; *line != NULL; line++) {
        g_auto(GStrv) parts = g_strsplit(*line, " ", 2);

        if (g_strv_length(parts) == 2 && g_str_has_prefix(parts[0], "tunan-"))
            read_line(survey, parts[0] + strlen("tunan-"), g_strstrip(parts[1]));
    }
    if (survey->gpus == 0 && survey->no_gpu == NULL)
        survey->no_gpu = g_strdup(_("there is no nvidia-smi, which comes with NVIDIA's driver"));
    return survey;
}

void tn_cuda_survey_free(TnCudaSurvey *survey)
{
    g_free(survey->tool);
    g_free(survey->complaint);
    g_free(survey->no_gpu);
    g_free(survey->model);
    g_free(survey->driver);
    g_free(survey->display);
    g_free(survey);
}

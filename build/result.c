#include "build/result.h"

static void free_output(void *data)
{
    TnOutput *output = data;

    g_free(output->path);
    g_free(output->compiler);
    g_strfreev(output->sources);
    g_free(output);
}

static void free_step(void *data)
{
    TnBuildStep *step = data;

    g_free(step->output);
    g_free(step->source);
    g_free(step->command);
    g_free(step->fallback);
    g_free(step);
}

TnBuildResult *tn_build_result_new(void)
{
    TnBuildResult *result = g_new0(TnBuildResult, 1);

    result->outputs = g_ptr_array_new_with_free_func(free_output);
    result->steps = g_ptr_array_new_with_free_func(free_step);
    return result;
}

void tn_build_result_free(TnBuildResult *result)
{
    g_ptr_array_unref(result->outputs);
    g_ptr_array_unref(result->steps);
    g_free(result->program);
    g_free(result);
}

const char *tn_build_result_program(const TnBuildResult *result)
{
    const char *derived = NULL;

    if (result->program != NULL)
        return result->program;
    for (guint i = result->outputs->len; i-- > 0;) {
        const TnOutput *output = result->outputs->pdata[i];

        if (output->kind == TN_OUTPUT_PROGRAM && output->compiler != NULL)
            return output->path;
        if (output->kind == TN_OUTPUT_PROGRAM && derived == NULL)
            derived = output->path;
    }
    return derived;
}

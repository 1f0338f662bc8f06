#include "build/history.h"

#include "base/process.h"
#include "build/tree.h"
#include "db/builds.h"

static const char *kind_name(TnBuildStepKind kind)
{
    if (kind & TN_STEP_COMPILE)
        return kind & TN_STEP_LINK ? "compile+link" : "compile";
    return kind & TN_STEP_LINK ? "link" : "archive";
}

static const TnOutput *last_compiled(const TnBuildResult *result)
{
    for (guint i = result->outputs->len; i-- > 0;)
        if (((const TnOutput *)result->outputs->pdata[i])->compiler != NULL)
            return result->outputs->pdata[i];
    return NULL;
}

static char *describe_flags(const TnTree *tree, const TnVariant *variant, const TnOutput *output)
{
    g_autoptr(TnVariant) whole = tn_variant_copy(tree->preset, NULL);
    g_autoptr(TnWords) words = tn_words_new(NULL);
    bool clang = output != NULL && output->family == TN_COMPILER_CLANG;

    if (variant != NULL)
        tn_variant_merge(whole, variant);
    for (int kind = 0; kind < TN_FLAGS_KINDS; kind++) {
        const GPtrArray *flags = (clang ? &whole->clang : &whole->gcc)->flags[kind];

        for (guint i = 0; i < flags->len; i++)
            if (kind != TN_FLAGS_LINK || !g_strv_contains(tn_words_argv(words), flags->pdata[i]))
                tn_words_add(words, flags->pdata[i], NULL);
    }
    return tn_shell_join(tn_words_argv(words));
}

static char *describe_toolchain(const TnTree *tree, const TnOutput *output)
{
    if (tree->toolchain != NULL)
        return g_strjoin(" ", tree->toolchain->name, tree->toolchain->version, NULL);
    return output != NULL ? g_strdup(output->compiler) : NULL;
}

bool tn_tree_record(const TnTree *tree, const TnVariant *variant, const TnBuildResult *result,
                    TnDatabase *database, int64_t run, GError **error)
{
    const TnOutput *output = last_compiled(result);
    g_autofree char *flags = describe_flags(tree, variant, output);
    g_autofree char *toolchain = describe_toolchain(tree, output);
    g_autofree TnBuildCommandRow *rows = g_new(TnBuildCommandRow, result->steps->len);

    for (guint i = 0; i < result->steps->len; i++) {
        const TnBuildStep *step = result->steps->pdata[i];

        rows[i] = (TnBuildCommandRow){
            .kind = kind_name(step->kind),
            .output = step->output,
            .source = step->source,
            .command = step->command,
            .started = (double)step->started / G_USEC_PER_SEC,
            .seconds = (double)step->duration / G_USEC_PER_SEC,
            .ok = !step->failed,
        };
    }
    return tn_builds_add(
        database, run,
        &(TnBuildRow){
            .folder = tree->folder,
            .system = tn_tree_system(tree),
            .host = tree->host != NULL ? tree->host->name : NULL,
            .toolchain = toolchain,
            .variant = (variant != NULL ? variant->name : NULL) ?: tree->preset->name,
            .flags = flags,
            .program = tn_build_result_program(result),
            .commands = rows,
            .command_count = result->steps->len,
        },
        error);
}

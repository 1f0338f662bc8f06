#include "build/flags_used.h"

#include "base/file.h"
#include "base/process.h"

enum {
    MOST_NOTES = 8,
};

typedef struct {
    const char *file; /* the first that got these flags */
    guint others;
} FlagUse;

/* The step's command, without the words that name its own files or colour its messages. */
static char *flags_of(const TnBuildStep *step)
{
    static const char *const naming[] = {"-o", "-MF", "-MT", "-MQ", NULL};
    g_autofree char *source = g_path_get_basename(step->source ?: step->output);
    g_autoptr(TnWords) flags = tn_words_new(NULL);
    g_auto(GStrv) words = NULL;

    if (!g_shell_parse_argv(step->command, NULL, &words, NULL))
        return g_strdup(step->command);
    for (char **word = words; *word != NULL; word++) {
        bool is_input = word != words && **word != '-'
            && (g_str_has_suffix(*word, source) || g_str_has_suffix(*word, ".o"));

        if (g_strv_contains(naming, *word) && word[1] != NULL)
            word++;
        else if (!is_input && !g_str_has_prefix(*word, "-fdiagnostics-color"))
            tn_words_add(flags, *word, NULL);
    }
    return tn_shell_join(tn_words_argv(flags));
}

static void note_use(const char *flags, const FlagUse *use, const char *folder, TnEvents *events)
{
    const char *file = tn_path_within(folder, use->file);

    if (use->others == 0)
        tn_emit_note(events, "Flags used for %s: %s", file, flags);
    else
        tn_emit_note(events, "Flags used for %s and %u more: %s", file, use->others, flags);
}

void tn_note_flags_used(const TnBuildResult *result, const char *folder, TnEvents *events)
{
    g_autoptr(GHashTable) uses = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GPtrArray) order = g_ptr_array_new();

    for (guint i = 0; result != NULL && i < result->steps->len; i++) {
        const TnBuildStep *step = result->steps->pdata[i];

        if (step->kind == TN_STEP_ARCHIVE)
            continue;

        g_autofree char *flags = flags_of(step);
        FlagUse *use = g_hash_table_lookup(uses, flags);

        if (use != NULL) {
            use->others++;
            continue;
        }
        use = g_new(FlagUse, 1);
        *use = (FlagUse){step->source ?: step->output};
        g_ptr_array_add(order, flags);
        g_hash_table_insert(uses, g_steal_pointer(&flags), use);
    }
    for (guint i = 0; i < MIN(order->len, MOST_NOTES); i++)
        note_use(order->pdata[i], g_hash_table_lookup(uses, order->pdata[i]), folder, events);
    if (order->len > MOST_NOTES)
        tn_emit_note(events, "`tunan history RUN --json` has the commands of the other files.");
}

#include "fdo/sample/record_java.h"

#include "agent/stacks/java.h"
#include "base/file.h"
#include "base/home.h"
#include "base/process.h"
#include "base/words.h"
#include "fdo/sample/samples.h"

#include <stdlib.h>

static const char settings[] = "<configuration version=\"2.0\"><event name=\"jdk.ExecutionSample\">"
                               "<setting name=\"enabled\">true</setting>"
                               "<setting name=\"period\">10 ms</setting></event></configuration>\n";

char *tn_java_folder_new(GError **error)
{
    g_autofree char *folder = tn_make_temporary_folder("tunan-java", error);
    g_autofree char *path = g_build_filename(folder, TN_JAVA_SETTINGS, NULL);

    return folder != NULL && tn_write_file(path, settings, strlen(settings), error)
        ? g_steal_pointer(&folder)
        : NULL;
}

/* Counts a line of JavaStacks.java in `seen`, by thread and frame. */
static void read_stack(TnStackSet *set, const char *line, TnCounts *seen)
{
    g_auto(GStrv) fields = g_strsplit(line, "\t", -1);
    guint count = g_strv_length(fields);
    uint32_t frame = TN_NO_FRAME;

    for (guint i = 2; i + 2 < count; i += 3) {
        TnSampledLabel label = {fields[i], TN_LIBRARY_JAVA, fields[i + 1],
                                (uint32_t)strtoul(fields[i + 2], NULL, 10)};

        frame = tn_stack_set_frame(
            set, (TnRecordedFrame){frame, TN_LABELLED, tn_stack_set_label(set, label)});
    }
    if (frame != TN_NO_FRAME)
        tn_counts_add(seen, strtoull(fields[1], NULL, 10), frame, strtoull(fields[0], NULL, 10));
}

static bool read_recorder(TnStackSet *set, const char *file, TnCounts *seen, GError **error)
{
    g_autofree char *java =
        g_strdup_printf("%.*s.java", (int)(strlen(file) - strlen(".jfr")), file);
    g_autofree char *program = tn_share_path("agent/stacks/JavaStacks.java");
    g_autofree char *text =
        tn_run_for_output(&(TnSpawn){.argv = (const char *const[]){java, "-XX:TieredStopAtLevel=1",
                                                                   program, file, NULL},
                                     .environment = (const char *const[]){"LC_ALL=C.UTF-8", NULL}},
                          error);

    for (char *rest = text; rest != NULL;)
        read_stack(set, strsep(&rest, "\n"), seen);
    return text != NULL;
}

static TnRecordedWeight *find_java_time(const TnStackSet *set, const TnSampledThread *thread)
{
    for (guint i = 0; i < thread->weights->len; i++) {
        TnRecordedWeight *entry = &g_array_index(thread->weights, TnRecordedWeight, i);
        const TnSampledLabel *label = tn_stack_set_label_of(set, entry->frame);

        if (label != NULL && g_str_equal(label->name, TN_LABEL_JAVA))
            return entry;
    }
    return NULL;
}

static void share_out(const TnStackSet *set, TnSampledThread *thread, const GArray *seen)
{
    const TnCount *first = &g_array_index(seen, TnCount, 0), *end = first + seen->len;
    TnRecordedWeight *unnamed = find_java_time(set, thread);
    double total = 0, carry = 0;

    for (const TnCount *stack = first; stack < end; stack++)
        total += stack->from == thread->id.tid ? (double)stack->count : 0;
    if (unnamed == NULL || total == 0)
        return;

    double each = (double)unnamed->weight / total;
    unnamed->weight = 0;
    for (const TnCount *stack = first; stack < end; stack++) {
        if (stack->from == thread->id.tid) {
            TnRecordedWeight named = {stack->to, tn_count_weigh(stack->count, each, &carry)};

            g_array_append_val(thread->weights, named);
        }
    }
}

static bool add_stacks(const TnWords *files, const char *recording, TnEvents *events,
                       GError **error)
{
    g_autoptr(TnSamples) samples = tn_samples_new();
    TnCounts seen = {0};

    tn_samples_keep_stacks(samples);
    if (!tn_samples_load(samples, recording, 1, NULL, error))
        return false;
    for (const char *const *file = tn_words_argv(files); *file != NULL; file++) {
        g_autoptr(GError) failure = NULL;

        if (!read_recorder(samples->stacks, *file, &seen, &failure))
            tn_emit_warning(events, "Java methods have no names: %s\nThat takes a JDK 11 or later.",
                            failure->message);
    }

    g_autoptr(GArray) sorted = tn_counts_sorted(&seen);
    tn_counts_clear(&seen);
    for (guint i = 0; sorted->len > 0 && i < samples->stacks->threads->len; i++)
        share_out(samples->stacks, samples->stacks->threads->pdata[i], sorted);
    return tn_samples_save(samples, recording, error);
}

bool tn_java_add_stacks(const char *folder, const char *recording, TnEvents *events, GError **error)
{
    g_autoptr(GPtrArray) names = tn_list_folder(folder, error);
    g_autoptr(TnWords) files = tn_words_new(NULL);

    for (guint i = 0; names != NULL && i < names->len; i++)
        if (g_str_has_suffix(names->pdata[i], ".jfr"))
            tn_words_printf(files, "%s/%s", folder, (const char *)names->pdata[i]);
    return names != NULL && (files->len == 0 || add_stacks(files, recording, events, error));
}

#include "fdo/subject/jvm.h"

#include "base/file.h"

enum {
    TIME_LIMIT = 3600,
    LARGEST_LOG = 64 << 20,
};

static const char exchange[] = "jvm";

static char *find_first(const char *pattern, const char *text)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;

    return g_regex_match(regex, text, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

/* -XX:+PrintFlagsFinal prints "TYPE NAME = VALUE {KIND}"; JDK 8 has ":=" for one that is set. */
static GHashTable *read_flags(const char *text)
{
    g_autoptr(GRegex) regex = g_regex_new("^ *\\w+ +(\\w+) +:?= ([^\\s{]*).*\\{",
                                          G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    GHashTable *flags = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);

    for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL))
        g_hash_table_insert(flags, g_match_info_fetch(match, 1), g_match_info_fetch(match, 2));
    return flags;
}

static TnJvm *read_log(const char *log)
{
    g_autofree char *home = find_first("^java\\.home=(.*)", log);
    TnJvm *jvm = g_new(TnJvm, 1);

    *jvm =
        (TnJvm){g_build_filename(home ?: "", "bin", "java", NULL),
                find_first("<release>\\n(.*)", log) ?: g_strdup("unknown"),
                find_first("^java\\.class\\.path=(.*)", log) ?: g_strdup(""),
                find_first("<args>\\n.*?-XX:\\+PrintFlagsFinal (.*)</args>", log) ?: g_strdup(""),
                read_flags(log)};
    return jvm;
}

static TnJvm *read_longest(const char *folder)
{
    g_autoptr(GPtrArray) names = tn_list_folder(folder, NULL);
    g_autofree char *longest = NULL;
    double most = -1;

    for (guint i = 0; names != NULL && i < names->len; i++) {
        g_autofree char *path = g_build_filename(folder, names->pdata[i], NULL);
        g_autofree char *log = tn_read_file(path, LARGEST_LOG, NULL, NULL);
        g_autofree char *stamp = find_first("<tty_done stamp='(.*?)'", log ?: "");
        double seconds = g_ascii_strtod(stamp ?: "0", NULL);

        if (log != NULL && seconds > most) {
            g_free(longest);
            longest = g_steal_pointer(&log);
            most = seconds;
        }
    }
    return longest != NULL ? read_log(longest) : NULL;
}

TnWords *tn_jvm_settings(const char *const *options)
{
    g_autoptr(TnVariant) variant = tn_variant_new(NULL);

    for (; *options != NULL; options++)
        g_ptr_array_add(variant->environment, g_strconcat(TN_JVM_VARIABLE "=", *options, NULL));
    return tn_variant_settings(variant);
}

bool tn_jvm_find(const TnWorkload *workload, const TnBuild *build, TnJvm **jvm, GError **error)
{
    g_autofree char *folder = tn_lab_exchange_path(workload->lab, exchange);
    g_autofree char *log = g_strdup_printf("-XX:LogFile=%s/%%p", folder);
    g_autoptr(TnWords) settings = tn_jvm_settings((const char *[]){
        "-XX:+UnlockDiagnosticVMOptions", "-XX:+UnlockExperimentalVMOptions", "-XX:+LogVMOutput",
        "-XX:-DisplayVMOutput", log, "-XX:+PrintFlagsFinal", NULL});
    const TnRunStyle style = {TN_TRACE_ALL, .time_limit = TIME_LIMIT,
                              .run = &(TnRunSpec){settings}};
    g_auto(TnOutcome) outcome = {0};

    if (!tn_lab_exchange_empty(workload->lab, exchange, error)
        || !tn_lab_activate(workload->lab, build->image, error))
        return false;

    bool ran = tn_workload_run(workload, 0, &style, &outcome, error);
    *jvm = read_longest(folder);
    if (!ran
        && (tn_lab_is_broken(workload->lab)
            || (*jvm == NULL
                && g_regex_match_simple("\\bjava\\b", tn_workload_line(workload, 0), G_REGEX_RAW,
                                        0))))
        return false;
    g_clear_error(error);
    return true;
}

void tn_jvm_free(TnJvm *jvm)
{
    g_hash_table_unref(jvm->flags);
    g_free(jvm->arguments);
    g_free(jvm->class_path);
    g_free(jvm->version);
    g_free(jvm->java);
    g_free(jvm);
}

bool tn_jvm_knows(const TnJvm *jvm, const char *option)
{
    g_autofree char *name = find_first("^-XX:[-+]?(\\w+)", option);

    return name == NULL || g_hash_table_contains(jvm->flags, name);
}

char *tn_jvm_run(const TnJvm *jvm, TnLab *lab, const TnWords *arguments, GError **error)
{
    g_autoptr(TnWords) argv = tn_words_new(jvm->java, NULL);
    g_auto(TnOutcome) outcome = {0};
    gsize size = 0;

    tn_words_extend(argv, tn_words_argv(arguments));

    const TnLabRun run = {tn_words_argv(argv), .time_limit = TIME_LIMIT,
                          .tracing = TN_TRACE_IF_NEEDED};
    if (!tn_lab_run(lab, &run, &outcome, error))
        return NULL;

    const char *printed = g_bytes_get_data(outcome.output, &size);
    if (outcome.exit.status == 0)
        return g_strndup(size > 0 ? printed : "", size);

    g_autofree char *said = tn_outcome_ending(&outcome);
    tn_fail(error, "%s failed\n%s", jvm->java, said);
    return NULL;
}

/* Of the user's own, those that size memory or choose a collector. They come last, and so win. */
static GHashTable *flags_with(const TnJvm *jvm, TnLab *lab, const char *const *options,
                              GError **error)
{
    g_auto(GStrv) own = g_strsplit(jvm->arguments, " ", -1);
    g_autoptr(TnWords) arguments = tn_words_new(NULL);

    tn_words_extend(arguments, options);
    for (char **word = own; *word != NULL; word++)
        if (g_regex_match_simple("^-X(m[xsn]|ss)|^-XX:(.Use\\w+GC$|.Unlock|\\w+(Size|Percentage)=)",
                                 *word, G_REGEX_RAW, 0))
            tn_words_add(arguments, *word, NULL);
    tn_words_add(arguments, "-XX:+PrintFlagsFinal", "-version", NULL);

    g_autofree char *printed = tn_jvm_run(jvm, lab, arguments, error);
    return printed != NULL ? read_flags(printed) : NULL;
}

static double value_of(GHashTable *flags, const char *name)
{
    return g_ascii_strtod(g_hash_table_lookup(flags, name) ?: "0", NULL);
}

/* Each collector rounds the heap's size to its own unit. */
bool tn_jvm_check_limits(const TnJvm *jvm, TnLab *lab, const char *const *options, GError **error)
{
    static const char *const limits[] = {"MaxHeapSize",           "MaxMetaspaceSize",
                                         "ReservedCodeCacheSize", "CompressedClassSpaceSize",
                                         "ThreadStackSize",       "MaxDirectMemorySize"};
    const double rounding = 0.99;
    g_autoptr(GHashTable) flags = flags_with(jvm, lab, options, error);

    for (size_t i = 0; flags != NULL && i < G_N_ELEMENTS(limits); i++)
        if (value_of(flags, limits[i]) < rounding * value_of(jvm->flags, limits[i]))
            return tn_fail(error, "it would lower the JVM's %s", limits[i]);
    return flags != NULL;
}

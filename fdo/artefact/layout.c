#include "fdo/artefact/layout.h"

#include "base/file.h"
#include "base/home.h"
#include "binary/elf.h"
#include "fdo/family/family.h"
#include "fdo/profile/bolt.h"

enum {
    MOST_SKIPPED_FUNCTIONS = 20,
    OLDEST_VERSION = 14,
    NEWEST_LIKELY_VERSION = 40,
};

typedef struct {
    const char *tool;
    const char *scratch;
    char *profiles, *script;
} Bolt;

static void clear_bolt(Bolt *bolt)
{
    g_free(bolt->profiles);
    g_free(bolt->script);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Bolt, clear_bolt)

/* The function that BOLT stopped at. Its message may end "adding this function to --skip-funcs". */
static char *find_obstacle(const char *message)
{
    g_autoptr(GRegex) regex =
        g_regex_new("BOLT-ERROR: .*(?:function|against|in) (?!to --)([A-Za-z_](?:[\\w.$]*\\w)?)",
                    G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;

    return g_regex_match(regex, message, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

/* Rewrites a copy of BINARY until BOLT gets through, skipping each function that stops it. */
static bool find_skips(const Bolt *bolt, const char *binary, const char *profile, GError **error)
{
    g_autofree char *list = g_strconcat(profile, ".skip", NULL);
    g_autofree char *name = g_path_get_basename(binary);
    g_autofree char *copy = g_build_filename(bolt->scratch, name, NULL);
    const char *const argv[] = {"/bin/sh", bolt->script, bolt->tool, copy, NULL};
    g_autoptr(GString) skips = g_string_new(NULL);

    for (int skipped = 0;; skipped++) {
        if (!tn_write_file(list, skips->str, skips->len, error)
            || !tn_copy_file(binary, copy, error))
            return false;

        g_autofree char *output = tn_run_for_output(&(TnSpawn){argv}, error);
        if (output != NULL)
            return tn_remove_tree(copy, error);

        g_autofree char *function = find_obstacle((*error)->message);
        g_autofree char *line = g_strdup_printf("%s(/.*)?\n", function != NULL ? function : "");
        if (function == NULL || skipped == MOST_SKIPPED_FUNCTIONS
            || strstr(skips->str, line) != NULL)
            return tn_error_prefix(error, "BOLT can't rewrite %s", name);
        g_clear_error(error);
        g_string_append(skips, line);
    }
}

static bool profile_binary(const Bolt *bolt, const TnSamples *samples, const char *binary,
                           GError **error)
{
    g_autofree char *name = g_path_get_basename(binary);
    g_autofree char *profile = g_build_filename(bolt->profiles, name, NULL);
    g_autofree char *fdata = g_strconcat(profile, ".fdata", NULL);
    g_autofree char *counts = g_build_filename(bolt->scratch, ".by-address", NULL);
    const char *const argv[] = {bolt->tool, binary, "--aggregate-only", "--pa", "-p", counts, "-o",
                                fdata,      NULL};

    if (!tn_bolt_write(samples, binary, counts, error))
        return false;

    g_autofree char *output = tn_run_for_output(&(TnSpawn){argv}, error);
    return output != NULL && find_skips(bolt, binary, profile, error);
}

static bool profile_binaries(const Bolt *bolt, const TnSamples *samples, const TnBuild *build,
                             GError **error)
{
    g_autoptr(TnWords) binaries = tn_build_binaries(build);
    bool any = false;

    for (const char *const *binary = tn_words_argv(binaries); *binary != NULL; binary++) {
        g_autoptr(TnElf) elf = tn_elf_open(*binary, NULL);

        if (elf == NULL || tn_samples_find(samples, *binary, tn_elf_build_id(elf), NULL) == NULL)
            continue;
        if (!profile_binary(bolt, samples, *binary, error))
            return false;
        any = true;
    }
    return any || tn_fail(error, "no sample fell in the project's code");
}

static char *describe_skips(const char *profiles)
{
    g_autoptr(GPtrArray) names = tn_list_folder(profiles, NULL);
    g_autoptr(GString) functions = g_string_new(NULL);

    for (guint i = 0; names != NULL && i < names->len; i++) {
        g_autofree char *path = g_build_filename(profiles, names->pdata[i], NULL);
        g_autofree char *list =
            g_str_has_suffix(path, ".skip") ? tn_read_file(path, G_MAXUINT16, NULL, NULL) : NULL;

        for (char *rest = list, *line; (line = strsep(&rest, "\n")) != NULL && *line != '\0';)
            g_string_append_printf(functions, ", %.*s", (int)strcspn(line, "("), line);
    }
    return functions->len > 0
        ? g_strdup_printf(_("BOLT could not move %s"), functions->str + strlen(", "))
        : NULL;
}

static bool make_profiles(TnArtefact *artefact, const TnBuild *build, const char *folder,
                          GError **error)
{
    TnLab *lab = artefact->set->subject->lab;
    g_autofree char *scratch = tn_lab_exchange_path(lab, "bolt");
    g_auto(Bolt) bolt = {artefact->data, scratch,
                         g_build_filename(folder, strrchr(artefact->path, '/'), NULL)};
    g_autofree char *original = tn_share_path("agent/link/rewrite");
    g_autoptr(TnSamples) samples = tn_training_sample(artefact->set->training, build, NULL, error);

    bolt.script = g_build_filename(bolt.profiles, "rewrite", NULL);
    return samples != NULL && tn_lab_exchange_empty(lab, "bolt", error)
        && tn_make_folders(bolt.profiles, error) && tn_copy_file(original, bolt.script, error)
        && profile_binaries(&bolt, samples, build, error);
}

/* BOLT works on any compiler's output, and Debian names it after its own version alone. */
char *tn_bolt_find(const TnToolchain *toolchain)
{
    char *tool = tn_toolchain_find_tool(toolchain, "llvm-bolt");

    for (int version = NEWEST_LIKELY_VERSION; tool == NULL && version >= OLDEST_VERSION;
         version--) {
        g_autofree char *name = g_strdup_printf("llvm-bolt-%d", version);

        tool = g_find_program_in_path(name);
    }
    return tool;
}

static char *find_spare_note(const TnSubject *subject, GError **error)
{
    g_autoptr(TnWords) binaries = tn_build_binaries(subject->baseline);
    g_autoptr(TnElf) elf = tn_elf_open(tn_words_argv(binaries)[0], NULL);
    g_autofree char *name = g_strdup_printf("agent/link/spare-note-%s.s",
                                            elf != NULL ? tn_elf_architecture(elf) : "unknown");
    g_autofree char *path = tn_share_path(name);
    char *real = realpath(path, NULL);

    if (real == NULL)
        tn_fail_as(error, TN_ERROR_NOT_FOUND, "it needs a program for x86-64 or aarch64");
    return real;
}

static void add_link_flags(TnVariant *variant, const TnSubject *subject, const char *note)
{
    tn_variant_add_input(variant, note);
    for (const TnCompiler *const *compiler = subject->compilers; *compiler != NULL; compiler++) {
        const TnFamily *family = tn_family_of(*compiler);

        tn_variant_add(variant, family->flags, TN_FLAGS_LINK, "-Wl,--emit-relocs", "-x", "none",
                       note, NULL);
        if (family->bolt_flag != NULL)
            tn_add_flag(variant, *compiler, family->bolt_flag);
    }
}

/* The recipe names the tool without its folder, so that it serves on another machine. */
static char *post_link_line(const char *profiles, const char *tool)
{
    g_autofree char *folder = g_shell_quote(profiles);
    g_autofree char *name = g_shell_quote(strrchr(tool, '/') + 1);

    return g_strdup_printf("profiles=%s; sh \"$profiles/rewrite\" %s \"$1\"", folder, name);
}

TnArtefact *tn_want_layout(TnArtefacts *set, TnVariant *variant, const GPtrArray *needs,
                           GError **error)
{
    static const TnArtefactKind kind = {"layout", 4, false, make_profiles,
                                        .remark = describe_skips};
    const TnSubject *subject = set->subject;
    g_autofree char *tool = tn_compiler_find_tool(subject->compilers[0], "llvm-bolt")
        ?: tn_bolt_find(tn_lab_toolchain(subject->lab));
    g_autofree char *note = tool != NULL ? find_spare_note(subject, error) : NULL;

    if (tool == NULL)
        tn_fail_as(error, TN_ERROR_NOT_FOUND, "llvm-bolt is not installed");
    if (note == NULL)
        return NULL;
    add_link_flags(variant, subject, note);

    g_autoptr(TnVariant) to_sample = tn_variant_copy(variant, N_("the program for BOLT"));
    to_sample->keep_symbols = true;

    TnArtefact *artefact =
        tn_artefacts_want(set, &(TnArtefactRequest){&kind, "bolt-profiles", to_sample, needs});
    artefact->data = (void *)g_intern_string(tool);
    tn_variant_add_input(variant, artefact->path);
    variant->post_link = post_link_line(artefact->path, tool);
    return artefact;
}

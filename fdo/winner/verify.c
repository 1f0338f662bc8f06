#include "fdo/winner/verify.h"

#include "base/file.h"
#include "fdo/family/family.h"
#include "fdo/winner/freshness.h"
#include "fdo/winner/keep.h"

/* What some files have of the winner. */
typedef struct {
    TnFreshness freshness;
    TnWords *parts;   /* that they lack: "profile", "flags", "lto", "link" or "bolt" */
    TnWords *phrases; /* the same for people */
} RecipeCoverage;

static void clear_verdict(RecipeCoverage *verdict)
{
    tn_freshness_clear(&verdict->freshness);
    g_clear_pointer(&verdict->parts, g_array_unref);
    g_clear_pointer(&verdict->phrases, g_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RecipeCoverage, clear_verdict)

static void add_lack(RecipeCoverage *verdict, const char *part, const char *phrase,
                     const char *sources)
{
    if (g_strv_contains(tn_words_argv(verdict->parts), part))
        return;
    tn_words_add(verdict->parts, part, NULL);
    if (sources != NULL)
        tn_words_printf(
            verdict->phrases, /* Translators: "the profile", and the names of source files. */
            _("%s in %s"), phrase, sources);
    else
        tn_words_add(verdict->phrases, phrase, NULL);
}

static bool judge(const TnVariant *kept, const char *folder, const GPtrArray *inspections,
                  bool heeds_edits, RecipeCoverage *verdict, GError **error)
{
    verdict->parts = tn_words_new(NULL);
    verdict->phrases = tn_words_new(NULL);
    if (!tn_freshness_weigh(kept, folder, inspections, heeds_edits, &verdict->freshness, error))
        return false;

    g_autofree char *sources = tn_list_some(verdict->freshness.plain_units);
    if (*sources != '\0' && tn_variant_has_profile(kept))
        add_lack(verdict, "profile", _("the profile"), sources);
    else if (*sources != '\0')
        add_lack(verdict, "flags", _("the flags"), sources);
    for (guint i = 0; i < inspections->len; i++) {
        const TnInspection *inspection = inspections->pdata[i];

        if (tn_variant_has_lto(kept) && (inspection->lacks_link || *sources != '\0'))
            add_lack(verdict, "lto", _("link-time optimisation"), NULL);
        else if (inspection->lacks_link && !inspection->lacks_bolt)
            add_lack(verdict, "link", _("the link's flags"), NULL);
        if (inspection->lacks_bolt)
            add_lack(verdict, "bolt", _("BOLT's layout"), NULL);
    }
    return true;
}

static bool judge_tree(const TnVariant *kept, const char *folder, RecipeCoverage *verdict,
                       GError **error)
{
    g_autoptr(json_t) inventory = NULL;

    if (kept != NULL && !tn_inventory_load(folder, &inventory, error))
        return false;

    g_autoptr(GPtrArray) inspections = tn_inspect_tree(inventory, folder);
    return judge(kept, folder, inspections, true, verdict, error);
}

static char *list_lacks(const RecipeCoverage *verdict)
{
    return g_strjoinv("; ", (char **)tn_words_argv(verdict->phrases));
}

static json_t *match_json(const RecipeCoverage *verdict)
{
    return verdict->freshness.match >= 0 ? json_real(verdict->freshness.match) : json_null();
}

static json_t *verdict_json(const char *key, const char *name, const RecipeCoverage *verdict)
{
    return json_pack("{so so so so}", key, tn_json_text(name), "match", match_json(verdict),
                     "changed", tn_json_texts(tn_words_argv(verdict->freshness.changed)), "lacks",
                     tn_json_texts(tn_words_argv(verdict->parts)));
}

bool tn_fdo_status(const char *folder, double least_match, bool *passed, TnEvents *events,
                   GError **error)
{
    g_autoptr(TnVariant) kept = NULL;
    g_auto(RecipeCoverage) verdict = {0};

    if (!tn_variant_load_kept(folder, &kept, error) || !judge_tree(kept, folder, &verdict, error))
        return false;

    g_autofree char *fit = tn_freshness_describe(&verdict.freshness), *lacks = list_lacks(&verdict);
    g_autoptr(GString) text = g_string_new(_("No winner is kept.\n"));
    if (kept != NULL)
        g_string_printf(text, _("The winner is %s. %s\n"), kept->name, fit);
    if (*lacks != '\0')
        g_string_append_printf(
            text, _("The last build lacks %s.\nMake the winner with `tunan build`, or with %s.\n"),
            lacks, TN_LAUNCHER_FILE);
    *passed = least_match == 0 || verdict.freshness.match >= least_match;
    if (!*passed)
        g_string_append_printf(text, _("That is short of --min-match %g.\n"), 100 * least_match);

    json_t *result = verdict_json("kept", kept != NULL ? kept->name : "baseline", &verdict);
    json_object_set_new(result, "toolchain", tn_json_text(kept != NULL ? kept->toolchain : NULL));
    json_object_set_new(result, "host", tn_json_text(kept != NULL ? kept->host : NULL));
    tn_emit_result(events, result, text->str);
    return true;
}

typedef struct {
    const char *folder;
    const TnVariant *kept;
    const json_t *inventory;
    double least_match;
    json_t *files;
    GString *text;
    bool passed;
} Verifier;

static void describe_file(const Verifier *verifier, const TnInspection *inspection,
                          const RecipeCoverage *verdict, bool is_winner)
{
    g_autofree char *fit = tn_freshness_describe(&verdict->freshness), *lacks = list_lacks(verdict);

    g_string_append_printf(verifier->text,
                           is_winner ? _("%s is the winner, %s.") : _("%s is not the winner, %s."),
                           inspection->path, verifier->kept->name);
    if (inspection->has_other_marks)
        g_string_append(verifier->text, _(" It was made by another recipe."));
    if (inspection->counterpart == NULL)
        g_string_append(
            verifier->text,
            _(" It has nothing of the winner, and its name matches none of the winner's files."));
    else if (*lacks != '\0')
        g_string_append_printf(verifier->text, _(" It lacks %s."), lacks);
    else if (verdict->freshness.changed->len > 0)
        g_string_append_printf(verifier->text, " %s", fit);
    g_string_append_c(verifier->text, '\n');
}

static bool verify_file(Verifier *verifier, const char *path, GError **error)
{
    g_autoptr(TnInspection) inspection =
        tn_inspect(verifier->inventory, verifier->folder, path, error);
    g_autoptr(GPtrArray) inspections = g_ptr_array_new();
    g_auto(RecipeCoverage) verdict = {0};

    g_ptr_array_add(inspections, inspection);
    if (inspection == NULL
        || !judge(verifier->kept, verifier->folder, inspections, false, &verdict, error))
        return false;

    double match = verdict.freshness.match;
    bool is_winner = inspection->counterpart != NULL && verdict.parts->len == 0
        && (match < 0 || match >= verifier->least_match);
    if (match >= 0 && match < verifier->least_match && verdict.parts->len == 0)
        tn_words_add(verdict.parts, "profile", NULL);

    json_t *file = verdict_json("file", path, &verdict);
    json_object_set_new(file, "is_winner", json_boolean(is_winner));
    json_array_append_new(verifier->files, file);
    describe_file(verifier, inspection, &verdict, is_winner);
    verifier->passed &= is_winner;
    return true;
}

bool tn_fdo_verify(const char *folder, const char *const *files, double least_match, bool *passed,
                   TnEvents *events, GError **error)
{
    g_autoptr(TnVariant) kept = tn_kept_require(folder, error);
    g_autoptr(json_t) inventory = NULL, results = json_array();
    g_autoptr(GString) text = g_string_new(NULL);

    if (kept == NULL || !tn_inventory_load(folder, &inventory, error))
        return false;
    if (!tn_variant_has_flags(kept))
        return tn_fail(
            error,
            "the winner, %s, only changes how the program is run, so there is no file to verify\n"
            "Start it with `tunan run`, or with %s/run.",
            kept->name, TN_KEPT_FOLDER);
    if (inventory == NULL)
        return tn_fail(
            error,
            "%s is missing, so there is nothing to compare with\n`tunan fdo --refresh` writes it.",
            TN_INVENTORY_FILE);

    Verifier verifier = {folder, kept, inventory, least_match, results, text, true};
    for (; *files != NULL; files++)
        if (!verify_file(&verifier, *files, error))
            return false;
    *passed = verifier.passed;
    tn_emit_result(events, json_pack("{so sO}", "kept", tn_json_text(kept->name), "files", results),
                   text->str);
    return true;
}

/* A compiler that the build used and KEPT has no flags for, if it used no other; or NULL. */
static const char *find_unsuited_compiler(const TnVariant *kept, const TnBuildResult *result)
{
    const char *unsuited = NULL;

    for (guint i = 0; i < result->outputs->len; i++) {
        const TnOutput *output = result->outputs->pdata[i];
        const TnFamilyFlags *flags = output->family == TN_COMPILER_GCC ? &kept->gcc : &kept->clang;

        if (output->compiler == NULL || output->sources[0] == NULL)
            continue;
        if (output->family != TN_COMPILER_OTHER && tn_family_has_flags(flags))
            return NULL;
        unsuited = output->compiler;
    }
    return tn_variant_has_flags(kept) ? unsuited : NULL;
}

static void announce(const TnVariant *kept, const RecipeCoverage *verdict, TnEvents *events)
{
    g_autofree char *fit = tn_freshness_describe(&verdict->freshness), *lacks = list_lacks(verdict);
    g_autofree char *built =
        g_strdup_printf(verdict->freshness.is_built ? _("Built the winner, %s.")
                                                    : _("Built with the recipe of %s."),
                        kept->name);
    double match = verdict->freshness.match;

    if (*lacks != '\0')
        tn_emit_warning(events,
                        "this build is not the winner, %s: it lacks %s\nIf the project's compilers "
                        "or flags have changed, run `tunan fdo` again.",
                        kept->name, lacks);
    else if (match >= 0 && match < TN_USUAL_LEAST_MATCH)
        tn_emit_warning(events, "%s", fit);
    else
        tn_emit_note(events, "%s%s%s", built, match >= 0 && match < 1 ? " " : "",
                     match >= 0 && match < 1 ? fit : "");
}

json_t *tn_winner_report(const TnTree *tree, const TnBuildResult *result, TnEvents *events)
{
    const TnVariant *kept = tn_tree_kept(tree);
    const char *unsuited = find_unsuited_compiler(kept, result);
    g_auto(RecipeCoverage) verdict = {0};
    g_autoptr(GError) error = NULL;

    if (unsuited != NULL) {
        tn_emit_warning(
            events,
            "this build is not the winner, %s, which is for %s and can't be made by %s\n"
            "Build with the winner's compiler, or run `tunan fdo` with this one.",
            kept->name, tn_family_has_flags(&kept->gcc) ? "GCC" : "Clang", unsuited);
        return json_pack("{ss sf}", "kept", "baseline", "match", 0.0);
    }
    if (judge_tree(kept, tn_tree_folder(tree), &verdict, &error))
        announce(kept, &verdict, events);
    else
        tn_emit_warning(events, "%s", error->message);
    return json_pack("{so so}", "kept", tn_json_text(kept->name), "match",
                     error == NULL ? match_json(&verdict) : json_null());
}

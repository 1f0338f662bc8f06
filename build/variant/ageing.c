#include "build/variant/ageing.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <string.h>
#include <sys/stat.h>

#include "agent/shim/protocol.h"
#include "base/file.h"
#include "build/system/makefile.h"
#include "build/variant/provenance.h"
#include "build/variant/record.h"
#include "build/variant/stand_in.h"

/* Holds the copies while a build runs, each under its whole path. */
#define COPIES_FOLDER "copies"

static const TnEntry *find_stale_input(const TnLedger *ledger, const TnEntry *entry)
{
    const char *cursor = entry->record, *path;

    while ((path = tn_record_next(&cursor, "input")) != NULL) {
        const TnEntry *input = tn_ledger_find(ledger, path);

        if (input != NULL && input->origin == TN_ORIGIN_RECORDED && input->why_stale != NULL)
            return input;
    }
    return NULL;
}

static bool pass_staleness_on(TnLedger *ledger)
{
    bool passed = false;

    for (guint i = 0; i < ledger->entries->len; i++) {
        TnEntry *entry = ledger->entries->pdata[i];
        const TnEntry *input =
            entry->removed || entry->why_stale != NULL ? NULL : find_stale_input(ledger, entry);

        if (input != NULL) {
            g_autofree char *name = g_path_get_basename(input->path);
            g_autofree char *why = g_strdup_printf(_("it is made from %s"), name);

            entry->why_stale = tn_ledger_keep(ledger, why);
            passed = true;
        }
    }
    return passed;
}

guint tn_judge_entries(TnLedger *ledger, const TnPlan *plan)
{
    bool any = false;
    guint stale = 0;

    for (guint i = 0; i < ledger->entries->len; i++) {
        TnEntry *entry = ledger->entries->pdata[i];
        g_autofree char *why = entry->removed ? NULL : tn_plan_why_stale(plan, entry);

        entry->why_stale = why != NULL ? g_string_chunk_insert_const(ledger->strings, why) : NULL;
        any |= why != NULL;
    }
    while (any && pass_staleness_on(ledger))
        continue;
    for (guint i = 0; i < ledger->entries->len; i++) {
        const TnEntry *entry = ledger->entries->pdata[i];

        stale += entry->why_stale != NULL && tn_entry_exists(entry);
    }
    return stale;
}

static bool set_time(const char *path, time_t seconds, long nanoseconds)
{
    const struct timespec times[] = {{.tv_nsec = UTIME_OMIT}, {seconds, nanoseconds}};

    return utimensat(AT_FDCWD, path, times, 0) == 0;
}

static char *copy_path(const TnTree *tree, const TnEntry *entry)
{
    return g_build_filename(tree->own_folder, COPIES_FOLDER, entry->path, NULL);
}

static bool is_unrecorded(const TnEntry *entry)
{
    return entry->origin == TN_ORIGIN_UNKNOWN || entry->edited;
}

static bool is_product(TnTree *tree, TnProvenance **provenance, const char *path)
{
    if (*provenance == NULL)
        *provenance = tn_provenance_new(tree->folder, tn_tree_usual_compiler(tree));
    return tn_provenance_is_product(*provenance, path);
}

/* A derived file may as well be a download. One with a mark is what tunan brought from a host. */
static void forget_foreign_files(TnTree *tree)
{
    g_autoptr(TnProvenance) provenance = NULL;

    for (guint i = 0; i < tree->ledger->entries->len; i++) {
        TnEntry *entry = tree->ledger->entries->pdata[i];
        bool needs_evidence =
            entry->origin == TN_ORIGIN_DERIVED ? entry->mark == NULL : is_unrecorded(entry);

        if (entry->why_stale != NULL && tn_entry_exists(entry) && needs_evidence
            && !is_product(tree, &provenance, entry->path))
            tn_ledger_remove(tree->ledger, entry);
    }
}

static bool is_cleaning(const TnTree *tree)
{
    g_autofree char *targets = g_strjoinv(" ", (char **)tn_words_argv(tree->targets));
    g_autofree char *command = g_strjoinv(" ", (char **)tn_words_argv(tree->command));
    g_autofree char *words = g_strjoin(" ", command, targets, NULL);

    return g_regex_match_simple("clean\\s*$", words, G_REGEX_RAW, 0);
}

static bool needs_removal(const TnTree *tree, const TnEntry *entry)
{
    if ((tree->system != TN_SYSTEM_MAKE && tree->system != TN_SYSTEM_COMMAND)
        || tn_entry_kind(entry) == TN_OUTPUT_OBJECT || is_cleaning(tree))
        return false;

    g_autofree char *top = tn_tree_path(tree, tree->directory);
    g_autofree char *own = g_path_get_dirname(entry->path);
    return tn_makefile_needs_removal(top, entry->path)
        || (!g_str_equal(own, top) && tn_makefile_needs_removal(own, entry->path));
}

static bool prepare_entry(const TnTree *tree, TnEntry *entry, GError **error)
{
    entry->aged = tree->ledger->changed = true;
    if (tree->dry_run)
        return true;

    bool taken = needs_removal(tree, entry);
    g_autofree char *copy = copy_path(tree, entry);
    if (!taken && !is_unrecorded(entry))
        return true;
    entry->copied = tn_remove_tree(copy, error) && tn_clone_file(entry->path, copy, error);
    entry->taken = taken && entry->copied;
    return entry->copied;
}

static bool age_entry(const TnEntry *entry, GError **error)
{
    return (entry->taken ? g_unlink(entry->path) == 0 : set_time(entry->path, TN_SHIM_AGED_TIME, 0))
        || entry->origin == TN_ORIGIN_UNKNOWN
        || tn_fail_errno(error, "cannot have %s remade", entry->path);
}

bool tn_age_stale(TnTree *tree, GError **error)
{
    const GPtrArray *entries = tree->ledger->entries;

    forget_foreign_files(tree);
    tn_add_stand_ins(tree);
    for (guint i = 0; i < entries->len; i++) {
        TnEntry *entry = entries->pdata[i];

        if (entry->why_stale != NULL && tn_entry_exists(entry)
            && !prepare_entry(tree, entry, error))
            return false;
    }
    if (!tn_ledger_save(tree->ledger, error))
        return false;
    for (guint i = 0; i < entries->len; i++) {
        const TnEntry *entry = entries->pdata[i];

        if (entry->aged && !entry->removed && !age_entry(entry, error))
            return false;
    }
    return true;
}

/* Returns false if the file has been remade. */
static bool restore_time(const TnEntry *entry)
{
    struct stat status;
    char *fraction;
    time_t seconds = (time_t)g_ascii_strtoll(entry->stamp, &fraction, 10);

    if (*fraction != '.' || stat(entry->path, &status) != 0)
        return false;
    if (status.st_mtime == TN_SHIM_AGED_TIME)
        set_time(entry->path, seconds, (long)g_ascii_strtoll(fraction + 1, NULL, 10));
    return strcmp(tn_stamp(entry->path).text, entry->stamp) == 0;
}

typedef struct {
    TnTree *tree;
    TnProvenance *provenance;
    char *replaced; /* the folder for the copies that stay */
    guint kept;
} Undoing;

/* `entry` is the one that was aged. The ledger has a later one if a shim saw the file remade. */
static void settle_copy(Undoing *undoing, const TnEntry *entry)
{
    TnTree *tree = undoing->tree;
    g_autofree char *copy = copy_path(tree, entry);
    bool is_there = g_file_test(entry->path, G_FILE_TEST_EXISTS);

    if (strcmp(tn_stamp(entry->path).text, tn_stamp(copy).text) == 0
        || !g_file_test(copy, G_FILE_TEST_EXISTS))
        return;
    if (is_there ? !entry->removed && !is_product(tree, &undoing->provenance, entry->path)
                 : entry->taken) {
        tn_move_file(copy, entry->path, NULL);
    } else if (is_unrecorded(entry)) {
        g_autofree char *lasting =
            g_build_filename(undoing->replaced, tn_tree_show(tree, entry->path), NULL);

        undoing->kept += tn_move_file(copy, lasting, NULL);
    }
}

/* They stay where a file could not be put back. */
static void remove_copies(const TnTree *tree)
{
    g_autofree char *copies = tn_tree_own_path(tree, COPIES_FOLDER);

    for (guint i = 0; i < tree->ledger->entries->len; i++) {
        const TnEntry *entry = tree->ledger->entries->pdata[i];

        if (entry->taken && !entry->removed && !g_file_test(entry->path, G_FILE_TEST_EXISTS))
            return;
    }
    tn_remove_tree(copies, NULL);
}

static void settle_copies(TnTree *tree)
{
    Undoing undoing = {tree, .replaced = tn_replaced_folder(tree->state_folder)};

    for (guint i = 0; i < tree->ledger->entries->len; i++)
        if (((const TnEntry *)tree->ledger->entries->pdata[i])->copied)
            settle_copy(&undoing, tree->ledger->entries->pdata[i]);
    if (undoing.kept > 0 && !tree->in_workspace)
        tn_emit_note(tree->events,
                     ngettext("Kept a copy of %u replaced file that tunan had no record of, in %s",
                              "Kept a copy of %u replaced files that tunan had no record of, in %s",
                              undoing.kept),
                     undoing.kept, undoing.replaced);
    remove_copies(tree);
    g_clear_pointer(&undoing.provenance, tn_provenance_free);
    g_free(undoing.replaced);
}

void tn_undo_ageing(TnTree *tree)
{
    TnLedger *ledger = tree->ledger;
    bool any_copied = false;

    for (guint i = 0; i < ledger->entries->len; i++) {
        TnEntry *entry = ledger->entries->pdata[i];

        any_copied |= entry->copied;
        if (entry->aged && !entry->removed && !restore_time(entry) && !entry->copied
            && entry->origin == TN_ORIGIN_DERIVED)
            tn_ledger_remove(ledger, entry);
    }
    if (any_copied)
        settle_copies(tree);
    for (guint i = 0; i < ledger->entries->len; i++) {
        TnEntry *entry = ledger->entries->pdata[i];

        ledger->changed |= entry->aged;
        entry->aged = entry->copied = entry->taken = false;
        if (entry->origin == TN_ORIGIN_UNKNOWN || entry->origin == TN_ORIGIN_STAND_IN)
            tn_ledger_remove(ledger, entry);
    }
}

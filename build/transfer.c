#include "build/transfer.h"

#include "base/file.h"
#include "build/remote/mirror.h"
#include "build/variant/record.h"
#include "build/variant/store.h"

typedef struct {
    TnStatePlace from, to;
    char *source, *target; /* folders */
} StateTransfer;

static void clear_transfer(StateTransfer *transfer)
{
    g_free(transfer->source);
    g_free(transfer->target);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(StateTransfer, clear_transfer)

static bool transfer_file(const StateTransfer *transfer, const char *name, GError **error)
{
    g_autofree char *source = g_build_filename(transfer->source, name, NULL);
    g_autofree char *target = g_build_filename(transfer->target, name, NULL);

    return g_str_equal(source, target)
        || (tn_remove_tree(target, error)
            && (!g_file_test(source, G_FILE_TEST_EXISTS) || tn_clone_tree(source, target, error)));
}

static bool transfer_ledger(const StateTransfer *transfer, GError **error)
{
    g_autofree char *source = g_build_filename(transfer->source, "ledger", NULL);
    g_autofree char *target = g_build_filename(transfer->target, "ledger", NULL);
    g_autofree char *bytes = NULL;
    gsize size = 0;

    if (!g_file_get_contents(source, &bytes, &size, NULL))
        return tn_remove_tree(target, error);

    g_autoptr(GString) moved =
        tn_records_replace_path(bytes, size, transfer->from.project, transfer->to.project);
    return tn_write_file(target, moved->str, moved->len, error);
}

static bool transfer_files(const StateTransfer *transfer, const char *const *names, GError **error)
{
    if (!tn_make_folders(transfer->target, error))
        return false;
    for (; *names != NULL; names++)
        if (!transfer_file(transfer, *names, error))
            return false;
    return transfer_ledger(transfer, error);
}

bool tn_state_transfer(TnStatePlace from, TnStatePlace to, const TnHost *host, GError **error)
{
    static const char *const own[] = {"configured", "checked-flags", TN_INTERMEDIATES_FOLDER, NULL};
    static const char *const mirrors[] = {"sources", NULL};
    g_auto(StateTransfer) here = {from, to, g_build_filename(from.state_folder, "build", NULL),
                                  g_build_filename(to.state_folder, "build", NULL)};

    if (host == NULL)
        return transfer_files(&here, own, error);

    g_auto(StateTransfer) there = {from, to, tn_mirror_state_folder(host, from.state_folder),
                                   tn_mirror_state_folder(host, to.state_folder)};
    return transfer_files(&here, own, error) && transfer_files(&there, mirrors, error);
}

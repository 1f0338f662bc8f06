#pragma once

/* The ledger: what tunan knows of each output in a tree.
 *
 * Its file holds records (build/variant/record.h): first {format, state}, then two for each entry,
 * of which the first has the fields that change and the second is the one that the shim wrote, and
 * last {end}. More entries and another {end} may follow. A settled header also has `size`, and each
 * `compiler` with its `stamp`. It is only ever a saving: a file that is damaged or of another
 * format reads as empty, and costs a rebuild.
 */

#include <glib.h>
#include <stdbool.h>

#include "build/result.h"

/* The stamp of a file that tunan is about to write. */
#define TN_STAMP_AWAITED "fetched"

typedef enum {
    TN_ORIGIN_RECORDED, /* a shim saw it made */
    TN_ORIGIN_DERIVED,  /* a build made it by other means, such as cp */
    TN_ORIGIN_UNKNOWN,  /* it has an entry only while it is aged */
    TN_ORIGIN_STAND_IN, /* likewise: see build/variant/stand_in.h */
} TnOrigin;

/* The strings belong to the ledger. */
typedef struct {
    const char *path;
    const char *record; /* has at least a kind and, unless it is an archive, an identity */
    TnOrigin origin;
    const char *stamp; /* when it was last seen; "" if it was missing */
    const char *mark;  /* NULL, or why it is no longer what the record says */
    bool edited;       /* something else has changed it, such as plain make */
    bool aged;         /* its true time is the one in `stamp` */
    bool copied;       /* before it was aged */
    bool taken;        /* it was then removed, since its rule heeds no time */

    /* Not saved. */
    bool removed;
    bool remade; /* by a build of this process */
    const char *why_stale;
} TnEntry;

typedef struct {
    GPtrArray *entries; /* of TnEntry, oldest first; skip those that are removed */
    const char *state;  /* identity of the last build's variant; TN_LEDGER_MIXED if that failed */
    bool changed;       /* since it was loaded or saved */

    /* Set it before saving if no entry is stale, which lets the next build do without them. */
    bool settled;
    bool brief; /* the file's entries were not read, and saving adds to them */

    char *path;
    GHashTable *by_path;
    GStringChunk *strings;
    GPtrArray *buffers;
} TnLedger;

#define TN_LEDGER_MIXED "mixed"

/* The mark of a file that came from a host, whose name follows. */
#define TN_FETCHED_MARK "it was built on "

TnLedger *tn_ledger_load(const char *path);

/* Reads no entries if the file was saved as settled and its compilers are still the same. For a
 * build system that notices by itself when an output has been changed. */
TnLedger *tn_ledger_load_briefly(const char *path);

/* Replaces a brief ledger, which must have been saved, by the whole. */
void tn_ledger_complete(TnLedger **ledger);

bool tn_ledger_save(TnLedger *ledger, GError **error);
void tn_ledger_free(TnLedger *ledger);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TnLedger, tn_ledger_free)

void tn_ledger_set_state(TnLedger *ledger, const char *state);

/* A copy that lasts as long as the ledger. */
const char *tn_ledger_keep(TnLedger *ledger, const char *text);

TnEntry *tn_ledger_find(const TnLedger *ledger, const char *path);

/* Copies its arguments, and takes the place of any entry for `path`. */
TnEntry *tn_ledger_add(TnLedger *ledger, const char *path, const char *record, TnOrigin origin,
                       const char *stamp);

/* The same for an output that no shim saw. */
TnEntry *tn_ledger_add_unseen(TnLedger *ledger, const char *path, TnOutputKind kind,
                              TnOrigin origin, const char *identity, const char *stamp);

void tn_ledger_remove(TnLedger *ledger, TnEntry *entry);

/* Looks at every file again, and forgets those that are gone and that nothing was made from. */
void tn_ledger_refresh(TnLedger *ledger);

/* The second half of that, for a caller that has emptied the stamps of the missing files. */
void tn_ledger_forget_missing(TnLedger *ledger);

TnOutputKind tn_entry_kind(const TnEntry *entry);

/* Whether it is not removed and its file was there. */
bool tn_entry_exists(const TnEntry *entry);

/* A file's stamp (agent/shim/protocol.h), or "" if there is no such file. */
typedef struct {
    char text[80];
} TnStamp;

TnStamp tn_stamp(const char *path);

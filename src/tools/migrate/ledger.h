/* ledger.h: the value that copies between two servers have given each counter. A counter has no
 * timestamp, so only this tells a source that has moved on from a target that has.
 *
 * It is a hash table in a mapped file, which may be larger than memory, and outlasts the command.
 * The file is made when the first counter is put. A loss of power may lose entries, which makes a
 * later copy leave those counters alone, and never makes it overwrite one. Threads: any, at once.
 */
#pragma once

#include "tools/migrate/sheaf.h"

typedef struct ClnLedger ClnLedger;

/* The two values are equal unless an add was under way, which may or may not have been applied. */
typedef struct {
    gboolean is_known;
    gboolean may_be_absent; /* that add was to make the counter, so there is no @before */
    gint64 before, after;
} ClnLedgerEntry;

/* @servers names the pair, since one file may serve several. Refuses a file of another kind, and
 * one that another copy is using. */
ClnLedger *cln_ledger_open(const char *path, const char *servers, GError **error);
void cln_ledger_free(ClnLedger *ledger);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClnLedger, cln_ledger_free)

ClnLedgerEntry cln_ledger_get(ClnLedger *ledger, const ClnShape *family, const ClnDatum *counter);
gboolean cln_ledger_put(ClnLedger *ledger, const ClnShape *family, const ClnDatum *counter,
                        ClnLedgerEntry entry, GError **error);

/* Makes every counter of @family unknown. */
gboolean cln_ledger_forget(ClnLedger *ledger, const ClnShape *family, GError **error);

gboolean cln_ledger_sync(ClnLedger *ledger, GError **error);

#include "store/embedded/core/state.h"

gboolean cln_embedded_lock(ClnEmbedded *store, ClnTxn *txn, ClnLockSet *locks)
{
    if (!cln_lock_set_take(locks, store->locks, txn->reader.mode))
        return FALSE;
    txn->reader.version_check = cln_version_check_under_lock();
    return TRUE;
}

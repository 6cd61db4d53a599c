/* retype.h: reads a family's rows before the type of its keys or values changes. */
#pragma once

#include "store/embedded/txn.h"

/* Refuses @family where a live row of its earlier definition @earlier does not suit its types. It
 * reads nothing where the types allow all that they did. */
gboolean cln_retype_check_rows(ClnTxn *txn, const ClnPartitioner *partitioner,
                               const ClnFamily *earlier, const ClnFamily *family, GError **error);

/* index.h: the entries of secondary indexes: one for each indexed cell, by value and then by row.
 * An entry only nominates a row. Whoever finds it checks the row itself. */
#pragma once

#include "store/embedded/page.h"
#include "store/embedded/txn.h"

/* Sets @key to what the entries for @value begin with. A row's id follows. */
void cln_index_key_start(ClnBuffer *key, const ClnColumnDef *column, ClnBytes value);

/* Keeps any index of the column in step with a cell. Either cell may be NULL. */
void cln_index_update(ClnTxn *txn, const ClnRow *row, const ClnCell *before, const ClnCell *after);

/* When the stored entry @value expires. */
gint64 cln_index_entry_expires(ClnBytes value);

/* Returns the indexed column at @path, or NULL. */
const ClnColumnDef *cln_index_at(const ClnFamily *family, ClnBytes path);

/* index.h: secondary indexes. Each indexed cell has an entry, whose key is its value, its row's id
 * and, in a CQL table, its path. An entry only names a candidate: a scan checks the row itself. An
 * index on a part of a table's primary key has an entry for every cell of the row.
 * Threads: the transaction's. */
#pragma once

#include "model/query.h"
#include "store/embedded/format/cells.h"
#include "store/embedded/rows/txn.h"

/* Sets @key to the prefix of the entries that match @filter. In each entry, a row id follows it. */
void cln_index_key_start(ClnBuffer *key, const ClnFamily *family, const ClnFilter *filter);

/* Updates the indexes for a cell that changes from @before to @after. Either may be NULL. */
void cln_index_update(ClnTxn *txn, const ClnRow *row, const ClnCell *before, const ClnCell *after);

/* Sets @key to that of the next entry which @cell should have. *@position starts at 0. */
gboolean cln_index_next_key(ClnTxn *txn, const ClnRow *row, const ClnCell *cell, guint *position,
                            ClnBuffer *key);

/* Sets @row_id from an entry's @key, and returns the rest, which in a table is the cell's path. */
ClnBytes cln_index_entry_split(const ClnPartitioner *partitioner, ClnBytes key, ClnBytes *row_id);

/* Returns the one of @columns whose index has @id, or NULL. */
const ClnColumnDef *cln_index_find(const GPtrArray *columns, guint32 id);

/* Whether the plug-ins that the family's entries depend on are loaded. */
gboolean cln_index_has_types(const ClnFamily *family);

/* When the stored entry @value expires. */
gint64 cln_index_entry_expires(ClnBytes value);

/* Whether any index covers the cell at @path. */
gboolean cln_index_covers(const ClnFamily *family, ClnBytes path);

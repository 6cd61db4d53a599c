/* mutate.h: applies puts, counter adds and deletes to an open row. Conflicts are resolved here, at
 * write time, so that a read finds only the winners. @scratch is a buffer for temporary use.
 * Threads: the editor's. Errors go to its transaction. */
#pragma once

#include "store/embedded/rows/editor.h"

/* @paths are those that @mutation touches. A put or an add uses only @paths.from. A large value is
 * borrowed until the transaction ends. */
void cln_mutate_row(ClnRowEditor *editor, const ClnMutation *mutation, ClnInterval paths,
                    ClnBuffer *scratch);

/* Returns the timestamp that a put at @path must exceed to take effect: the highest of the cell
 * there, even if it has expired, and of the tombstones. Returns G_MININT64 if there is neither. */
gint64 cln_mutate_timestamp_to_beat(ClnRowEditor *editor, ClnBytes path);

/* Puts back a cell that a scrub has taken out of the wrong page. If the row has another cell at
 * that path, the last write wins; but two counters are summed, since each add went to only one of
 * them. Indexes are not updated. @raw is borrowed until the row is closed. */
void cln_mutate_reinsert(ClnRowEditor *editor, ClnRawCell raw);

/* mutate.h: applies puts, counter adds and deletes to an open row. Conflicts are resolved here, at
 * write time, so that a read finds only the winners. @scratch is a buffer for temporary use.
 * Threads: the editor's. Errors go to its transaction. */
#pragma once

#include "store/embedded/rows/editor.h"

/* @paths are those that @mutation touches. A put or an add uses only @paths.from. */
void cln_mutate_row(ClnRowEditor *editor, const ClnMutation *mutation, ClnInterval paths,
                    ClnBuffer *scratch);

/* Returns the timestamp that a put at @path must exceed to take effect: the highest of the cell
 * there, even if it has expired, and of the tombstones. Returns G_MININT64 if there is neither. */
gint64 cln_mutate_timestamp_to_beat(ClnRowEditor *editor, ClnBytes path);

/* Deletes each live cell in @paths that is newer than @timestamp, at that cell's own timestamp. A
 * single range tombstone at the highest timestamp would suppress later writes to other cells. */
void cln_mutate_delete_newer(ClnRowEditor *editor, ClnInterval paths, gint64 timestamp,
                             ClnBuffer *scratch);

/* Puts back a cell that a scrub has taken out of the wrong page. If the row has another cell at
 * that path, the last write wins; but two counters are summed, since each add went to only one of
 * them. Indexes are not updated. @raw is borrowed until the row is closed. */
void cln_mutate_reinsert(ClnRowEditor *editor, ClnRawCell raw, ClnBuffer *scratch);

/* Continues the row's oldest deferred delete, for a bounded number of pages. */
void cln_mutate_continue_delete(ClnRowEditor *editor, ClnBuffer *scratch);

/* Removes the cells of a table's dropped columns from the page where the path @from belongs, and
 * advances @from to the next page. Returns TRUE once it has reached the end of the row. */
gboolean cln_mutate_purge_dropped(ClnRowEditor *editor, ClnBuffer *from);

/* mutate.h: what each mutation does to an open row. Conflicts are settled here, when writing, so
 * that reads meet only the winners. @scratch is for the functions' own use. */
#pragma once

#include "store/embedded/rows/editor.h"

/* @paths are those that @mutation touches; a put or an add needs only @paths.from. */
void cln_mutate_row(ClnRowEditor *editor, const ClnMutation *mutation, ClnInterval paths,
                    ClnBuffer *scratch);

/* Returns the timestamp that a put at @path must be above to take effect: that of the cell there,
 * even an expired one, or of a tombstone. Returns G_MININT64 where there is none. */
gint64 cln_mutate_timestamp_to_beat(ClnRowEditor *editor, ClnBytes path);

/* Deletes each live cell in @paths that is above @timestamp, at the cell's own timestamp. One range
 * tombstone at the highest would also suppress later writes to the cells beside them. */
void cln_mutate_delete_newer(ClnRowEditor *editor, ClnInterval paths, gint64 timestamp,
                             ClnBuffer *scratch);

/* Puts back a stored cell that a scrub has taken out of the wrong page. Where the row has another
 * at that path, the timestamp rule decides; but two counters are summed, since each add went to one
 * of them. The indexes are left as they are. @raw must last until the row is closed. */
void cln_mutate_reinsert(ClnRowEditor *editor, ClnRawCell raw, ClnBuffer *scratch);

/* Goes on with the row's oldest unfinished delete, for a bounded time. */
void cln_mutate_continue_delete(ClnRowEditor *editor, ClnBuffer *scratch);

/* Removes the cells of a table's dropped columns from the page that holds the path @from, and moves
 * that on to the next page. Returns whether it was the row's last. */
gboolean cln_mutate_purge_dropped(ClnRowEditor *editor, ClnBuffer *from);

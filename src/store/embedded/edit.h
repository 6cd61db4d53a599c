/* edit.h: what each mutation does to an open row. Conflicts are settled here, when writing, so
 * that reads meet only the winners. @scratch is for the functions' own use. */
#pragma once

#include "store/embedded/chain.h"

/* @paths are those that @mutation touches; a put or an add needs only @paths.from. */
void cln_edit_apply(ClnChain *chain, const ClnMutation *mutation, ClnSpan paths,
                    ClnBuffer *scratch);

/* Returns the timestamp that a put at @path must be above to take effect: that of the cell there,
 * even an expired one, or of a tombstone. Returns G_MININT64 where there is none. */
gint64 cln_edit_highest_against_put(ClnChain *chain, ClnBytes path);

/* Deletes each live cell in @paths that is above @timestamp, at the cell's own timestamp. One range
 * tombstone at the highest would also suppress later writes to the cells beside them. */
void cln_edit_delete_above(ClnChain *chain, ClnSpan paths, gint64 timestamp, ClnBuffer *scratch);

/* Puts back a stored cell that a scrub has taken out of the wrong page. Where the row has another
 * at that path, the timestamp rule decides; but two counters are summed, since each add went to one
 * of them. The indexes are left as they are. @slot must last until the row is closed. */
void cln_edit_merge_cell(ClnChain *chain, ClnSlot slot, ClnBuffer *scratch);

/* Goes on with the row's oldest unfinished delete, for a bounded time. */
void cln_edit_sweep(ClnChain *chain, ClnBuffer *scratch);

/* Removes the cells of a table's dropped columns from the page that holds the path @from, and moves
 * that on to the next page. Returns whether it was the row's last. */
gboolean cln_edit_purge(ClnChain *chain, ClnBuffer *from);

/* edit.h: what each mutation does to an open row. Conflicts are settled here, when writing, so
 * that reads meet only the winners. @scratch is for the functions' own use. */
#pragma once

#include "store/embedded/chain.h"

/* @paths are those that @mutation touches; a put or an add needs only @paths.from. */
void cln_edit_apply(ClnChain *chain, const ClnMutation *mutation, ClnSpan paths,
                    ClnBuffer *scratch);

/* Each returns a timestamp, or G_MININT64 where there is none. A put at @path takes effect only
 * above the first: that of the cell there, even an expired one, or of a tombstone. A delete of
 * @paths takes full effect from the second on, which is that of the newest live cell. */
gint64 cln_edit_highest_against_put(ClnChain *chain, ClnBytes path);
gint64 cln_edit_highest_against_delete(ClnChain *chain, ClnSpan paths, ClnBuffer *scratch);

/* Puts back a stored cell that a scrub has taken out of the wrong page. Where the row has another at
 * that path, the timestamp rule decides; but two counters are summed, since each add went to one of
 * them. The indexes are left as they are. @slot must last until the row is closed. */
void cln_edit_merge_cell(ClnChain *chain, ClnSlot slot, ClnBuffer *scratch);

/* Goes on with the row's oldest unfinished delete, for a bounded time. */
void cln_edit_sweep(ClnChain *chain, ClnBuffer *scratch);

/* Removes the cells of a table's dropped columns from the page that holds the path @from, and moves
 * that on to the next page. Returns whether it was the row's last. */
gboolean cln_edit_purge(ClnChain *chain, ClnBuffer *from);

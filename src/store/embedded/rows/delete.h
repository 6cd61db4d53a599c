/* delete.h: removes cells from an open row. A delete that covers much does only the first part at
 * once, and leaves the rest in the row header as a deferred delete. @scratch is a buffer for
 * temporary use.
 * Threads: the editor's. Errors go to its transaction. */
#pragma once

#include "store/embedded/rows/editor.h"

/* Removes the cells in @paths that are not newer than @timestamp, and leaves a tombstone. */
void cln_delete_paths(ClnRowEditor *editor, ClnInterval paths, gint64 timestamp,
                      ClnBuffer *scratch);

/* Deletes each live cell in @paths that is newer than @timestamp, at that cell's own timestamp. A
 * single range tombstone at the highest timestamp would suppress later writes to other cells. */
void cln_delete_newer(ClnRowEditor *editor, ClnInterval paths, gint64 timestamp,
                      ClnBuffer *scratch);

/* Does the next part of the row's oldest deferred delete. */
void cln_delete_continue(ClnRowEditor *editor, ClnBuffer *scratch);

/* Removes the cells of a table's dropped columns from the page where the path @from belongs, and
 * advances @from to the next page. Returns TRUE once it has reached the end of the row. */
gboolean cln_delete_dropped_columns(ClnRowEditor *editor, ClnBuffer *from);

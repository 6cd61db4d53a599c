/* marks.h: what deletes leave behind, to suppress older writes that arrive later. Only writes
 * look at marks, and only those that are not newer than their row's newest delete. */
#pragma once

#include "store/embedded/head.h"

/* Records a delete of @paths in @row, and notes it in the row's @head. */
void cln_marks_add(ClnTxn *txn, const ClnRow *row, ClnHead *head, ClnSpan paths, gint64 timestamp);

/* Whether a delete suppresses a write to @path at @timestamp. */
gboolean cln_marks_suppress(ClnTxn *txn, const ClnRow *row, const ClnHead *head, ClnBytes path,
                            gint64 timestamp);

/* The highest timestamp at which a delete suppresses a write to @path, or G_MININT64. */
gint64 cln_marks_highest(ClnTxn *txn, const ClnRow *row, const ClnHead *head, ClnBytes path);

/* When the delete that left the stored mark @value arrived. */
gint64 cln_mark_deleted_at(ClnBytes value);

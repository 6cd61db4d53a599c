/* slices.h: the arguments and the results that the calls which read rows share. */
#pragma once

#include "tools/migrate/core/batch.h"
#include "tools/migrate/remote/link.h"

/* Early releases of Cassandra 0.6 count a super column whose columns are all deleted, and then omit
 * it. A slice of such a row may be short, or empty, though the row goes on. */
static inline gboolean cln_slices_may_be_short(const ClnRemote *remote, const ClnMoveFamily *family)
{
    return family->is_super && !remote->is_modern;
}

/* Each appends the argument @id: a ColumnParent, where @super may be absent; or a SlicePredicate of
 * the @count entries from @start on. */
void cln_slices_put_parent(ClnBuffer *out, guint16 id, const ClnMoveFamily *family, ClnBytes super);
void cln_slices_put_range(ClnBuffer *out, guint16 id, ClnBytes start, guint count);

/* Begins a get_slice of the row, and of the super column if any, that @parent has. Sets *@id to
 * that of the predicate, which comes next. */
ClnBuffer *cln_slices_begin(ClnRemoteLink *link, const ClnMoveFamily *family,
                            const ClnMoveColumn *parent, guint16 *id);

/* A list of ColumnOrSuperColumn. Its bytes are borrowed from the reply. Starts as all zeros. */
typedef struct {
    GArray *data;  /* of ClnMoveColumn */
    guint count;   /* of entries, each of which may be a super column */
    ClnBytes last; /* the last one's name */
} ClnEntries;

void cln_entries_clear(ClnEntries *entries);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClnEntries, cln_entries_clear)

/* Replaces @entries by the list at *@value, which is from @parent, and moves that past it. */
gboolean cln_entries_read(ClnEntries *entries, ClnValue *value, const ClnMoveColumn *parent,
                          GError **error);

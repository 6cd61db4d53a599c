/* slices.h: asks for a slice of a row, and turns the result into ClnMoveColumns.
 * Threads: any, each with objects of its own. */
#pragma once

#include "tools/migrate/core/batch.h"
#include "tools/migrate/remote/connection.h"

/* Early releases of Cassandra 0.6 count a fully deleted super column against a slice's limit, and
 * then omit it. So a slice of such a row may be short, or empty, although the row has more. */
static inline gboolean cln_slices_may_be_short(const ClnRemote *remote, const ClnMoveFamily *family)
{
    return family->is_super && !remote->is_v19;
}

/* Returns a get_slice of the row, and of the super column if any, that @parent is in. */
static inline ClnThriftRequest cln_slice_request(const ClnMoveFamily *family,
                                                 const ClnMoveColumn *parent,
                                                 ClnSlicePredicate predicate)
{
    return (ClnThriftRequest){CLN_METHOD_GET_SLICE, family->keyspace, family->name,
                              parent->key,          parent->super,    predicate};
}

/* A list of ColumnOrSuperColumn. Its bytes are borrowed from the reply. Starts as all zeros. */
typedef struct {
    GArray *data;  /* of ClnMoveColumn */
    guint count;   /* of entries, each of which may be a super column */
    ClnBytes last; /* the last one's name */
} ClnEntries;

void cln_entries_clear(ClnEntries *entries);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClnEntries, cln_entries_clear)

/* Replaces @entries by the list at *@value, which is a slice of @parent in @family, and moves
 * *@value past it. Fails if a family of counters holds a value that is not one. */
gboolean cln_entries_read(ClnEntries *entries, ClnValue *value, const ClnMoveFamily *family,
                          const ClnMoveColumn *parent, GError **error);

/* large-values.h: values that are stored apart from their cells, so that writing or reading a
 * column's neighbours does not copy them. The cell holds only a ClnValueRef. The value is in
 * CLN_CF_VALUES, in chunks, and never changes. It is deleted with its cell or, if it expires first,
 * by the reclaimer.
 * Threads: the transaction's, except where noted. */
#pragma once

#include <stdatomic.h>

#include "store/embedded/format/cells.h"
#include "store/embedded/rows/txn.h"

/* The threshold is not part of the format. */
static inline gboolean cln_value_is_large(ClnBytes value)
{
    return value.len > 4096;
}

/* Stores the value of @cell under the serial @id, and makes @cell refer to it. The value is
 * borrowed until the transaction ends. */
void cln_large_value_store(ClnTxn *txn, const ClnFamily *family, ClnCell *cell, guint64 id);

/* Unless @cell has its value already, reads that into @buffer and points @cell to it. Returns FALSE
 * if the value is not stored, or if the transaction has failed. */
gboolean cln_large_value_load(ClnTxn *txn, const ClnFamily *family, ClnCell *cell,
                              ClnBuffer *buffer);

/* Whether all of the value that @cell refers to is stored. It reads one chunk at a time. */
gboolean cln_large_value_is_whole(ClnTxn *txn, const ClnFamily *family, const ClnCell *cell);

/* Does nothing if @cell holds its value itself. */
void cln_large_value_delete(ClnTxn *txn, const ClnFamily *family, const ClnCell *cell);

/* Blocking. Deletes the values of all families that have expired by @now. */
gboolean cln_large_values_delete_expired(ClnDb *db, gint64 now, GError **error);

/* The families that may have large values. Their writes cannot be blind, because a write has to
 * delete the value that it replaces. Families can share a bit, which only costs them that. Any
 * thread may use the set. */
typedef struct {
    _Atomic guint64 bits[1024];
} ClnLargeValueFamilies;

/* Adds the families that have stored values. */
void cln_large_value_families_load(ClnLargeValueFamilies *set, ClnTxn *txn);

void cln_large_value_families_add(ClnLargeValueFamilies *set, guint32 id);

static inline gboolean cln_large_value_families_have(const ClnLargeValueFamilies *set, guint32 id)
{
    return (set->bits[id / 64 % G_N_ELEMENTS(set->bits)] >> id % 64 & 1) != 0;
}

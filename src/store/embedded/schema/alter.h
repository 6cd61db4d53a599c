/* alter.h: the store's schema changes.
 * Threads: any, except where noted. */
#pragma once

#include "store/embedded/catalog/drops.h"
#include "store/embedded/core/state.h"

/* The store's method. */
gboolean cln_embedded_alter(ClnStore *base, ClnAlterFunc alter, gpointer data, GError **error);

/* Returns the schema that cln_embedded_alter would store, or fails as it would. It stores nothing.
 * For a read-only store, which no other thread uses. */
ClnSchema *cln_embedded_try_alter(ClnEmbedded *store, ClnAlterFunc alter, gpointer data,
                                  GError **error);

/* A change that is about to be committed. */
typedef struct {
    ClnTxn *txn;
    const ClnSchema *after;
    const GPtrArray *replaced; /* the families that it changes or drops, which are fenced */
} ClnAlterStep;

/* May add to the transaction, or refuse the change. */
typedef gboolean (*ClnAlterFinishFunc)(const ClnAlterStep *step, gpointer data, GError **error);

/* As cln_embedded_alter, for a caller that holds @altering. @finish is NULL except for an undrop.
 * Both functions get @data. */
gboolean cln_alter_locked(ClnEmbedded *store, ClnAlterFunc alter, ClnAlterFinishFunc finish,
                          gpointer data, GError **error);

/* Whether anything was ever written to @family, and is still stored. A delete counts. */
gboolean cln_alter_has_rows(ClnTxn *txn, const ClnFamily *family);

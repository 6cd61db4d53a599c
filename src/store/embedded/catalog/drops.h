/* drops.h: the records of the drops and truncates whose data is kept, so that they can be undone.
 *
 * A kept family is out of the schema, so it costs requests nothing. Its rows stay where they are,
 * under its id. Each drop has a number, and a later drop has a higher one.
 * Threads: that of the transaction. Whoever changes these records holds the store's @altering. */
#pragma once

#include "store/embedded/rows/txn.h"

/* These numbers are stored. */
typedef enum {
    CLN_DROP_FAMILY,
    CLN_DROP_KEYSPACE,
    CLN_DROP_TRUNCATE,
    CLN_DROP_REPLACE, /* an undrop has taken the family's place */
} ClnDropCause;

typedef struct {
    guint32 number;
    gint64 time; /* Unix microseconds */
    ClnDropCause cause;
    /* It has the partitioner of that time, and one keyspace with the kept families. */
    ClnSchema *schema;
    const ClnKeyspace *keyspace; /* that one */
} ClnDrop;

void cln_drop_clear(ClnDrop *drop);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClnDrop, cln_drop_clear)

/* Stores @drop, whose @schema is the one before it, with @families. Its @keyspace needs only a name
 * if that schema lacks it. */
void cln_drop_store(ClnTxn *txn, const ClnDrop *drop, const GPtrArray *families);

/* Replaces @drop, which starts as all zeros, with the next one. Returns FALSE at the end, and if
 * the transaction has failed. @plugin_dirs may be NULL; see cln_type_missing. */
gboolean cln_drop_next(ClnTxn *txn, const char *const *plugin_dirs, ClnDrop *drop);

/* The time of the oldest drop, or G_MAXINT64 if there is none. */
gint64 cln_drop_oldest_time(ClnTxn *txn);

/* Deletes the record of @family, or of all families if that is NULL. The drop's own record goes
 * with the last of them. */
void cln_drop_remove(ClnTxn *txn, const ClnDrop *drop, const ClnFamily *family);

/* The same, and queues the deletion of the rows. */
void cln_drop_discard(ClnTxn *txn, const ClnDrop *drop, const ClnFamily *family);

/* Returns words such as `the dropped family "Library"."Loans"`, which the caller frees. */
char *cln_drop_describe(const ClnDrop *drop, const ClnFamily *family);

/* Queues the deletion of the records that have the family or index id @id, unless that is 0. */
void cln_drop_reclaim_id(ClnTxn *txn, guint32 id);

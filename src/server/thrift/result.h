/* result.h: a ClnSink that encodes rows straight into a call's reply, as the store finds them.
 * An "entry" is a ColumnOrSuperColumn: one column, or one super column with its subcolumns.
 * Ownership: it lives on the handler's stack. Threads: as for the call. */
#pragma once

#include "server/thrift/call.h"

/* How the result holds its rows. */
typedef enum {
    CLN_ROWS_ONE,        /* one row's entries, without its key */
    CLN_ROWS_MAP,        /* map<key, entries> */
    CLN_ROWS_KEY_SLICES, /* list<KeySlice> */
    CLN_ROWS_KEYS,       /* list<key> */
} ClnRowsShape;

/* How a row's entries are encoded. */
typedef enum {
    CLN_ENTRIES_LIST,    /* list<ColumnOrSuperColumn> */
    CLN_ENTRIES_ONE,     /* ColumnOrSuperColumn, which is empty where there is none */
    CLN_ENTRIES_COUNT,   /* i32 */
    CLN_ENTRIES_COLUMNS, /* list<Column> */
    CLN_ENTRIES_NONE,
} ClnEntriesShape;

typedef struct {
    ClnSink sink;
    gint64 entries;     /* in all rows */
    gint64 max_entries; /* the sink stops the read once it has this many */

    /* Private. */
    ClnCall *call;
    const ClnFamily *family;
    ClnRowsShape rows_shape;
    ClnEntriesShape entries_shape;
    gboolean as_counters, with_ttl, with_remaining_ttl;
    GError *error;       /* why the sink has stopped the read, if it has failed */
    gsize start;         /* the offset of the result in the output */
    gsize room_end;      /* the offset up to which room is already reserved */
    gsize rows, rows_at; /* a count, and the offset at which it is filled in */
    gsize row_entries, row_entries_at;
    guint columns_left; /* subcolumns still to come in the current super column */
} ClnResult;

/* Starts the result as the field @id of the struct that is being written to call->out. */
void cln_result_begin(ClnResult *result, ClnCall *call, guint16 id, const ClnFamily *family,
                      ClnRowsShape rows, ClnEntriesShape entries);

/* Call this after the read, which @has_succeeded or has set @error. It completes the result, or
 * fails if the read did, or if the sink had to stop it for lack of room. */
gboolean cln_result_end(ClnResult *result, gboolean has_succeeded, GError **error);

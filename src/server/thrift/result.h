/* result.h: a sink that encodes what a read finds as a call's result, while it is found. */
#pragma once

#include "server/thrift/call.h"

typedef enum {
    CLN_ROWS_ONE,        /* just its entries */
    CLN_ROWS_MAP,        /* map<key, entries> */
    CLN_ROWS_KEY_SLICES, /* list<KeySlice> */
    CLN_ROWS_KEYS,       /* list<key> */
} ClnRowsShape;

typedef enum {
    CLN_ENTRIES_LIST,    /* list<ColumnOrSuperColumn> */
    CLN_ENTRIES_ONE,     /* ColumnOrSuperColumn, which is empty where there is none */
    CLN_ENTRIES_COUNT,   /* i32 */
    CLN_ENTRIES_COLUMNS, /* list<Column> */
    CLN_ENTRIES_NONE,
} ClnEntriesShape;

typedef struct {
    ClnSink sink;
    gint64 entries;      /* in all rows */
    gint64 most_entries; /* at which the read is ended */

    /* Private. */
    ClnCall *call;
    const ClnFamily *family;
    ClnRowsShape rows_shape;
    ClnEntriesShape entries_shape;
    gboolean as_counters, with_ttl, with_remaining_ttl;
    ClnLimit passed; /* or CLN_LIMITS */
    gsize end;       /* of the output, which the reply may not pass */
    gsize room_end;  /* up to where it fits without asking */
    gsize rows, rows_at;
    gsize row_entries, row_entries_at;
    guint columns_left; /* of the super column at hand */
} ClnResult;

/* Starts the field @id of the struct that the call's output is in. */
void cln_result_begin(ClnResult *result, ClnCall *call, guint16 id, const ClnFamily *family,
                      ClnRowsShape rows, ClnEntriesShape entries);

/* Fails where the reply has passed a limit. */
gboolean cln_result_end(ClnResult *result, GError **error);

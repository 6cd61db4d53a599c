/* result-sink.h: where the result of a statement goes. Each front end supplies a sink that encodes
 * the result in its own protocol.
 *
 * A statement reports one of these: rows (@begin_rows, any number of @row, and @end_rows); a new
 * keyspace; a schema change; or nothing, which is a void result. If the statement fails, it may
 * have reported a part of its result, which the front end discards. */
#pragma once

#include "protocol/native/response.h"

typedef struct ClnCqlResultSink ClnCqlResultSink;
struct ClnCqlResultSink {
    /* These two fail if the reply would pass a size limit. @columns lasts until @end_rows. @values
     * has one value for each column, absent for null, and lasts only for the call. */
    gboolean (*begin_rows)(ClnCqlResultSink *sink, ClnColumnSpecs columns, GError **error);
    gboolean (*row)(ClnCqlResultSink *sink, const ClnBytes *values, GError **error);
    /* @paging_state is absent on the last page. */
    void (*end_rows)(ClnCqlResultSink *sink, ClnBytes paging_state);

    /* USE has succeeded. The front end must switch its connection to @keyspace. */
    void (*use_keyspace)(ClnCqlResultSink *sink, const char *keyspace);
    /* Optional. */
    void (*schema_change)(ClnCqlResultSink *sink, const ClnSchemaChange *change);

    /* The encoded size of the result so far, by which a page is ended early. A sink that is used
     * with paging must update it after each row. */
    gsize size;
};

/* response.h: writes response frames, and has the result sink that encodes the body of a RESULT. */
#pragma once

#include "protocol/native/frame.h"
#include "query/exec/execution.h"

/* Begins the response to @frame. Returns where it starts, for cln_frame_end. */
gsize cln_cql_begin_response(const ClnFrame *frame, ClnOpcode opcode, ClnBuffer *out);

/* Appends a whole ERROR frame. */
void cln_cql_respond_error(const ClnFrame *frame, guint code, ClnBuffer *out, const char *format,
                           ...) G_GNUC_PRINTF(4, 5);

typedef struct {
    ClnCqlResultSink sink;
    gboolean skips_metadata;  /* set by the caller if the client knows the columns already */
    const char *new_keyspace; /* set by USE, and borrowed from its plan */

    /* Private. */
    const ClnCqlExecution *exec;
    guint version;
    ClnBuffer *out;
    gsize start, max_end; /* offsets in @out: of the result, and of the limit on a reply */
    gsize metadata_at, count_at;
    guint n_columns, n_rows;
} ClnCqlNativeSink;

/* The result is appended to @out. The sink borrows @exec and @out, and needs no clearing. */
void cln_cql_native_sink_init(ClnCqlNativeSink *native, const ClnCqlExecution *exec, guint version,
                              ClnBuffer *out);

/* Writes the result of a PREPARE. */
gboolean cln_cql_native_sink_prepared(ClnCqlNativeSink *native, const ClnPreparedResult *prepared,
                                      GError **error);

/* Writes a void result if nothing else has been written. */
void cln_cql_native_sink_finish(ClnCqlNativeSink *native);

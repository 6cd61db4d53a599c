/* statement.h: a statement's text and prepared id, for use inside the driver. Threads: any. */
#pragma once

#include "client/cql/request-group.h"

struct ClnStatement {
    ClnBytes text;
    char *session_keyspace;

    /* Private. A prepared id is a digest of the text, so it is the same on every node. */
    GMutex mutex;
    ClnBuffer id;
};

/* Appends the prepared id as [short bytes], or returns FALSE if there is none yet. */
gboolean cln_statement_write_id(ClnStatement *statement, ClnBuffer *out);
gboolean cln_statement_has_id(ClnStatement *statement, ClnBytes id);

/* Stores the id from the @result of a PREPARE, or returns FALSE if the result has none. */
gboolean cln_statement_take_id(ClnStatement *statement, ClnBytes result);

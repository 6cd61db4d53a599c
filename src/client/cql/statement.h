/* statement.h: the inside of a statement. Threads: any. */
#pragma once

#include "client/cql/exchange.h"

struct ClnStatement {
    ClnBytes text;
    char *session;

    /* Private. An id is a digest of the text, so one does for every node. */
    GMutex mutex;
    ClnBuffer id;
};

/* Appends its id as [short bytes], or returns FALSE where it has none yet. */
gboolean cln_statement_write_id(ClnStatement *statement, ClnBuffer *out);
gboolean cln_statement_has_id(ClnStatement *statement, ClnBytes id);

/* Takes the id from the @result of its PREPARE, or returns FALSE where that has none. */
gboolean cln_statement_take_id(ClnStatement *statement, ClnBytes result);

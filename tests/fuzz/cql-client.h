/* cql-client.h: a client of the host's native protocol, which aborts at an unsound response. */
#pragma once

#include "protocol/native/frame.h"
#include "protocol/native/request.h"
#include "protocol/native/response.h"

/* Starts the host, with every kind of table in the keyspace "app". Inputs change those, so every so
 * often this makes them anew. */
void cql_begin_input(void);

/* Returns a socket on which nothing has been said. */
int cql_connect(void);

/* The same after STARTUP, which agrees on LZ4, and USE app. */
int cql_start(guint8 version);

typedef struct {
    ClnResultKind kind; /* 0 where it is no RESULT */
    ClnBytes id;        /* of a prepared statement */
    ClnBytes rows;      /* all of their values */
    ClnBytes paging_state;
} CqlResponse;

/* Takes one response off the front of @output. What that points to is in @arena. */
CqlResponse cql_take_response(ClnBytes *output, ClnArena *arena);

/* Sends a QUERY or a PREPARE of @text, or an EXECUTE of that id, and waits for the response. */
CqlResponse cql_ask(int socket, guint8 version, ClnOpcode opcode, ClnBytes text,
                    const ClnQueryOptions *options, ClnArena *arena);

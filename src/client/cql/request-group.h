/* request-group.h: sends a group of requests to a cluster concurrently, and holds their results.
 * Threads: a statement may be shared; a request group is used by one thread at a time. */
#pragma once

#include "client/cql/driver.h"
#include "protocol/native/request.h"
#include "protocol/native/rows.h"

/* A reference-counted CQL statement. The driver prepares it when it is first executed, and again on
 * any node that does not know it. */
typedef struct ClnStatement ClnStatement;

/* Copies both arguments. The statement runs as after "USE @session_keyspace". If that is NULL, the
 * text must name its table's keyspace. */
ClnStatement *cln_statement_new(ClnBytes text, const char *session_keyspace);
void cln_statement_unref(ClnStatement *statement);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClnStatement, cln_statement_unref)

typedef struct {
    ClnStatement *statement;
    ClnBoundValues bound;
} ClnBoundStatement;

typedef enum {
    CLN_SEND_EXECUTE, /* runs one prepared statement */
    CLN_SEND_BATCH,   /* runs up to 65,535 of them */
    CLN_SEND_QUERY,   /* runs one statement without preparing it */
    CLN_SEND_PREPARE, /* only prepares one; the result describes its markers and its columns */
} ClnRequestKind;

typedef struct {
    ClnRequestKind kind;
    const ClnBoundStatement *statements;
    guint count;
    ClnBatchKind batch_kind;
    ClnQueryOptions options; /* its values are ignored; each statement has its own */

    /* The routing keyspace and key. If both are set, the request goes to a replica of that row. */
    const char *keyspace;
    ClnBytes key;
    /* All drivers send schema requests to the same node. The cluster then applies schema changes
     * one at a time, and each is read back from the node that made it. */
    gboolean is_schema_request;

    /* Only an idempotent request is retried once a node may have run it. */
    gboolean is_idempotent;
    guint timeout_ms; /* 0 for the driver's default */
} ClnRequest;

typedef struct ClnRequestGroup ClnRequestGroup;

ClnRequestGroup *cln_request_group_new(ClnDriver *driver);
/* The group must not be in flight. */
void cln_request_group_free(ClnRequestGroup *group);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClnRequestGroup, cln_request_group_free)

enum {
    /* A request's bytes are held this many times: by its group, in the frame that is encoded from
     * them, and as the part of that which the socket has not taken. */
    CLN_REQUEST_COPIES = 3,
};

/* Counts the responses in @memory until the group is freed. A request whose response does not fit
 * fails with CLN_ERROR_WOULD_BLOCK, so this is only for requests that may be repeated. While the
 * group is in flight, the reservation belongs to the driver. */
void cln_request_group_count_responses(ClnRequestGroup *group, ClnReservation *memory);

/* Copies @request into a group that has not started. Requests are numbered from 0. */
void cln_request_group_add(ClnRequestGroup *group, const ClnRequest *request);
guint cln_request_group_count(const ClnRequestGroup *group);

/* Non-blocking. The group belongs to the driver until it calls @done, which it does once every
 * request has a result or an error. @done runs on an I/O thread, and must not block. */
void cln_request_group_start(ClnRequestGroup *group, void (*done)(gpointer data), gpointer data);

/* Blocking. Starts the group and waits until it is done. */
void cln_request_group_run(ClnRequestGroup *group);

/* Gives the body of the RESULT frame for request @number, which lasts as long as the group. If the
 * request failed, the error is:
 *   CLN_ERROR_UNAVAILABLE  if no node ran it
 *   CLN_ERROR_TIMED_OUT    if a node may have run it
 *   CLN_ERROR_INVALID      if it was rejected; a node's message is passed on as it is
 *   CLN_ERROR_SYSTEM       otherwise */
gboolean cln_request_group_result(const ClnRequestGroup *group, guint number, ClnBytes *result,
                                  GError **error);

/* Like cln_request_group_result, but opens the rows, which must have @columns values each. */
gboolean cln_request_group_rows(const ClnRequestGroup *group, guint number, guint columns,
                                ClnRows *rows, GError **error);

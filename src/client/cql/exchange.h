/* exchange.h: requests that are sent to a cluster side by side, and their answers.
 * Threads: a statement may be shared; an exchange is used by one thread at a time. */
#pragma once

#include "client/cql/driver.h"
#include "protocol/native/request.h"

/* A statement that is prepared when it is first sent, and again wherever a node asks for that. It
 * is reference-counted. Its text names the keyspace of its table, unless there is a @session. */
typedef struct ClnStatement ClnStatement;

/* Copies both. @session is the keyspace that it runs in, as after USE; it may be NULL. */
ClnStatement *cln_statement_new(ClnBytes text, const char *session);
ClnStatement *cln_statement_ref(ClnStatement *statement);
void cln_statement_unref(ClnStatement *statement);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClnStatement, cln_statement_unref)

typedef struct {
    ClnStatement *statement;
    ClnBoundValues bound;
} ClnBoundStatement;

typedef enum {
    CLN_SEND_EXECUTE, /* one statement */
    CLN_SEND_BATCH,   /* up to 65,535 */
    CLN_SEND_QUERY,   /* one, as its text, which is not prepared */
    CLN_SEND_PREPARE, /* one, which is not run; the answer says what it takes and gives */
} ClnSending;

typedef struct {
    ClnSending sending;
    const ClnBoundStatement *statements;
    guint count;
    ClnBatchKind batch_kind;
    ClnQueryOptions options; /* without values */

    /* With both, it goes to a node that has the row. */
    const char *keyspace;
    ClnBytes key;
    /* It goes to the one node that every driver picks, so that a cluster takes changes of its
     * schema one at a time, and each is read back from where it was made. */
    gboolean is_about_schema;

    /* Only then is it sent again once a node may have run it. */
    gboolean is_idempotent;
    guint timeout_ms; /* 0 for the driver's */
} ClnRequest;

typedef struct ClnExchange ClnExchange;

ClnExchange *cln_exchange_new(ClnDriver *driver);
/* Not while it is under way. */
void cln_exchange_free(ClnExchange *exchange);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClnExchange, cln_exchange_free)

/* Before it starts. Keeps nothing that is the caller's. Requests are numbered from 0. */
void cln_exchange_add(ClnExchange *exchange, const ClnRequest *request);
guint cln_exchange_count(const ClnExchange *exchange);

/* Never waits. Calls @done on a thread of the driver's, which it must not hold up, once every
 * request has its answer or its error; from then on the exchange is the caller's again. */
void cln_exchange_start(ClnExchange *exchange, void (*done)(gpointer data), gpointer data);

/* Blocking. The same, and waits for that. */
void cln_exchange_run(ClnExchange *exchange);

/* Gives the body of request @number's RESULT, from its kind on, which lasts as long as the
 * exchange. Fails with CLN_ERROR_UNAVAILABLE where no node has run it, CLN_ERROR_TIMED_OUT where
 * one may have, CLN_ERROR_INVALID with the words of a node that refused it, and otherwise
 * CLN_ERROR_SYSTEM. */
gboolean cln_exchange_answer(const ClnExchange *exchange, guint number, ClnBytes *result,
                             GError **error);

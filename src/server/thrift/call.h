/* call.h: a Thrift call in progress, and the table of methods that makes an API.
 * The two APIs differ in their tables. A method that both have is one handler. */
#pragma once

#include "protocol/thrift/wire.h"
#include "query/prepared.h"
#include "service/commit.h"

/* What an argument means, whichever id a method gives it. */
typedef enum {
    CLN_ARG_NONE,
    CLN_ARG_KEYSPACE,
    CLN_ARG_FAMILY,
    CLN_ARG_KEY,
    CLN_ARG_KEYS,
    CLN_ARG_PATH,
    CLN_ARG_PARENT,
    CLN_ARG_PREDICATE,
    CLN_ARG_START_KEY,
    CLN_ARG_END_KEY,
    CLN_ARG_ROW_COUNT,
    CLN_ARG_KEY_RANGE,
    CLN_ARG_START_COLUMN,
    CLN_ARG_INDEX_CLAUSE,
    CLN_ARG_REQUEST,
    CLN_ARG_START_TOKEN,
    CLN_ARG_END_TOKEN,
    CLN_ARG_KEYS_PER_SPLIT,
    CLN_ARG_VALUE,
    CLN_ARG_TIMESTAMP,
    CLN_ARG_COLUMN,
    CLN_ARG_FAMILY_MAP,
    CLN_ARG_MUTATION_MAP,
    CLN_ARG_EXPECTED,
    CLN_ARG_UPDATES,
    CLN_ARG_CREDENTIALS,
    CLN_ARG_QUERY,
    CLN_ARG_COMPRESSION,
    CLN_ARG_ITEM_ID,
    CLN_ARG_VALUES,
    CLN_ARG_VERSION,
    CLN_ARG_ANY_LEVEL,
    CLN_ARG_READ_LEVEL,
    CLN_ARG_WRITE_LEVEL,
    CLN_ARG_SERIAL_LEVEL,
    CLN_ARGS,
} ClnArg;

typedef struct ClnCall ClnCall;

/* Appends the fields of the result to the call's output, or adds to the call's write. It may be
 * run again from the start, so it changes nothing else unless it succeeds. */
typedef gboolean (*ClnHandler)(ClnCall *call, GError **error);

typedef enum {
    CLN_METHOD_NONBLOCKING, /* tried on the loop first */
    CLN_METHOD_BLOCKING,    /* always on a worker */
    CLN_METHOD_WRITE,       /* its handler builds the write; the result is void */
    CLN_METHOD_LOGIN,       /* its handler runs once the password has been checked */
} ClnMethodKind;

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): the tables read best in this order */
typedef struct {
    const char *name;
    ClnMethodKind kind;
    ClnHandler handler;             /* NULL leaves the call to the generated processor */
    ClnArg args[CLN_FIELD_IDS - 1]; /* from id 1 on */
    gboolean cannot_refuse;         /* declares no InvalidRequestException */
    gboolean is_public;             /* is run before a login too */
    guint16 unavailable_id;         /* see cln_call_unavailable_id; 0 for the usual one */
} ClnMethod;

typedef struct {
    const char *name;         /* for logs and errors: "classic" */
    const char *setting;      /* that names its port */
    gboolean is_modern;       /* has TTLs, counters and range deletes */
    const ClnMethod *methods; /* ends with a NULL name */
    /* Answers a call through the generated processor. The reply's header is that one's too. */
    gboolean (*process)(ClnCall *call, GError **error);
} ClnApi;

struct ClnCall {
    /* These last for the connection. */
    const ClnApi *api;
    ClnService *service;
    ClnConnection *connection;
    ClnLogin login;
    ClnCqlPrepared *prepared;
    char *keyspace;   /* from set_keyspace */
    char *next_trace; /* the id under which the next call is logged */
    gboolean wants_remaining_ttls;

    /* These are set for each attempt at a call. */
    const ClnMethod *method;
    guint32 sequence;
    ClnBytes body; /* the struct of arguments */
    ClnValue args[CLN_ARGS];
    ClnSchema *schema;
    ClnWaitMode mode;
    ClnBuffer *out;
    ClnCommit commit;
    ClnLevel level, serial_level;

    /* Once the store has begun to fetch, this and the schema last from one attempt to the next. */
    ClnPendingRead pending;

    /* What is observed of it. */
    const ClnFamily *family; /* the last that it has used, or NULL */
    gboolean spans_families;
    ClnCallOutcome outcome;
};

/* Fills the call's arguments and its consistency levels from its body. */
gboolean cln_call_read_args(ClnCall *call, GError **error);

/* Takes up @level, unless that is missing. */
gboolean cln_call_set_level(ClnCall *call, ClnArg use, ClnValue level, GError **error);

/* The id of UnavailableException in the method's result, which TimedOutException's follows; or 0
 * where it has neither. Every method with a consistency level has them. */
guint16 cln_call_unavailable_id(const ClnCall *call);

/* For a level of the 19.x API. */
gboolean cln_call_read_level(ClnValue value, ClnLevel *level, GError **error);

/* Every keyspace and family that a call uses is found through these, which check its rights. */
const ClnKeyspace *cln_call_find_keyspace(const ClnCall *call, ClnBytes name, GError **error);
/* The one that the call names, or else the connection's. */
const ClnKeyspace *cln_call_keyspace(const ClnCall *call, GError **error);
const ClnFamily *cln_call_family_in(ClnCall *call, const ClnKeyspace *keyspace, ClnRight right,
                                    ClnBytes name, GError **error);
/* In the call's keyspace: to write to for a CLN_METHOD_WRITE, and else to read. */
const ClnFamily *cln_call_family(ClnCall *call, ClnBytes name, GError **error);

gboolean cln_call_may_see(const ClnCall *call, const char *keyspace, GError **error);

/* Makes the field @id of the result an exception that says @why. */
void cln_call_throw(ClnCall *call, guint16 id, const char *why);

/* Makes room for @size more bytes of the result that begins at @start, within the limits. */
gboolean cln_call_make_room(ClnCall *call, gsize start, gsize size, GError **error);

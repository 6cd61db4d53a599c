/* ast.h: the abstract syntax tree of a CQL statement: the statement as it was written, before any
 * name is looked up. Names are UTF-8, and in lower case unless they were quoted.
 * Ownership: an AST lives in the arena that it was parsed into. */
#pragma once

#include "protocol/native/request.h"

#define CLN_CQL_VERSION "3.4.4"

enum {
    CLN_CQL_MAX_TEXT_SIZE = 16 << 20, /* of a statement, in bytes */
    CLN_CQL_MAX_TOKENS = 250000,
    CLN_CQL_MAX_DEPTH = 32, /* of nested terms and types */
    CLN_CQL_MAX_MARKERS = 65535,
    CLN_CQL_MAX_NAME_LEN = 1024,
};

/* A growable array of pointers in an arena. All zeros is an empty list. */
typedef struct {
    gpointer *items;
    guint count, capacity;
} ClnCqlList;

void cln_cql_list_add(ClnCqlList *list, gconstpointer item, ClnArena *arena);

typedef enum {
    CLN_TERM_NULL,
    CLN_TERM_STRING, /* this and the next five are literals, whose source is in @text */
    CLN_TERM_INTEGER,
    CLN_TERM_FLOAT,
    CLN_TERM_BOOLEAN,
    CLN_TERM_UUID,
    CLN_TERM_HEX,
    CLN_TERM_MARKER, /* ? or :name */
    CLN_TERM_LIST,
    CLN_TERM_SET, /* also the empty {} */
    CLN_TERM_MAP, /* keys and values in turn */
    CLN_TERM_TUPLE,
    CLN_TERM_FIELDS,  /* {x: 1}, of a user type: names and values in turn */
    CLN_TERM_CALL,    /* of the function @name */
    CLN_TERM_CAST,    /* (type) value: the two items */
    CLN_TERM_NAME,    /* of a column or a field; or "*" in COUNT(*) */
    CLN_TERM_FIELD,   /* u.x: the field @name of its one item */
    CLN_TERM_ELEMENT, /* m[k]: the two items */
    CLN_TERM_TYPE,    /* @name<items>; a type that is given by its class is a CLN_TERM_STRING */
} ClnCqlTermKind;

typedef struct {
    ClnCqlTermKind kind;
    ClnBytes text; /* with a NUL after it */
    const char *keyspace, *name;
    ClnCqlList items; /* of ClnCqlTerm */
    guint marker;     /* its ordinal among the statement's markers */
    guint depth;
} ClnCqlTerm;

static inline const ClnCqlTerm *cln_cql_item(const ClnCqlTerm *term, guint ordinal)
{
    return term->items.items[ordinal];
}

typedef enum {
    CLN_CQL_EQ,
    CLN_CQL_NE,
    CLN_CQL_LT,
    CLN_CQL_LTE,
    CLN_CQL_GT,
    CLN_CQL_GTE,
    CLN_CQL_IN, /* the right side is a tuple or a marker */
    CLN_CQL_CONTAINS,
    CLN_CQL_CONTAINS_KEY,

    CLN_CQL_ASSIGN,
    CLN_CQL_ADD,
    CLN_CQL_SUBTRACT,
    CLN_CQL_PREPEND,
    CLN_CQL_REMOVE, /* this one and the next two have no right side */

    CLN_CQL_ASCENDING,
    CLN_CQL_DESCENDING,

    /* The right side is a column's type, a new name, or a selector's alias or NULL. */
    CLN_CQL_DEFINE,
    CLN_CQL_DEFINE_STATIC,
} ClnCqlOperator;

/* A relation, a condition, an assignment, a definition or an option. */
typedef struct {
    const ClnCqlTerm *left;
    ClnCqlOperator op;
    const ClnCqlTerm *right;
} ClnCqlClause;

typedef enum {
    CLN_CQL_SELECT,
    CLN_CQL_INSERT,
    CLN_CQL_UPDATE,
    CLN_CQL_DELETE,
    CLN_CQL_BATCH,
    CLN_CQL_USE,
    CLN_CQL_DESCRIBE,
    CLN_CQL_TRUNCATE, /* this and the following change the schema */
    CLN_CQL_CREATE_KEYSPACE,
    CLN_CQL_ALTER_KEYSPACE,
    CLN_CQL_DROP_KEYSPACE,
    CLN_CQL_CREATE_TABLE,
    CLN_CQL_ADD_COLUMNS,
    CLN_CQL_DROP_COLUMNS,
    CLN_CQL_RENAME_COLUMNS,
    CLN_CQL_SET_OPTIONS,
    CLN_CQL_DROP_TABLE,
    CLN_CQL_CREATE_INDEX,
    CLN_CQL_DROP_INDEX,
    CLN_CQL_CREATE_TYPE,
    CLN_CQL_ADD_FIELD,
    CLN_CQL_RENAME_FIELDS,
    CLN_CQL_DROP_TYPE,
    CLN_CQL_KINDS,
} ClnCqlKind;

/* One struct serves every kind of statement, and each sets only the fields that it needs. Lists are
 * of ClnCqlClause unless they say otherwise. */
typedef struct {
    ClnCqlKind kind;
    const char *keyspace, *name; /* either may be NULL; USE and the like set only @keyspace */
    gboolean if_exists, if_not_exists;

    ClnCqlList clauses; /* selectors (none for *), assignments, definitions or renamings */
    ClnCqlList where, conditions, orderings, options;
    const ClnCqlTerm *ttl, *timestamp, *limit;
    gboolean is_distinct, allows_filtering;

    ClnCqlList columns, values; /* of ClnCqlTerm: an INSERT's, or an index's targets */
    ClnCqlList members;         /* of ClnCqlAst: the statements of a batch */
    ClnBatchKind batch_kind;

    ClnCqlList primary_keys; /* of tuple terms: ((partition key columns), clustering columns) */
    gboolean is_compact;
    const char *index_name; /* may be NULL */
    const char *subject;    /* the word after DESCRIBE; may be NULL */
    gboolean is_only;

    guint n_markers; /* in the whole text */
} ClnCqlAst;

/* Fails with CLN_NATIVE_SYNTAX_ERROR, or with CLN_ERROR_INVALID if the statement passes a limit or
 * is not supported. */
const ClnCqlAst *cln_cql_parse(ClnBytes text, ClnArena *arena, GError **error);

/* Fails with CLN_ERROR_INVALID if @text is too long or is not UTF-8. cln_cql_parse calls this. */
gboolean cln_cql_check_text(ClnBytes text, GError **error);

/* Returns the first token after any comments, as a part of @text. The rest need not parse. */
ClnBytes cln_cql_first_token(ClnBytes text);

/* Whether the statement names all its keyspaces, so that the current keyspace does not matter. */
gboolean cln_cql_names_all_keyspaces(const ClnCqlAst *ast);

static inline gboolean cln_cql_has_if(const ClnCqlAst *ast)
{
    return ast->conditions.count || ast->if_exists || ast->if_not_exists;
}

static inline gboolean cln_cql_deletes_rows(const ClnCqlAst *ast)
{
    return ast->kind == CLN_CQL_DELETE && !ast->clauses.count;
}

/* The first appends an identifier, in double quotes if it needs them. The second appends a string
 * literal. */
void cln_cql_append_name(GString *out, const char *name);
void cln_cql_append_string(GString *out, const char *text);

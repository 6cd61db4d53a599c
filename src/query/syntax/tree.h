/* tree.h: a CQL statement as it was written, before any name is looked up.
 * Ownership: a tree lives in the arena that it was parsed into. Its names are UTF-8, and in lower
 * case unless they were quoted. */
#pragma once

#include "protocol/native/request.h"

enum {
    CLN_CQL_MOST_BYTES = 16 << 20, /* in a statement */
    CLN_CQL_MOST_TOKENS = 250000,
    CLN_CQL_DEEPEST = 32, /* terms and types inside others */
    CLN_CQL_MOST_MARKERS = 65535,
    CLN_CQL_LONGEST_NAME = 1024,
};

/* All zeros is an empty list. */
typedef struct {
    gpointer *items;
    guint count, room;
} ClnCqlList;

void cln_cql_list_add(ClnCqlList *list, gconstpointer item, ClnArena *arena);

typedef enum {
    CLN_TERM_NULL,
    CLN_TERM_STRING, /* this one and the next five are constants, spelled in @text */
    CLN_TERM_INTEGER,
    CLN_TERM_FLOAT,
    CLN_TERM_BOOLEAN,
    CLN_TERM_UUID,
    CLN_TERM_HEX,
    CLN_TERM_MARKER, /* with any @name */
    CLN_TERM_LIST,
    CLN_TERM_SET, /* also {} */
    CLN_TERM_MAP, /* keys and values in turn */
    CLN_TERM_TUPLE,
    CLN_TERM_FIELDS,  /* names and values in turn */
    CLN_TERM_CALL,    /* of the function @name */
    CLN_TERM_CAST,    /* a type and a value */
    CLN_TERM_NAME,    /* of a column or a field; or "*" in COUNT(*) */
    CLN_TERM_FIELD,   /* @name of its one item */
    CLN_TERM_ELEMENT, /* of its first item, at its second */
    CLN_TERM_TYPE,    /* @name, of its items. A type that is a class is a string instead */
} ClnCqlTermKind;

typedef struct {
    ClnCqlTermKind kind;
    ClnBytes text; /* with a NUL after it */
    const char *keyspace, *name;
    ClnCqlList items; /* of ClnCqlTerm */
    guint marker;     /* its place among the statement's */
    guint depth;
} ClnCqlTerm;

static inline const ClnCqlTerm *cln_cql_item(const ClnCqlTerm *term, guint place)
{
    return term->items.items[place];
}

typedef enum {
    CLN_CQL_EQ,
    CLN_CQL_NE,
    CLN_CQL_LT,
    CLN_CQL_LTE,
    CLN_CQL_GT,
    CLN_CQL_GTE,
    CLN_CQL_IN, /* a tuple or a marker */
    CLN_CQL_CONTAINS,
    CLN_CQL_CONTAINS_KEY,

    CLN_CQL_ASSIGN,
    CLN_CQL_ADD,
    CLN_CQL_SUBTRACT,
    CLN_CQL_PREPEND,
    CLN_CQL_REMOVE, /* this one and the next two have no right side */

    CLN_CQL_ASCENDING,
    CLN_CQL_DESCENDING,

    CLN_CQL_DEFINE, /* the right side is a type; in a renaming or for a selector, a name or NULL */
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
    CLN_CQL_TRUNCATE, /* from here on, they change the schema */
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

/* Each statement has the fields that its words call for. Lists are of ClnCqlClause unless they
 * say otherwise. */
typedef struct {
    ClnCqlKind kind;
    const char *keyspace, *name; /* either may be NULL; a keyspace's own is the first */
    gboolean if_exists, if_not_exists;

    ClnCqlList clauses; /* selectors (none for *), assignments, definitions or renamings */
    ClnCqlList where, conditions, orderings, options;
    const ClnCqlTerm *ttl, *timestamp, *limit;
    gboolean is_distinct, allows_filtering;

    ClnCqlList columns, values; /* of ClnCqlTerm: an INSERT's, or an index's targets */
    ClnCqlList members;         /* of ClnCqlTree */
    ClnBatchKind batch_kind;

    ClnCqlList primary_keys; /* of tuples: a tuple of the partition key, then the rest */
    gboolean is_compact;
    const char *index_name; /* may be NULL */
    const char *subject;    /* the word after DESCRIBE; may be NULL */
    gboolean is_only;

    guint n_markers; /* in the whole text */
} ClnCqlTree;

/* Fails with CLN_NATIVE_SYNTAX_ERROR, or with CLN_ERROR_INVALID for what is past a limit or not
 * supported. */
const ClnCqlTree *cln_cql_parse(ClnBytes text, ClnArena *arena, GError **error);

/* Fails as that does for a text that is too long, or is not UTF-8. */
gboolean cln_cql_check_text(ClnBytes text, GError **error);

/* Returns it as a part of @text, after any comments. The rest need not parse. */
ClnBytes cln_cql_first_token(ClnBytes text);

/* Whether the keyspace in use does not matter to it. */
gboolean cln_cql_names_all_keyspaces(const ClnCqlTree *tree);

static inline gboolean cln_cql_has_if(const ClnCqlTree *tree)
{
    return tree->conditions.count || tree->if_exists || tree->if_not_exists;
}

/* Appends @name as CQL has to spell it: in quotes, where it would not be read as it is. */
void cln_cql_append_name(GString *out, const char *name);
void cln_cql_append_string(GString *out, const char *text);

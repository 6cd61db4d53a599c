/* family.h: the definition of one column family.
 * Ownership: a family is reference-counted. It owns its strings and its columns. Types are static.
 * Threads: a family is immutable once it is in a schema; see schema.h. */
#pragma once

#include <stdatomic.h>

#include "base/properties.h"
#include "model/type.h"

enum {
    CLN_DEFAULT_GC_GRACE = 10 * 24 * 60 * 60,
    CLN_MAX_COLUMN_DEFS = 65535, /* in one family */
    CLN_MAX_NAME_LEN = 65535,    /* in bytes, for column names and row keys */
    CLN_MAX_TTL = 20 * 365 * 24 * 60 * 60,
};

/* Only the columns of a CQL table can be other than regular. */
typedef enum {
    CLN_COLUMN_REGULAR,
    CLN_COLUMN_STATIC,
    CLN_COLUMN_PARTITION,
    CLN_COLUMN_CLUSTERING,
} ClnColumnKind;

/* Column metadata: the type and the index of the column with a given name, in every row. In a CQL
 * table, it defines one CQL column. A new member needs a row in schema-fields.c. */
typedef struct {
    ClnBuffer name;
    ClnBuffer sort_key;  /* of the name */
    const ClnType *type; /* of the values */
    char *index_name;    /* NULL where the column has no index */
    guint32 index_id;    /* the key prefix of the index's data; 0 until the store assigns it */

    ClnColumnKind kind;
    guint position;         /* in the partition key, or among the clustering columns */
    gboolean is_multi_cell; /* each element or field is a cell of its own */
    gboolean indexes_keys;  /* the index is on a map's keys, and not on its values */
} ClnColumnDef;

static inline gboolean cln_column_is_key(const ClnColumnDef *column)
{
    return column->kind >= CLN_COLUMN_PARTITION;
}

/* The CQL column names for a cell's row key, name and value, in a family that is not a CQL table.
 * Each is NULL for the defaults: "key", "column1" and so on, and "value". */
typedef struct {
    GStrv key, name; /* one for each part of a composite */
    char *value;     /* "" where the cells have no value */
} ClnAliases;

/* A new member needs a row in schema-fields.c, or it is neither copied nor stored. */
typedef struct ClnFamily ClnFamily;
struct ClnFamily {
    char *keyspace;
    char *name;
    const ClnType *comparator;    /* of columns, or of super columns in a super family */
    const ClnType *subcomparator; /* of the columns inside a super column; NULL if standard */
    const ClnType *key_type;
    const ClnType *value_type; /* of the columns that are not in @columns */
    GPtrArray *columns;        /* of ClnColumnDef, in the comparator's order */
    char *comment;             /* may be NULL */
    gint32 gc_grace;           /* seconds for which a tombstone is kept */
    gint32 default_ttl;        /* seconds, or 0 */
    GBytes *options;           /* a client's CfDef, stored only to be returned; may be NULL */
    GTree *properties;         /* CQL options, stored likewise; immutable; may be NULL */
    ClnAliases aliases;
    GStrv dropped;       /* a CQL table's dropped columns, whose cells may remain; may be NULL */
    ClnFamily *declared; /* as storage-conf.xml last defined it; NULL if a client created it */
    guint32 id;          /* the key prefix of the family's data; 0 until the store assigns it */

    /* cln_family_copy leaves the rest unset. */
    guint32 position; /* orders the families of a keyspace; set by cln_schema_put_family */
    /* Set by cln_family_list_indexes, so that a write need not look through all the columns. */
    gboolean has_index;
    GPtrArray *indexed_key_columns; /* of ClnColumnDef, borrowed from @columns */
    /* Private to the store, and the only member that changes once the family is shared. It is set
     * while a schema change replaces this definition, and stays set if that succeeds. */
    atomic_bool is_fenced;
};

/* Returns a standard family whose names, keys and values are all of BytesType. */
ClnFamily *cln_family_new(const char *keyspace, const char *name);
/* Returns a copy for the caller to change. */
ClnFamily *cln_family_copy(const ClnFamily *family);
ClnFamily *cln_family_ref(const ClnFamily *family);
void cln_family_unref(ClnFamily *family);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClnFamily, cln_family_unref)

static inline gboolean cln_family_is_super(const ClnFamily *family)
{
    return family->subcomparator != NULL;
}

static inline gboolean cln_family_is_counter(const ClnFamily *family)
{
    return family->value_type->is_counter;
}

/* Whether it is a CQL table: one made by CREATE TABLE without COMPACT STORAGE. See table.h. */
static inline gboolean cln_family_is_table(const ClnFamily *family)
{
    return family->comparator->is_table;
}

/* "Standard" or "Super". */
const char *cln_family_type_name(const ClnFamily *family);

/* The comparator of the columns that hold values. */
static inline const ClnType *cln_family_column_type(const ClnFamily *family)
{
    return family->subcomparator ? family->subcomparator : family->comparator;
}

/* Adds a column without an index. Set the comparators first, because they validate and order @name.
 * If @type is NULL, the caller must set it in the result. */
ClnColumnDef *cln_family_add_column(ClnFamily *family, ClnBytes name, const ClnType *type,
                                    GError **error);

/* Removes @column from a CQL table and frees it, and adds its name to the dropped ones. */
void cln_family_drop_column(ClnFamily *family, ClnColumnDef *column);

/* Gives @column an index. If @name is NULL or empty, the name is like "Users_age_idx". */
void cln_family_index_column(const ClnFamily *family, ClnColumnDef *column, const char *name);

/* Notes which columns have an index with an id. A schema calls this as it takes the family. */
void cln_family_list_indexes(ClnFamily *family);

/* Each returns NULL if the family has no metadata for that column. */
ClnColumnDef *cln_family_column(const ClnFamily *family, ClnBytes name);
ClnColumnDef *cln_family_column_by_key(const ClnFamily *family, ClnBytes sort_key);

/* Checks that a row key or a column name is not empty, not too long, and valid for @type. @what
 * names it in the error, as in "the row key". Requests use the checks in names.h. */
gboolean cln_family_check_name(const ClnFamily *family, const char *what, const ClnType *type,
                               ClnBytes bytes, GError **error);

/* Refuses settings that are out of range or conflict, such as a default TTL for counters. */
gboolean cln_family_check(const ClnFamily *family, GError **error);

/* Returns NULL if data that was stored under @before can be read under @after. Otherwise returns
 * the incompatible change, such as "its comparator from A to B", which the caller frees. */
char *cln_family_incompatibility(const ClnFamily *before, const ClnFamily *after);

/* Whether two definitions of one family look the same in CQL. */
gboolean cln_family_equal(const ClnFamily *a, const ClnFamily *b);

/* Whether they are also the same in all that CQL does not show, such as their ids. */
gboolean cln_family_is_identical(const ClnFamily *a, const ClnFamily *b);

/* Makes @family the successor of its @earlier definition. It takes over the id, and so the data,
 * of the family and of each unchanged index. It also takes the CQL options and the aliases, unless
 * it has its own, because Thrift and storage-conf.xml cannot set those. */
void cln_family_inherit(ClnFamily *family, const ClnFamily *earlier);

/* Clears the ids of the family and its indexes, so that the store recreates them empty. */
void cln_family_clear_ids(ClnFamily *family);

/* Sets CLN_ERROR_INVALID, with a message that names the keyspace and the family. Yields FALSE. */
#define cln_family_refuse(family, error, ...)                                                      \
    (cln_family_set_error(family, error, __VA_ARGS__), FALSE)
void cln_family_set_error(const ClnFamily *family, GError **error, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* schema.h: keyspaces and their column families.
 * Ownership: a schema owns its keyspaces, and they own their families. It is reference-counted.
 * Threads: one thread builds a schema; once shared it never changes, and a change makes a new one.
 */
#pragma once

#include "model/partitioner.h"
#include "model/type.h"

enum {
    CLN_DEFAULT_GC_GRACE = 10 * 24 * 60 * 60,
};

typedef struct {
    char *keyspace;
    char *name;
    const ClnType *comparator;    /* of columns, or of super columns in a super family */
    const ClnType *subcomparator; /* of the columns inside a super column; NULL if standard */
    char *comment;                /* may be NULL */
    gint32 gc_grace;              /* seconds for which a delete suppresses late writes */
    guint32 id;                   /* names the family's data; the store assigns it */
} ClnFamily;

typedef struct {
    char *name;
    gint32 replication_factor;
    GPtrArray *families; /* of ClnFamily, in the order they were added */
    GHashTable *by_name; /* private */
} ClnKeyspace;

typedef struct {
    const ClnPartitioner *partitioner;
    GPtrArray *keyspaces; /* of ClnKeyspace, in the order they were added */
    GHashTable *by_name;  /* private */
} ClnSchema;

/* Starts empty, with the default partitioner. */
ClnSchema *cln_schema_new(void);
/* A deep copy, for the caller to change. */
ClnSchema *cln_schema_copy(const ClnSchema *schema);
ClnSchema *cln_schema_ref(ClnSchema *schema);
void cln_schema_unref(ClnSchema *schema);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClnSchema, cln_schema_unref)

/* Both refuse a name that is empty, unprintable or taken. A new family is a standard one of
 * BytesType, for the caller to fill in. */
ClnKeyspace *cln_schema_add_keyspace(ClnSchema *schema, const char *name, GError **error);
ClnFamily *cln_keyspace_add_family(ClnKeyspace *keyspace, const char *name, GError **error);

/* Letter case matters in both. */
const ClnKeyspace *cln_schema_find(const ClnSchema *schema, ClnBytes name, GError **error);
const ClnFamily *cln_keyspace_find(const ClnKeyspace *keyspace, ClnBytes name, GError **error);

/* Returns every family of every keyspace, in an array that the caller frees. */
GPtrArray *cln_schema_families(const ClnSchema *schema);

static inline gboolean cln_family_is_super(const ClnFamily *family)
{
    return family->subcomparator != NULL;
}

/* "Standard" or "Super". */
const char *cln_family_type_name(const ClnFamily *family);

/* The comparator of the columns that hold values. */
static inline const ClnType *cln_family_column_type(const ClnFamily *family)
{
    return family->subcomparator ? family->subcomparator : family->comparator;
}

/* Sets CLN_ERROR_INVALID, led by the keyspace and the family, and yields FALSE. */
#define cln_family_refuse(family, error, ...)                                                      \
    (cln_family_set_error(family, error, __VA_ARGS__), FALSE)
void cln_family_set_error(const ClnFamily *family, GError **error, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

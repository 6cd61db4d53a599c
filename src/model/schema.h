/* schema.h: keyspaces and their column families.
 * Ownership: a schema owns its keyspaces, and they own their families. It is reference-counted.
 * Threads: one thread builds a schema. Once shared it is immutable, and changes go into a copy. */
#pragma once

#include "model/family.h"
#include "model/partitioner.h"

enum {
    CLN_MAX_SCHEMA_NAME_SIZE = 255, /* of a keyspace or a family, in bytes */
};

/* A new setting needs a row in schema-fields.c, or it is neither copied nor stored. */
typedef struct {
    char *name;
    gint32 replication_factor;
    gboolean declared;  /* storage-conf.xml defines it */
    GTree *replication; /* as it was set; immutable; may be NULL. Read it with cln_replication_of */
    gboolean durable_writes; /* stored only to be returned: every write is logged regardless */
    GPtrArray *types;        /* of ClnType: its user types, each after the types that it contains */
    GPtrArray *families;     /* of ClnFamily, in the order they were added */
    GTree *unserved;     /* maps each cluster table that is not served to the reason; may be NULL */
    GHashTable *by_name; /* of @families */
} ClnKeyspace;

typedef struct {
    const ClnPartitioner *partitioner;
    GPtrArray *keyspaces; /* of ClnKeyspace, in the order they were added */
    GPtrArray *retired;   /* of ClnFamily: removed from storage-conf.xml, but their data is kept */
    char version[37];     /* a UUID that the store renews with each change */
    GHashTable *by_name;  /* of @keyspaces */

    /* cln_schema_copy leaves these unset, as it does the version. */
    gboolean is_declaration; /* it is the result of cln_schema_declare */
    gpointer store_data;     /* private to the store */
    GDestroyNotify free_store_data;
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

/* Takes ownership of @family, and replaces any family that has the same name. */
void cln_keyspace_put_family(ClnKeyspace *keyspace, ClnFamily *family);

/* Each frees what it removes. */
void cln_schema_remove_keyspace(ClnSchema *schema, ClnKeyspace *keyspace);
void cln_keyspace_remove_family(ClnKeyspace *keyspace, ClnFamily *family);

/* Both are case-sensitive. Only the builder of a schema may change what they return. */
ClnKeyspace *cln_schema_find(const ClnSchema *schema, ClnBytes name, GError **error);
ClnFamily *cln_keyspace_find(const ClnKeyspace *keyspace, ClnBytes name, GError **error);

/* Returns a name in a schema's or a keyspace's @by_name that equals @name in any case, or NULL. */
const char *cln_find_ignoring_case(GHashTable *by_name, ClnBytes name);

/* Looks up the keyspace and then the family. Returns NULL if either is missing. */
ClnFamily *cln_schema_find_family(const ClnSchema *schema, const char *keyspace, const char *name);

/* Returns the family, served or retired, that has @id or an index with @id; or NULL. */
const ClnFamily *cln_schema_find_by_id(const ClnSchema *schema, guint32 id);

/* Whether @schema serves this very definition. It does not serve a retired family. */
gboolean cln_schema_serves(const ClnSchema *schema, const ClnFamily *family);

/* Returns the user type @name, or NULL. */
const ClnType *cln_keyspace_find_type(const ClnKeyspace *keyspace, const char *name);

/* Each returns an array of borrowed families, which the caller frees. The first has the families
 * that are served, and the second also has the retired ones. */
GPtrArray *cln_schema_families(const ClnSchema *schema);
GPtrArray *cln_schema_stored_families(const ClnSchema *schema);

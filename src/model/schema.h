/* schema.h: keyspaces and their column families.
 *
 * A change is made in a draft, which is a copy that shares every keyspace and family with its
 * original until it replaces them. So a change costs the same however large the schema is, and a
 * family that is the same pointer in two versions has not changed.
 * Ownership: a schema is reference-counted, and keeps its keyspaces and families alive.
 * Threads: one thread builds a schema. Once it is shared or copied, it is immutable. */
#pragma once

#include "base/trie.h"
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
    GTree *unserved;   /* maps each cluster table that is not served to the reason; may be NULL */
    ClnTrie *families; /* by name */
    guint32 position;  /* orders the keyspaces of a schema */

    /* Private. */
    ClnTrie *dependents;   /* the families again, by the names of their indexes and user types */
    guint32 last_position; /* of a family */
    guint64 editor;        /* the serial of the one schema that may change it in place */
} ClnKeyspace;

typedef struct {
    const ClnPartitioner *partitioner;
    ClnTrie *keyspaces; /* by name */
    guint64 serial;     /* no other schema in this process has the same, or ever had */

    /* cln_schema_copy leaves these unset. */
    char version[37];        /* a UUID that the store renews with each change */
    gboolean is_declaration; /* it is the result of cln_schema_declare */
    gpointer store_data;     /* private to the store */
    GDestroyNotify free_store_data;

    /* Private. */
    ClnTrie *retired; /* families removed from storage-conf.xml, whose data is kept */
    ClnTrie *by_id;   /* served and retired families, by their ids and those of their indexes */
    guint32 last_position; /* of a keyspace */
} ClnSchema;

/* Starts empty, with the default partitioner. */
ClnSchema *cln_schema_new(void);
/* Returns a draft, for the caller to change. */
ClnSchema *cln_schema_copy(const ClnSchema *schema);
ClnSchema *cln_schema_ref(ClnSchema *schema);
void cln_schema_unref(ClnSchema *schema);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClnSchema, cln_schema_unref)

/* Lookups. Names are case-sensitive. */

const ClnKeyspace *cln_schema_find(const ClnSchema *schema, ClnBytes name, GError **error);
const ClnFamily *cln_keyspace_find(const ClnKeyspace *keyspace, ClnBytes name, GError **error);

/* Each returns NULL if there is no such family. */
const ClnFamily *cln_schema_find_family(const ClnSchema *schema, const char *keyspace,
                                        const char *name);
const ClnFamily *cln_schema_find_retired(const ClnSchema *schema, const char *keyspace,
                                         ClnBytes name);

/* Returns the family, served or retired, that has @id or an index with @id; or NULL. */
const ClnFamily *cln_schema_find_by_id(const ClnSchema *schema, guint32 id);

/* Whether @schema serves this very definition. It does not serve a retired family. */
gboolean cln_schema_serves(const ClnSchema *schema, const ClnFamily *family);

/* Returns the user type @name, or NULL. */
const ClnType *cln_keyspace_find_type(const ClnKeyspace *keyspace, const char *name);

/* Lists. Each is an array of borrowed items, which the caller frees. Keyspaces and served families
 * are in the order in which they were added. */

GPtrArray *cln_schema_keyspaces(const ClnSchema *schema);
GPtrArray *cln_keyspace_families(const ClnKeyspace *keyspace);

/* The served families; the retired ones of @keyspace, or of all if it is NULL; and both kinds. */
GPtrArray *cln_schema_families(const ClnSchema *schema);
GPtrArray *cln_schema_retired_families(const ClnSchema *schema, const char *keyspace);
GPtrArray *cln_schema_stored_families(const ClnSchema *schema);

/* The families that have an index called @name, and those that use a user type called @name. Only
 * storage-conf.xml can give two indexes the same name. */
GPtrArray *cln_keyspace_families_with_index(const ClnKeyspace *keyspace, const char *name);
GPtrArray *cln_keyspace_families_with_type(const ClnKeyspace *keyspace, const char *name);

/* Each lists the items of its first argument that are not shared with @other, which may be NULL. So
 * it gives what a change has added or replaced, and with the versions swapped, what it has removed
 * or replaced. The last includes retired families. */
GPtrArray *cln_schema_changed_keyspaces(const ClnSchema *schema, const ClnSchema *other);
GPtrArray *cln_keyspace_changed_families(const ClnKeyspace *keyspace, const ClnKeyspace *other);
GPtrArray *cln_schema_changed_families(const ClnSchema *schema, const ClnSchema *other);

/* Changes to a draft. Each may replace a keyspace with a copy, so look that up again afterwards. */

/* Refuses a name that is empty, unprintable or taken. The caller may change the settings. */
ClnKeyspace *cln_schema_add_keyspace(ClnSchema *draft, const char *name, GError **error);

/* Gives a keyspace that has just been added the @position that it had when it was stored. */
void cln_schema_restore_position(ClnSchema *draft, ClnKeyspace *keyspace, guint32 position);

/* Returns the draft's own copy of the keyspace @name, which must exist, to change its settings. */
ClnKeyspace *cln_schema_edit_keyspace(ClnSchema *draft, const char *name);

/* Also removes the families that it serves. */
void cln_schema_remove_keyspace(ClnSchema *draft, const ClnKeyspace *keyspace);

/* Refuses a name for a new family that is empty, unprintable or taken. */
gboolean cln_keyspace_check_new_name(const ClnKeyspace *keyspace, const char *name, GError **error);

/* Each takes over @family, which is complete and in no other schema, and replaces any family of
 * the same kind and name. A served family's keyspace must exist. There it gets the position of the
 * family that it replaces, or else keeps its own, or else comes last. */
void cln_schema_put_family(ClnSchema *draft, ClnFamily *family);
void cln_schema_put_retired(ClnSchema *draft, ClnFamily *family);

/* @family is one of the draft's, served or retired. This may free it. */
void cln_schema_remove_family(ClnSchema *draft, const ClnFamily *family);

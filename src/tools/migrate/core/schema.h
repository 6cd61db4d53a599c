/* schema.h: the chosen part of the schema of a server or of an export file.
 * Ownership: a schema owns its families, and holds references to their definitions.
 * Threads: the main thread builds it. After that, any thread may read it. */
#pragma once

#include "client/thrift/definitions.h"

/* The keyspaces and families that the user has chosen with --keyspace, --family and --exclude. Each
 * list ends with NULL, and may itself be NULL. If the first two are NULL, every keyspace is chosen
 * except Cassandra's system keyspaces. */
typedef struct {
    char **keyspaces; /* each is taken whole, unless @families names some of its families */
    char **families;  /* KEYSPACE.FAMILY */
    char **excluded;  /* KEYSPACE.FAMILY */
} ClnMoveFilter;

static inline gboolean cln_move_filter_is_all(const ClnMoveFilter *filter)
{
    return !filter->keyspaces && !filter->families;
}

gboolean cln_move_filter_has_keyspace(const ClnMoveFilter *filter, const char *keyspace);
gboolean cln_move_filter_has_family(const ClnMoveFilter *filter, const char *keyspace,
                                    const char *name);

/* Whether @full_name, which is KEYSPACE.FAMILY, begins with @keyspace. */
gboolean cln_full_name_is_in(const char *full_name, const char *keyspace);

typedef struct ClnMoveFamily ClnMoveFamily;

/* A column family, on the source or on the target. */
struct ClnMoveFamily {
    json_t *def, *keyspace_def; /* see client/thrift/definitions.h */
    const char *keyspace, *name;
    char *full_name; /* KEYSPACE.FAMILY, escaped for a message */
    gboolean is_super, is_counter;
    gboolean is_table; /* a CQL table without compact storage */
    gint64 default_ttl;

    /* Set in the source's families by cln_preflight_target. */
    gboolean is_missing;     /* the target lacked it when the command began */
    gboolean has_rows;       /* on the target */
    const char *skip_reason; /* why the target cannot take it, or NULL */

    /* The family of the same name on the other side, or NULL if that side cannot take the rows. */
    const ClnMoveFamily *counterpart;
};

/* Returns the reason why the two families cannot hold the same rows, or NULL if they can. */
const char *cln_move_family_find_mismatch(const ClnMoveFamily *a, const ClnMoveFamily *b);

typedef struct {
    GPtrArray *keyspaces; /* of json_t: keyspace definitions, with only the chosen families */
    GPtrArray *families;  /* of ClnMoveFamily, sorted by keyspace and name */

    /* The names of all keyspaces, and the full names (KEYSPACE.FAMILY) of all families, that were
     * seen, whether chosen or not. They serve to check the names in the filter. */
    GHashTable *known_keyspaces, *known_families;

    /* These describe the server that holds the rows, or that they were exported from. */
    char *partitioner; /* NULL where it is not known */
    gboolean is_embedded;
} ClnMoveSchema;

ClnMoveSchema *cln_move_schema_new(void);
void cln_move_schema_free(ClnMoveSchema *schema);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClnMoveSchema, cln_move_schema_free)

/* Validates @keyspace_def, which is untrusted. If the keyspace is chosen, keeps a reference to the
 * definition, and removes from it the families that are not chosen. */
gboolean cln_move_schema_add(ClnMoveSchema *schema, json_t *keyspace_def,
                             const ClnMoveFilter *filter, GError **error);

/* Each returns a borrowed result, or NULL if there is none. */
json_t *cln_move_schema_keyspace(const ClnMoveSchema *schema, const char *name);
ClnMoveFamily *cln_move_schema_family(const ClnMoveSchema *schema, const char *keyspace,
                                      const char *name);

/* Returns the family that the members "keyspace" and "family" of @object name, or NULL. */
ClnMoveFamily *cln_move_schema_family_of(const ClnMoveSchema *schema, const json_t *object);

/* Returns the replication factor in @keyspace_def, summed over all data centers, or 0 if the
 * definition has none. */
guint cln_def_replication_factor(json_t *keyspace_def);

/* outline.h: the schema of a server or of a file, as far as the user has chosen it.
 * Threads: any, once it is whole. */
#pragma once

#include "tools/migrate/choice.h"
#include "tools/migrate/defs.h"

typedef struct ClnShape ClnShape;

/* A family. */
struct ClnShape {
    JsonObject *def, *keyspace_def; /* see defs.h */
    const char *keyspace, *name;
    char *title; /* both, for a message */
    gboolean is_super, is_counter;
    gboolean is_table; /* of CQL, and not a compact one */
    gint64 default_ttl;

    /* From preflight.h. */
    gboolean has_rows;    /* on a target */
    const char *obstacle; /* on a source: why the target cannot take it, or NULL */

    const ClnShape *twin; /* on the other side, or NULL where its rows have no place there */
};

/* Returns why the two cannot hold the same rows, or NULL. */
const char *cln_shape_find_mismatch(const ClnShape *a, const ClnShape *b);

typedef struct {
    GPtrArray *keyspaces; /* of JsonObject, with only the chosen families */
    GPtrArray *families;  /* of ClnShape, by keyspace and name */

    /* Sets of all names that were met, chosen or not. A title is KEYSPACE.FAMILY. */
    GHashTable *known_keyspaces, *known_titles;

    /* Of the server that the rows are in, or came from. */
    char *partitioner; /* NULL where it is not known */
    gboolean is_embedded;
} ClnOutline;

ClnOutline *cln_outline_new(void);
void cln_outline_free(ClnOutline *outline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClnOutline, cln_outline_free)

/* Checks @keyspace_def, which may be anyone's, and keeps what is chosen of it. */
gboolean cln_outline_add(ClnOutline *outline, JsonObject *keyspace_def, const ClnChoice *choice,
                         GError **error);

/* The caller frees the array, which ends with NULL, but not the names. */
char **cln_outline_keyspace_names(const ClnOutline *outline);

/* Each returns NULL where there is none. */
JsonObject *cln_outline_keyspace(const ClnOutline *outline, const char *name);
ClnShape *cln_outline_family(const ClnOutline *outline, const char *keyspace, const char *name);

/* The replication factor in @keyspace_def, over all data centers, or 0 where it tells none. */
guint cln_def_copies(JsonObject *keyspace_def);

/* Gives @keyspace_def SimpleStrategy, with that factor. */
void cln_def_set_copies(JsonObject *keyspace_def, guint copies);

/* The type that @def has as @member, without Cassandra's package. The caller frees it. */
char *cln_def_type(JsonObject *def, const char *member);

/* change.h: the schema changes that a client can make, through Thrift or CQL.
 *
 * Each function changes @draft, a private copy of the schema that the caller discards after a
 * failure. Changes that conflict with storage-conf.xml are refused; see declare.h. */
#pragma once

#include "model/schema.h"

/* Refuses a name that is not letters, digits and underscores. @kind, such as "a keyspace", is for
 * the message. storage-conf.xml allows more characters, so that old files still load. */
gboolean cln_change_check_name(const char *kind, const char *name, GError **error);

/* Refuses the name of a keyspace that is the server's own. */
gboolean cln_change_check_not_system(const ClnSchema *draft, const char *name, GError **error);

typedef struct {
    const char *name;
    gint32 replication_factor;
    GTree *replication; /* borrowed, and has passed cln_replication_check */
    gboolean durable_writes;
} ClnKeyspaceDef;

gboolean cln_change_add_keyspace(ClnSchema *draft, const ClnKeyspaceDef *def, GError **error);
gboolean cln_change_update_keyspace(ClnSchema *draft, const ClnKeyspaceDef *def, GError **error);
gboolean cln_change_drop_keyspace(ClnSchema *draft, const char *name, GError **error);

/* Replaces the user type @before with @after throughout @keyspace. If @before is NULL, adds @after.
 * If @after is NULL, drops @before, or fails if it is still in use. */
gboolean cln_change_type(ClnSchema *draft, const char *keyspace, const ClnType *before,
                         const ClnType *after, GError **error);

/* The same within @family alone, which is in no schema yet. */
gboolean cln_change_type_in_family(ClnFamily *family, const ClnType *before, const ClnType *after,
                                   GError **error);

/* In these two, @family takes the place of any in @keyspace that has its name. The first says
 * whether another family has an index @index_name. The second checks @family, and that none of its
 * index names is taken. */
gboolean cln_change_is_index_taken(const ClnKeyspace *keyspace, const ClnFamily *family,
                                   const char *index_name);
gboolean cln_change_check_family(const ClnKeyspace *keyspace, const ClnFamily *family,
                                 GError **error);

/* Both copy the family, which names its keyspace. */
gboolean cln_change_add_family(ClnSchema *draft, const ClnFamily *family, GError **error);
gboolean cln_change_update_family(ClnSchema *draft, const ClnFamily *wanted, GError **error);

/* Can also drop a retired family, and with it the data that was kept. */
gboolean cln_change_drop_family(ClnSchema *draft, const char *keyspace, ClnBytes name,
                                GError **error);
gboolean cln_change_truncate(ClnSchema *draft, const char *keyspace, ClnBytes name, GError **error);

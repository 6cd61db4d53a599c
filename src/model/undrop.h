/* undrop.h: puts the definitions of dropped keyspaces and families back into a schema. They keep
 * their ids, and so their data.
 * Threads: that of the draft, which the caller discards after a failure. */
#pragma once

#include "model/schema.h"

typedef struct {
    /* The keyspace as it was, with only the families to bring back. It is copied. */
    const ClnKeyspace *dropped;
    gboolean is_whole_keyspace; /* brings back the user types that no family uses as well */
    const char *keyspace;       /* the keyspace to put them in, which is created if it is missing */
    const char *family;         /* a new name for the only family, or NULL */
} ClnUndrop;

/* Each family replaces any that has its name, unless that conflicts with storage-conf.xml. */
gboolean cln_undrop(ClnSchema *draft, const ClnUndrop *undrop, GError **error);
